// Package fs2 has the details of the image format that fwimage keeps to itself, and that a comparison
// of two images needs too.
package fs2

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
)

const wordSize = 4

var be = binary.BigEndian

// Places in an image's header.
const (
	HeaderWordsAt = 0x10
	RevisionAt    = 0x20
	ImageCRCAt    = 0x22
	FormatAt      = 0x24
	FailsafeAt    = 0x28
	InfoPointerAt = 0x2c
	SizeAt        = 0x30
	GUIDPointerAt = 0x34
)

// NextAt is the place of the pointer to the next section, in a section's head.
const NextAt = 12

// MaxINISize is the longest INI text, in bytes.
const MaxINISize = 1 << 20

// Inflate returns the text in an INI section, and whatever is hidden after it. Vendors put nothing there.
func Inflate(payload []byte) (text, rest []byte, err error) {
	stream := bytes.NewBuffer(payload)
	reader, err := zlib.NewReader(stream)
	if err != nil {
		return nil, nil, err
	}
	all, err := io.ReadAll(io.LimitReader(reader, MaxINISize+1))
	if err != nil {
		return nil, nil, err
	}
	if len(all) > MaxINISize {
		return nil, nil, fmt.Errorf("the text expands past the limit of %d MiB", MaxINISize>>20)
	}
	text, rest, _ = bytes.Cut(all, []byte{0})
	afterStream := stream.Bytes()
	return slices.Clip(text), bytes.TrimRight(slices.Concat(rest, afterStream), "\x00"), nil
}
