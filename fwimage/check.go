package fwimage

import (
	"fmt"
	"slices"

	"fwkit/internal/fs2"
)

// checker collects the problems of one image.
type checker struct {
	*Image
	found []Problem
}

func (im *Image) check() []Problem {
	c := checker{Image: im}
	c.checkCRCs()
	c.checkHeader()
	c.checkChain()
	c.checkContent()
	c.checkMACs()
	c.checkTables()
	sortByOffset(c.found)
	return c.found
}

func (c *checker) report(kind ProblemKind, offset int, format string, values ...any) {
	c.found = append(c.found, Problem{Kind: kind, Offset: offset, Message: fmt.Sprintf(format, values...)})
}

func (c *checker) checkCRCs() {
	blank := c.Identity().Blank
	for i, s := range c.sections {
		stored := c.storedCRC(s)
		computed := s.crc(c.data)
		switch {
		case blank && i == c.find(SectionGUID):
			c.report(BlankGUIDs, s.Offset, "the GUIDs and MACs are blank; a card needs them set when it is burnt")
		case stored != uint32(computed):
			c.report(BadSectionCRC, s.Offset, "wrong CRC over the %s section: stored 0x%04x, computed 0x%04x",
				s.Type, stored, computed)
		}
	}

	stored := be.Uint16(c.data[fs2.ImageCRCAt:])
	computed := imageCRC(c.data, c.sections)
	switch {
	case stored == computed, stored == blankCRC && blank:
	case stored == blankCRC:
		c.report(BlankImageCRC, fs2.ImageCRCAt, "the full-image CRC is blank, as after a burn from a file with blank GUIDs")
	case stored == 0 && c.tag(fs2.TagMICVersion) == nil && c.tag(fs2.TagVersion) != nil:
		// The vendor's oldest tools wrote neither their own version nor this CRC.
	default:
		c.report(BadImageCRC, fs2.ImageCRCAt, "wrong full-image CRC: stored 0x%04x, computed 0x%04x", stored, computed)
	}
}

func (c *checker) checkTables() {
	isTable := func(s section) bool { return s.Type == SectionConfiguration && len(s.Payload) > 0 }
	if !slices.ContainsFunc(c.sections, isTable) {
		c.report(BadContent, 0, "there is no table of compiled settings, which a card runs on")
	}
}

func (c *checker) checkHeader() {
	if word := be.Uint32(c.data[fs2.FailsafeAt:]); word != withChecksum(word) {
		c.report(BadHeader, fs2.FailsafeAt, "the failsafe word 0x%08x has a wrong checksum byte", word)
	}
	c.checkPointer(fs2.InfoPointerAt, SectionImageInfo, withChecksum)
	c.checkPointer(fs2.GUIDPointerAt, SectionGUID, func(pointer uint32) uint32 { return pointer })
}

func (c *checker) checkPointer(at int, target SectionType, encode func(uint32) uint32) {
	i := c.find(target)
	if i < 0 {
		c.report(BadContent, at, "there is no %s section", target)
		return
	}
	stored := be.Uint32(c.data[at:])
	right := encode(uint32(c.sections[i].payloadOffset()))
	if stored != right {
		c.report(BadPointer, at, "the pointer to the %s section is 0x%08x and should be 0x%08x", target, stored, right)
	}
}

// withChecksum sets the top byte so that the word's four bytes sum to zero.
func withChecksum(word uint32) uint32 {
	low := word & 0xffffff
	checksum := -byteSum(appendWords(nil, low))
	return uint32(checksum)<<24 | low
}

func (c *checker) checkChain() {
	last := len(c.sections) - 1
	for i, s := range c.sections[:last] {
		if following := c.sections[i+1].Offset; holdsSection(c.data, s.end(), following) {
			c.report(BrokenChain, s.Offset+fs2.NextAt, "the %s section points to %#x, which skips other sections",
				s.Type, following)
		}
	}
	if c.endsEarly() {
		// The wrong size and the extra bytes are only results of this, and must not look harmless.
		c.report(BrokenChain, c.sections[last].Offset+fs2.NextAt,
			"the chain of sections ends too early, at the %s section, so the rest of the image is cut off",
			c.sections[last].Type)
		return
	}
	if c.statedSize() != c.Size() {
		c.report(StaleSize, fs2.SizeAt, "the size word is stale: it says %#x and the image has %#x bytes, "+
			"as after a tool that edits only the INI text", c.statedSize(), c.Size())
	}
	if extra := len(c.data) - c.Size(); extra > 0 {
		c.report(TrailingBytes, c.Size(), "%d trailing bytes follow the last section", extra)
	}
}

func (c *checker) checkContent() {
	for i, s := range c.sections {
		if reason := c.flaw(s, i == c.find(s.Type)); reason != "" {
			c.report(BadContent, s.Offset, "the %s section %s", s.Type, reason)
		}
	}
	hasCode := slices.ContainsFunc(c.sections, func(s section) bool { return s.isProgram() && len(s.Payload) > 0 })
	if !hasCode {
		c.report(BadContent, HeaderSize, "there is no firmware code (no DDR section), so a card cannot start from it")
	}
}

// flaw says what is wrong with a section's content, or returns "".
func (c *checker) flaw(s section, firstOfItsType bool) string {
	size := len(s.Payload)
	switch {
	case s.Type.IsCode():
	case s.Type == SectionConfiguration:
		if size%wordEntrySize != 0 {
			return "is not a whole list of addresses, values and masks"
		}
	case !firstOfItsType:
		return "appears twice"
	case s.Type == SectionGUID:
		if size < firstMACAt || size > maxAddresses*addressSize || size%addressSize != 0 {
			return fmt.Sprintf("cannot have %d bytes", size)
		}
	case s.Type == SectionImageInfo:
		if _, whole := fs2.ParseTags(s.Payload); !whole {
			return "has a broken list of tags"
		}
		if len(c.tag(fs2.TagVSD)) < vsdSize {
			return "has no room for the VSD, so a burn would write the VSD over other data"
		}
	case s.Type == SectionFWConfiguration:
		if _, err := c.text(); err != nil {
			return "cannot be read: " + err.Error()
		}
	}
	return ""
}

func (c *checker) checkMACs() {
	identity := c.Identity()
	if !identity.HasMACs || identity.Blank {
		return
	}
	macsAt := c.sections[c.find(SectionGUID)].payloadOffset() + firstMACAt
	for i, mac := range identity.MACs {
		if !mac.Valid() {
			c.report(BadMAC, macsAt+i*addressSize, "the MAC of port %d, %s, is not a unicast address", i+1, mac)
		}
	}
}
