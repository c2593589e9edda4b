package fwimage

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"fwkit/internal/fs2"
)

// Repacked returns the image with the same payloads, laid back to back, and with every pointer, the size
// word and every CRC computed anew. It is the one edit that accepts a damaged image, and it hides damage
// to a payload, so call Damage first. An image with a BrokenChain is returned as it is, still damaged,
// because repacking it would lose sections. Repair can restore such a chain.
func (im *Image) Repacked() *Image {
	if im.Has(BrokenChain) {
		return im
	}
	return im.assemble(im.sections, im.Identity().Blank)
}

// withPayload replaces the payload of the first section of a type.
func (im *Image) withPayload(t SectionType, payload []byte) (*Image, error) {
	return im.withSections(replaced(im.sections, im.find(t), payload), im.Identity().Blank)
}

// replaced returns the sections with another payload at index i. It does not change its argument.
func replaced(sections []section, i int, payload []byte) []section {
	if !bytes.Equal(sections[i].Payload, payload) {
		sections = slices.Clone(sections)
		sections[i] = sectionOf(sections[i].Type, sections[i].Param, payload)
	}
	return sections
}

func sectionOf(t SectionType, param uint32, payload []byte) section {
	payload = padToWords(payload)
	return newSection(Section{Type: t, Param: param, Payload: payload}, uint32(len(payload)/wordSize))
}

// withSections is the last step of every edit. It refuses a damaged image, and checks its own result.
func (im *Image) withSections(sections []section, blank bool) (*Image, error) {
	if err := im.Damage(); err != nil {
		return nil, err
	}
	for _, s := range sections {
		if s.Type != SectionBoot && len(s.Payload) > maxPayload {
			return nil, fmt.Errorf("the %s section would have %d bytes, and the limit is %d",
				s.Type, len(s.Payload), maxPayload)
		}
	}
	edited := im.assemble(sections, blank)
	if bytes.Equal(edited.data, im.data) {
		return im, nil
	}
	// What comes first in the chain decides how boot blocks are read.
	reread, err := Parse(edited.data)
	if err != nil {
		return nil, fmt.Errorf("the edit would give an image that cannot be read back: %w", err)
	}
	if len(reread.sections) != len(sections) {
		return nil, errors.New("the edit would give an image that reads back with other sections")
	}
	if err := reread.Damage(); err != nil {
		return nil, err
	}
	return reread, nil
}

// assemble lays the sections out after the header. With blank, the GUIDs get no CRC.
func (im *Image) assemble(sections []section, blank bool) *Image {
	size := HeaderSize
	for _, s := range sections {
		size += sectionHeaderSize + len(s.Payload) + crcSize
	}
	data := append(make([]byte, 0, size), im.data[:HeaderSize]...)
	sections = slices.Clone(sections)
	for i := range sections {
		s := &sections[i]
		s.Offset = len(data)
		if s.Type != SectionBoot {
			next := uint32(s.Offset + sectionHeaderSize + len(s.Payload) + crcSize)
			if i == len(sections)-1 {
				next = endOfChain
			}
			data = appendWords(data, uint32(s.Type), s.sizeWord, s.Param, next)
		}
		data = append(data, s.Payload...)
		s.Payload = slices.Clip(data[len(data)-len(s.Payload):])
		s.Length = len(data) + crcSize - s.Offset
		crc := s.crc(data)
		if blank && s.Type == SectionGUID {
			crc = blankCRC
		}
		data = appendWords(data, uint32(crc))
	}
	edited := newImage(data, sections)
	edited.finishHeader(blank)
	return edited
}

// finishHeader writes the words of the header that depend on the sections.
func (im *Image) finishHeader(blank bool) {
	be.PutUint32(im.data[fs2.FailsafeAt:], withChecksum(be.Uint32(im.data[fs2.FailsafeAt:])))
	if i := im.find(SectionImageInfo); i >= 0 {
		be.PutUint32(im.data[fs2.InfoPointerAt:], withChecksum(uint32(im.sections[i].payloadOffset())))
	}
	if i := im.find(SectionGUID); i >= 0 {
		be.PutUint32(im.data[fs2.GUIDPointerAt:], uint32(im.sections[i].payloadOffset()))
	}
	be.PutUint32(im.data[fs2.SizeAt:], uint32(len(im.data)))
	crc := imageCRC(im.data, im.sections)
	if blank {
		crc = blankCRC
	}
	be.PutUint16(im.data[fs2.ImageCRCAt:], crc)
}
