package fwimage

import (
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"slices"

	"fwkit/internal/fs2"
)

// INI returns the text as `mstflint dc` prints it, or nil if the image has none.
// It must not be changed. If damage may hide the text, that is an error.
func (im *Image) INI() ([]byte, error) { return im.text() }

func (im *Image) inflate() ([]byte, error) {
	if im.find(SectionFWConfiguration) >= 0 {
		text, _, err := fs2.Inflate(im.payload(SectionFWConfiguration))
		return text, err
	}
	if im.Has(BrokenChain) {
		return nil, fmt.Errorf("%w: its chain of sections is broken, so the text cannot be found", ErrDamaged)
	}
	return nil, nil
}

func (im *Image) withDeflated(sections []section, text []byte) ([]section, error) {
	if len(text) > fs2.MaxINISize {
		return nil, fmt.Errorf("the text is larger than the limit of %d MiB", fs2.MaxINISize>>20)
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, errors.New("the text holds a NUL byte, at which readers would stop")
	}
	// The best compression would save a few hundred bytes, and cost half a millisecond.
	var stream bytes.Buffer
	writer, _ := zlib.NewWriterLevel(&stream, zlib.BestSpeed)
	_, _ = writer.Write(text) // Writing to a buffer cannot fail.
	_ = writer.Close()
	if at := im.find(SectionFWConfiguration); at >= 0 {
		return replaced(sections, at, stream.Bytes()), nil
	}
	return append(slices.Clip(sections), sectionOf(SectionFWConfiguration, 0, stream.Bytes())), nil
}
