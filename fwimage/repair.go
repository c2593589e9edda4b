package fwimage

import (
	"errors"
	"fmt"
	"slices"
)

// Repair recomputes the pointers, the size word and the CRCs of an image that was
// edited by hand, and returns what it put right. A wrong CRC over code or the ROM
// is damage that no edit explains, and is an error.
func Repair(data []byte) (*Image, []Problem, error) {
	im, _, err := ParseFile(data)
	var repaired []Problem
	if errors.As(err, new(*FormatError)) && len(data) >= HeaderSize {
		// A section that was resized leaves the next pointers behind.
		if sections, chainErr := parseChain(data, true); chainErr == nil {
			im, err = newImage(data, sections), nil
			repaired = im.staleLinks()
		}
	}
	if err != nil {
		return nil, nil, err
	}
	for _, problem := range im.problems() {
		if problem.Kind == BadContent || (problem.Kind == BadSectionCRC && im.holdsBrokenCode(problem.Offset)) {
			return nil, nil, fmt.Errorf("the image is damaged at %#x: %s; a repair would only hide that, so download or read it again", problem.Offset, problem.Message)
		}
		if problem.Kind != BlankGUIDs && problem.Kind != BadMAC {
			repaired = append(repaired, problem)
		}
	}
	slices.SortStableFunc(repaired, func(a, b Problem) int { return a.Offset - b.Offset })
	return im.Repacked(), repaired, nil
}

func (im *Image) staleLinks() (stale []Problem) {
	for _, s := range im.sections[:len(im.sections)-1] {
		if next, end := be.Uint32(im.data[s.Offset+nextAt:]), uint32(s.Offset+s.Length); s.Type != SectionBoot && next != end {
			stale = append(stale, Problem{BadPointer, s.Offset + nextAt, fmt.Sprintf("the %s section points to %#x and should point to %#x", s.Type, next, end)})
		}
	}
	return stale
}

// holdsBrokenCode takes the offset of a section with a wrong CRC. The CRC covers
// the next pointer too, so a section is sound if the right pointer makes it so.
func (im *Image) holdsBrokenCode(offset int) bool {
	s := im.sections[slices.IndexFunc(im.sections, func(s section) bool { return s.Offset == offset })]
	fits := func(kind SectionType) bool {
		header := appendWords(nil, uint32(kind), s.sizeWord, s.Param, uint32(s.Offset+s.Length))
		return be.Uint32(im.data[s.crcOffset():]) == uint32(s.digest().advance(feed(crcInitial, header))^crcFinal)
	}
	if s.Type.IsCode() || s.Type == SectionROM {
		return s.Type == SectionBoot || !fits(s.Type)
	}
	// Damage to its type word can make code look like settings.
	return slices.ContainsFunc([]SectionType{SectionDDR, SectionJumpAddresses, SectionROM, SectionDDRZ}, fits)
}
