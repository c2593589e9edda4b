package simcard

import (
	"encoding/binary"
	"slices"

	"fwkit/fwimage"
	"fwkit/internal/testkit/testimage"
)

// This file edits an image's bytes as mstflint does. fwimage only says where the sections are.

// Places in the header.
const (
	imageCRCAt     = 0x22
	failsafeWordAt = 0x28
	infoPointerAt  = 0x2c
	sizeWordAt     = 0x30
	guidPointerAt  = 0x34
)

const (
	sectionHeaderSize = 16
	nextPointerAt     = 12 // in a section's header
	crcSize           = 4
	endOfChain        = 0xff000000
)

func parse(data []byte) *fwimage.Image {
	image, err := fwimage.Parse(data)
	must(err)
	return image
}

func wordAt(data []byte, at int) uint32 { return binary.BigEndian.Uint32(data[at:]) }

func putWord(data []byte, at int, word uint32) { binary.BigEndian.PutUint32(data[at:], word) }

func sectionOf(image *fwimage.Image, kind fwimage.SectionType) fwimage.Section {
	for _, section := range image.Sections() {
		if section.Type == kind {
			return section
		}
	}
	return fwimage.Section{}
}

func hasRightCRC(data []byte, section fwimage.Section) bool {
	crcAt := section.Offset + section.Length - crcSize
	return wordAt(data, crcAt) == testimage.CRC(data[section.Offset:crcAt])
}

func putSectionCRC(data []byte, offset, length int) {
	crcAt := offset + length - crcSize
	putWord(data, crcAt, testimage.CRC(data[offset:crcAt]))
}

func blankImageCRC(data []byte) { binary.BigEndian.PutUint16(data[imageCRCAt:], 0xffff) }

func putImageCRC(data []byte) {
	blankImageCRC(data)
	binary.BigEndian.PutUint16(data[imageCRCAt:], uint16(testimage.CRC(data)))
}

// withIdentity writes the GUIDs and MACs in place.
func withIdentity(data []byte, id fwimage.Identity) []byte {
	var entries []byte
	for _, guid := range id.GUIDs {
		entries = binary.BigEndian.AppendUint64(entries, uint64(guid))
	}
	for _, mac := range id.MACs {
		entries = binary.BigEndian.AppendUint64(entries, uint64(mac))
	}
	section := sectionOf(parse(data), fwimage.SectionGUID)
	copy(section.Payload, entries) // the payload shares the bytes of data
	putSectionCRC(data, section.Offset, section.Length)
	putImageCRC(data)
	return data
}

// withVSD writes the VSD in place, filled up with zeros.
func withVSD(data []byte, vsd string) []byte {
	image := parse(data)
	tag := vsdTag(image)
	clear(tag)
	copy(tag, vsd)
	section := sectionOf(image, fwimage.SectionImageInfo)
	putSectionCRC(data, section.Offset, section.Length)
	putImageCRC(data)
	return data
}

// vsdTag returns the image's own bytes that hold the VSD, or nil if it has no such tag.
func vsdTag(image *fwimage.Image) []byte {
	const vsdID = 5
	tags := sectionOf(image, fwimage.SectionImageInfo).Payload
	for len(tags) >= 4 {
		id := tags[0]
		end := 4 + int(wordAt(tags, 0)&0xffffff)
		if end > len(tags) {
			break
		}
		if id == vsdID {
			return tags[4:end]
		}
		tags = tags[end:]
	}
	return nil
}

// withROM returns an image that had no ROM with rom as the second section of its chain.
func withROM(image *fwimage.Image, rom []byte) []byte {
	var chain [][]byte
	chainStart := image.Size()
	for _, section := range image.Sections() {
		if section.Type != fwimage.SectionBoot {
			chainStart = min(chainStart, section.Offset)
			chain = append(chain, image.Bytes()[section.Offset:][:section.Length])
		}
	}
	romSection := slices.Concat(make([]byte, sectionHeaderSize), rom, make([]byte, crcSize))
	putWord(romSection, 0, uint32(fwimage.SectionROM))
	putWord(romSection, 4, uint32(len(rom)/4))
	chain = slices.Insert(chain, 1, romSection)

	data := slices.Clone(image.Bytes()[:chainStart])
	for i, section := range chain {
		offset := len(data)
		data = append(data, section...)
		next := uint32(len(data))
		if i == len(chain)-1 {
			next = endOfChain
		}
		putWord(data, offset+nextPointerAt, next)
		putSectionCRC(data, offset, len(section))
		payloadAt := uint32(offset + sectionHeaderSize)
		switch fwimage.SectionType(wordAt(section, 0)) {
		case fwimage.SectionGUID:
			putWord(data, guidPointerAt, payloadAt)
		case fwimage.SectionImageInfo:
			putWord(data, infoPointerAt, payloadAt)
			// The first byte makes the word's four bytes add up to zero.
			data[infoPointerAt] = -(data[infoPointerAt+1] + data[infoPointerAt+2] + data[infoPointerAt+3])
		}
	}
	putWord(data, sizeWordAt, uint32(len(data)))
	putImageCRC(data)
	return data
}
