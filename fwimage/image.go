// Package fwimage reads, checks and writes FS2, the firmware image format of
// ConnectX-2, ConnectX-3 and ConnectX-3 Pro adapters. It knows bytes, not the
// names of settings.
//
// Parse gives an Image, ParseFile takes a raw flash dump too, and
// Image.Check lists its problems. Info, Identity, ROM,
// INI and Tables read its parts, and the With methods return an edited copy in
// which every pointer and CRC is right. An unedited image keeps every byte.
package fwimage

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"sync"
)

// Places in the header.
const (
	headerWordsAt = 0x10
	imageCRCAt    = 0x22
	formatAt      = 0x24
	failsafeAt    = 0x28
	infoPointerAt = 0x2c
	sizeAt        = 0x30
	guidPointerAt = 0x34
	// HeaderSize is the length of the header, which the first boot block follows.
	HeaderSize = 0x38

	sectionHeaderSize = 16
	nextAt            = 12 // within that header
	crcSize           = 4
	endOfChain        = 0xff000000
	failsafeBit       = 1 << 3
)

var be = binary.BigEndian

// SectionType says what a section holds.
type SectionType uint32

// The section types. SectionBoot is ours: it stands for the blocks before the chain.
const (
	SectionDDR SectionType = iota + 1
	SectionConfiguration
	SectionJumpAddresses
	SectionEMTService
	SectionROM
	SectionGUID
	SectionBoardID
	SectionUserData
	SectionFWConfiguration
	SectionImageInfo
	SectionDDRZ
	SectionHashFile
	SectionBoot SectionType = 0xffffffff
)

// String returns the name that mstflint prints.
func (t SectionType) String() string {
	names := [...]string{"DDR", "Configuration", "Jump addresses", "EMT Service", "ROM", "GUID",
		"BOARD ID", "User Data", "FW Configuration", "Image Info", "DDRZ", "Hash File"}
	switch {
	case t == SectionBoot:
		return "BOOT2"
	case t >= SectionDDR && t <= SectionHashFile:
		return names[t-SectionDDR]
	}
	return fmt.Sprintf("UNKNOWN (%d)", uint32(t))
}

// IsCode reports a type that is not known to be a board's own data.
func (t SectionType) IsCode() bool {
	return t != SectionConfiguration && t != SectionROM && t != SectionGUID && t != SectionFWConfiguration && t != SectionImageInfo
}

// Section is a boot block or a section of the chain.
type Section struct {
	Type  SectionType
	Param uint32
	// Offset and Length cover the section from its header through its CRC.
	Offset, Length int
	// Payload shares the image's bytes, and must not be changed. It includes
	// padding, and for a boot block all words but the CRC.
	Payload []byte
}

// section adds what writing needs.
type section struct {
	Section
	sizeWord uint32
	digest   func() digest
}

func newSection(s Section, sizeWord uint32) section {
	return section{s, sizeWord, sync.OnceValue(func() digest { return digestOf(s.Payload) })}
}

func (s section) payloadOffset() int { return s.crcOffset() - len(s.Payload) }
func (s section) crcOffset() int     { return s.Offset + s.Length - crcSize }

// Image is a parsed firmware image. It is immutable and safe for concurrent use.
// Only Parse, ParseFile and Repair make one: the zero value is of no use.
type Image struct {
	data       []byte
	sections   []section
	problems   func() []Problem
	text       func() (inflated, error)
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
func (im *Image) Size() int {
	last := im.sections[len(im.sections)-1]
	return last.Offset + last.Length
}

// Failsafe reports whether the image shares the flash with a second one, so that
// a burn that is cut short leaves the old one to boot.
func (im *Image) Failsafe() bool { return im.ChunkSize() != 0 }

// ChunkSize returns the size of the stripes in which a failsafe image is laid on
// the flash, or 0.
func (im *Image) ChunkSize() int { return chunkSize(im.data) }

func chunkSize(header []byte) int {
	word := be.Uint32(header[failsafeAt:])
	if word&failsafeBit == 0 {
		return 0
	}
	return 1 << (16 + word&7)
}

// HeaderWords returns the words at 0x10 to 0x1f, which are reported to set the clocks.
func (im *Image) HeaderWords() (words [4]uint32) {
	for i := range words {
		words[i] = be.Uint32(im.data[headerWordsAt+4*i:])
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

func (im *Image) find(t SectionType) int {
	return slices.IndexFunc(im.sections, func(s section) bool { return s.Type == t })
}

// payload returns that of the first section of a type, or nil.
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

func padded(length int) int { return (length + 3) &^ 3 }

func padToWords(data []byte) []byte {
	return append(slices.Clip(data), make([]byte, padded(len(data))-len(data))...)
}
