package fwimage

import (
	"errors"
	"fmt"
	"slices"

	"fwkit/internal/fs2"
)

// Repair recomputes the pointers, the size word and the CRCs of an image that was edited by hand,
// and returns the problems that it corrected. It never drops a section. Damage that no edit
// explains, such as a wrong CRC over code or the ROM, gives an error that matches ErrDamaged.
func Repair(data []byte) (*Image, []Problem, error) {
	im, err := parseForRepair(data)
	if err != nil {
		return nil, nil, err
	}
	beyond := slices.DeleteFunc(im.Check(), im.canRepair)
	if len(beyond) > 0 {
		return nil, nil, fmt.Errorf("%w; a repair would only hide that, so download or read it again",
			mostTelling(beyond).asError())
	}
	repaired := im.wrongNextPointers()
	for _, problem := range im.problems() {
		if problem.Kind != BlankGUIDs && problem.Kind != BadMAC {
			repaired = append(repaired, problem)
		}
	}
	sortByOffset(repaired)
	// Like every edit, this one is read back from its bytes.
	reread, err := Parse(im.Repacked().data)
	if err != nil {
		return nil, nil, err
	}
	return reread, repaired, nil
}

// parseForRepair follows the sizes of the sections when their next pointers are of no use: after a
// section was resized, or a pointer was overwritten.
func parseForRepair(data []byte) (*Image, error) {
	im, _, err := ParseFile(data)
	_, unreadable := errors.AsType[*FormatError](err)
	switch {
	case err == nil && im.Has(BrokenChain):
		data = im.data // In a flash dump, this is the image without the stripes.
	case !unreadable:
		return im, err
	}
	if sections, chainErr := parseChain(data, followSizes); chainErr == nil {
		return newImage(data, sections), nil
	}
	return im, err
}

func (im *Image) wrongNextPointers() []Problem {
	var wrong []Problem
	for _, s := range im.sections[:len(im.sections)-1] {
		if s.Type == SectionBoot || int(im.nextPointer(s)) == s.end() {
			continue
		}
		wrong = append(wrong, Problem{
			Kind:    BadPointer,
			Offset:  s.Offset + fs2.NextAt,
			Message: fmt.Sprintf("the %s section points to %#x and should point to %#x", s.Type, im.nextPointer(s), s.end()),
		})
	}
	return wrong
}

func (im *Image) canRepair(problem Problem) bool {
	switch problem.Kind {
	case BadContent, BrokenChain:
		return false
	case BadSectionCRC:
		i := slices.IndexFunc(im.sections, func(s section) bool { return s.Offset == problem.Offset })
		return !im.holdsBrokenCode(im.sections[i]) && !im.hasDamagedSize(im.sections[i])
	}
	return true
}

// holdsBrokenCode judges a section with a wrong CRC. The CRC covers the next pointer too, so the
// code is sound if the right pointer makes the CRC right.
func (im *Image) holdsBrokenCode(s section) bool {
	fitsAs := func(kind SectionType) bool { return im.crcFitsAs(s, kind, s.end()) }
	if s.Type.IsCode() || s.Type == SectionROM {
		return s.Type == SectionBoot || !fitsAs(s.Type)
	}
	// Damage to its type word can make code look like settings.
	return slices.ContainsFunc([]SectionType{SectionDDR, SectionJumpAddresses, SectionROM, SectionDDRZ}, fitsAs)
}

// hasDamagedSize reports a section whose CRC is right if the section ends where the rest of the image
// expects it to. To believe its size word would cut it short, or swallow the sections after it.
func (im *Image) hasDamagedSize(s section) bool {
	header := readHeader(im.data, s.Offset)
	end := int(header.next)
	if header.endsChain() {
		end = im.statedSize()
	}
	size := end - crcSize - s.payloadOffset()
	if end == s.end() || end > len(im.data) || size < 0 || size > maxPayload {
		return false
	}
	original := newSection(Section{Payload: im.data[s.payloadOffset():][:size]}, uint32(size/wordSize))
	crc := original.crcAfter(appendWords(nil, uint32(s.Type), original.sizeWord, s.Param, header.next))
	return be.Uint32(im.data[end-crcSize:]) == uint32(crc)
}
