// Package fwimage reads, checks and writes FS2, the firmware image format of
// ConnectX-2, ConnectX-3 and ConnectX-3 Pro adapters. It knows bytes, not the
// names of settings.
//
// Open reads an Image from a file, and Parse reads one from memory. Image.Damage says whether it
// is fit to burn, and Image.Check lists all its problems. Info, Identity, ROM, INI and Tables read
// its parts. The With methods return an edited copy in which every pointer and CRC is right.
// An unedited image keeps every byte.
package fwimage

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"sync"

	"fwkit/internal/fs2"
)

// HeaderSize is the length of the header, which the first boot block follows.
const HeaderSize = 0x38

// Parts of the failsafe word.
const (
	failsafeBit   = 1 << 3
	chunkSizeBits = 7 // They say how often the smallest chunk is doubled.
	smallestChunk = 64 << 10
)

const wordSize = 4

// be is the byte order of an image.
var be = binary.BigEndian

// Image is a parsed firmware image. It is immutable and safe for concurrent use.
// Get one from Open, Parse, ParseFile or Repair: the zero value cannot be used.
type Image struct {
	data       []byte
	sections   []section
	problems   func() []Problem
	text       func() ([]byte, error)
	codeDigest func() string
}

func newImage(data []byte, sections []section) *Image {
	im := &Image{data: data, sections: sections}
	im.problems = sync.OnceValue(im.check)
	im.text = sync.OnceValues(im.inflate)
	im.codeDigest = sync.OnceValue(im.hashCode)
	return im
}

// Bytes returns the image as it was parsed, with any bytes after its last
// section. They must not be changed.
func (im *Image) Bytes() []byte { return im.data }

// Size returns the length through the last section.
func (im *Image) Size() int { return im.lastSection().end() }

// statedSize returns the length according to the header.
func (im *Image) statedSize() int { return int(be.Uint32(im.data[fs2.SizeAt:])) }

func (im *Image) lastSection() section { return im.sections[len(im.sections)-1] }

func (im *Image) storedCRC(s section) uint32 { return be.Uint32(im.data[s.crcOffset():]) }

// Failsafe reports whether the image shares the flash with a second one, so that
// a burn that is cut short leaves the old one to boot.
func (im *Image) Failsafe() bool { return im.ChunkSize() != 0 }

// ChunkSize returns the size of the stripes in which a failsafe image is laid on
// the flash, or 0.
func (im *Image) ChunkSize() int { return chunkSize(im.data) }

func chunkSize(header []byte) int {
	word := be.Uint32(header[fs2.FailsafeAt:])
	if word&failsafeBit == 0 {
		return 0
	}
	return smallestChunk << (word & chunkSizeBits)
}

// HeaderWords returns the words at 0x10 to 0x1f, which are reported to set the clocks.
func (im *Image) HeaderWords() (words [4]uint32) {
	for i := range words {
		words[i] = be.Uint32(im.data[fs2.HeaderWordsAt+wordSize*i:])
	}
	return words
}

// Sections returns the boot blocks and the sections in the order of the file.
func (im *Image) Sections() []Section {
	sections := make([]Section, len(im.sections))
	for i, s := range im.sections {
		sections[i] = s.Section
	}
	return sections
}

// find returns the index of the first section of a type, or -1.
func (im *Image) find(t SectionType) int {
	return slices.IndexFunc(im.sections, func(s section) bool { return s.Type == t })
}

// payload returns the payload of the first section of a type, or nil.
func (im *Image) payload(t SectionType) []byte {
	if i := im.find(t); i >= 0 {
		return im.sections[i].Payload
	}
	return nil
}

// CodeDigest returns the SHA-256, in hex, of the boot blocks and all sections
// whose type IsCode. The boards of one release share it.
func (im *Image) CodeDigest() string { return im.codeDigest() }

func (im *Image) hashCode() string {
	hash := sha256.New()
	for _, s := range im.sections {
		if s.Type.IsCode() {
			hash.Write(appendWords(nil, uint32(s.Type), s.sizeWord, s.Param))
			hash.Write(s.Payload)
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func appendWords(data []byte, words ...uint32) []byte {
	for _, word := range words {
		data = be.AppendUint32(data, word)
	}
	return data
}

// padded rounds a length up to whole words.
func padded(length int) int { return (length + wordSize - 1) / wordSize * wordSize }

func padToWords(data []byte) []byte {
	return append(slices.Clip(data), make([]byte, padded(len(data))-len(data))...)
}
