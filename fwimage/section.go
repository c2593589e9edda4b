package fwimage

import (
	"fmt"
	"sync"

	"fwkit/internal/crc"
	"fwkit/internal/fs2"
)

// The layout of a section: a header, the payload, and a CRC over both.
const (
	sectionHeaderSize = 16
	sizeWordAt        = 4
	paramAt           = 8
	crcSize           = 4
	// endOfChain is the next pointer of the last section.
	endOfChain = 0xff000000
)

// SectionType says what a section holds.
type SectionType uint32

// The section types. SectionBoot is not part of the format: it stands for the blocks before the chain.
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
	case t.known():
		return names[t-SectionDDR]
	}
	return fmt.Sprintf("UNKNOWN (%d)", uint32(t))
}

// IsCode reports a type that is not known to be a board's own data.
func (t SectionType) IsCode() bool {
	switch t {
	case SectionConfiguration, SectionROM, SectionGUID, SectionFWConfiguration, SectionImageInfo:
		return false
	}
	return true
}

func (t SectionType) known() bool { return t >= SectionDDR && t <= SectionHashFile }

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

// section is a Section with what is needed to compute its CRC.
type section struct {
	Section
	sizeWord uint32
	digest   func() crc.Digest
}

func newSection(s Section, sizeWord uint32) section {
	lazyDigest := sync.OnceValue(func() crc.Digest { return crc.DigestOf(s.Payload) })
	return section{Section: s, sizeWord: sizeWord, digest: lazyDigest}
}

func (s section) payloadOffset() int { return s.crcOffset() - len(s.Payload) }
func (s section) crcOffset() int     { return s.end() - crcSize }
func (s section) end() int           { return s.Offset + s.Length }

// isProgram reports a section that the card loads into memory and runs.
func (s section) isProgram() bool { return s.Type == SectionDDR || s.Type == SectionDDRZ }

// sectionHeader is the four words before a section's payload.
type sectionHeader struct {
	kind     SectionType
	sizeWord uint32
	param    uint32
	next     uint32
}

func readHeader(data []byte, offset int) sectionHeader {
	return sectionHeader{
		kind:     SectionType(be.Uint32(data[offset:])),
		sizeWord: be.Uint32(data[offset+sizeWordAt:]),
		param:    be.Uint32(data[offset+paramAt:]),
		next:     be.Uint32(data[offset+fs2.NextAt:]),
	}
}

// payloadSize is in bytes. The size word counts words, except in an EMT Service section.
func (h sectionHeader) payloadSize() uint64 {
	if h.kind == SectionEMTService {
		return uint64(h.sizeWord)
	}
	return uint64(h.sizeWord) * wordSize
}

// end returns the offset after the section, if the section starts at offset.
func (h sectionHeader) end(offset int) int {
	return offset + sectionHeaderSize + padded(int(h.payloadSize())) + crcSize
}

// endsChain accepts 0 as well, as mstflint does.
func (h sectionHeader) endsChain() bool { return h.next == endOfChain || h.next == 0 }
