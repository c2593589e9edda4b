package fwimage

import (
	"fmt"
	"slices"
)

// ProblemKind is a problem's stable name.
type ProblemKind string

// Problems that make an image unfit to burn.
const (
	BadSectionCRC ProblemKind = "bad-section-crc"
	BadImageCRC   ProblemKind = "bad-image-crc"
	BadPointer    ProblemKind = "bad-pointer" // it leads elsewhere than to its section
	BadHeader     ProblemKind = "bad-header"
	BadContent    ProblemKind = "bad-content" // a section is missing, or cannot be read
)

// Problems that do not.
const (
	StaleSize     ProblemKind = "stale-size"  // as a tool that edits only the text leaves it
	BlankGUIDs    ProblemKind = "blank-guids" // left to be programmed
	BlankImageCRC ProblemKind = "blank-image-crc"
	BadMAC        ProblemKind = "bad-mac" // no unicast address
	TrailingBytes ProblemKind = "trailing-bytes"
)

// Problem is something wrong with an image.
type Problem struct {
	Kind    ProblemKind `json:"kind"`
	Offset  int         `json:"offset"`
	Message string      `json:"message"`
}

// Fatal reports whether the problem makes the image unfit to burn.
func (p Problem) Fatal() bool {
	return slices.Contains([]ProblemKind{BadSectionCRC, BadImageCRC, BadPointer, BadHeader, BadContent}, p.Kind)
}

// Check returns every problem, in the order of their offsets. Unlike mstflint it
// holds a wrong full-image CRC to be fatal, and checks pointers and content.
func (im *Image) Check() []Problem { return slices.Clone(im.problems()) }

// Has reports whether Check finds a problem of this kind.
func (im *Image) Has(kind ProblemKind) bool {
	return slices.ContainsFunc(im.problems(), func(p Problem) bool { return p.Kind == kind })
}

// Damage returns an error that names a fatal problem, or nil if there is none.
func (im *Image) Damage() error {
	fatal := slices.DeleteFunc(im.Check(), func(p Problem) bool { return !p.Fatal() })
	if len(fatal) == 0 {
		return nil
	}
	// A section's CRC says more than the whole image's, which fails with it.
	named := fatal[max(0, slices.IndexFunc(fatal, func(p Problem) bool { return p.Kind != BadImageCRC }))]
	if len(fatal) == 1 {
		return fmt.Errorf("the image is damaged at %#x: %s", named.Offset, named.Message)
	}
	return fmt.Errorf("the image is damaged at %#x: %s (%d problems in all)", named.Offset, named.Message, len(fatal))
}

type checker struct {
	*Image
	found []Problem
}

func (c *checker) report(kind ProblemKind, offset int, format string, values ...any) {
	c.found = append(c.found, Problem{kind, offset, fmt.Sprintf(format, values...)})
}

func (im *Image) check() []Problem {
	c := checker{Image: im}
	c.checkCRCs()
	c.checkHeader()
	c.checkContent()
	slices.SortStableFunc(c.found, func(a, b Problem) int { return a.Offset - b.Offset })
	return c.found
}

func (s section) crc(data []byte) uint16 {
	return s.digest().advance(feed(crcInitial, data[s.Offset:s.payloadOffset()])) ^ crcFinal
}

// imageCRC covers all through the last section, with its own bytes taken as 0xff.
func imageCRC(data []byte, sections []section) uint16 {
	register := feed(feed(crcInitial, data[:imageCRCAt]), []byte{0xff, 0xff})
	done := imageCRCAt + 2
	for _, s := range sections {
		register = s.digest().advance(feed(register, data[done:s.payloadOffset()]))
		done = s.crcOffset()
	}
	return feed(register, data[done:done+crcSize]) ^ crcFinal
}

func (c *checker) checkCRCs() {
	blank := c.Identity().Blank
	for i, s := range c.sections {
		stored, computed := be.Uint32(c.data[s.crcOffset():]), s.crc(c.data)
		if blank && i == c.find(SectionGUID) {
			c.report(BlankGUIDs, s.Offset, "the GUIDs and MACs are blank; a card needs them set when it is burnt")
		} else if stored != uint32(computed) {
			c.report(BadSectionCRC, s.Offset, "wrong CRC over the %s section: stored 0x%04x, computed 0x%04x", s.Type, stored, computed)
		}
	}
	stored, computed := be.Uint16(c.data[imageCRCAt:]), imageCRC(c.data, c.sections)
	switch {
	case stored == computed, stored == blankCRC && blank:
	case stored == blankCRC:
		c.report(BlankImageCRC, imageCRCAt, "the full-image CRC is blank, as after a burn from a file with blank GUIDs")
	case stored == 0 && c.tag(tagMICVersion) == nil && c.tag(tagVersion) != nil:
		// Generators without a version tag wrote no such CRC.
	default:
		c.report(BadImageCRC, imageCRCAt, "wrong full-image CRC: stored 0x%04x, computed 0x%04x", stored, computed)
	}
}

func (c *checker) checkHeader() {
	if word := be.Uint32(c.data[failsafeAt:]); word != withChecksum(word) {
		c.report(BadHeader, failsafeAt, "the failsafe word 0x%08x has a wrong checksum byte", word)
	}
	c.checkPointer(infoPointerAt, SectionImageInfo, withChecksum)
	c.checkPointer(guidPointerAt, SectionGUID, func(pointer uint32) uint32 { return pointer })
	if size := be.Uint32(c.data[sizeAt:]); size != uint32(c.Size()) {
		c.report(StaleSize, sizeAt, "the size word is stale: it says %#x and the image has %#x bytes, "+
			"as after a tool that edits only the INI text", size, c.Size())
	}
	if extra := len(c.data) - c.Size(); extra > 0 {
		c.report(TrailingBytes, c.Size(), "%d trailing bytes follow the last section", extra)
	}
}

func (c *checker) checkPointer(at int, target SectionType, encode func(uint32) uint32) {
	i := c.find(target)
	if i < 0 {
		c.report(BadContent, at, "there is no %s section", target)
		return
	}
	if stored, right := be.Uint32(c.data[at:]), encode(uint32(c.sections[i].payloadOffset())); stored != right {
		c.report(BadPointer, at, "the pointer to the %s section is 0x%08x and should be 0x%08x", target, stored, right)
	}
}

// withChecksum sets the top byte so that the word's four bytes sum to zero.
func withChecksum(word uint32) uint32 {
	return word&0xffffff | uint32(-(byte(word)+byte(word>>8)+byte(word>>16)))<<24
}

func (c *checker) checkContent() {
	for i, s := range c.sections {
		if reason := c.flaw(s, i == c.find(s.Type)); reason != "" {
			c.report(BadContent, s.Offset, "the %s section %s", s.Type, reason)
		}
	}
	if identity := c.Identity(); identity.HasMACs && !identity.Blank {
		for port, mac := range identity.MACs {
			if !mac.Valid() {
				c.report(BadMAC, c.sections[c.find(SectionGUID)].payloadOffset()+8*(4+port), "the MAC of port %d, %s, is no unicast address", port+1, mac)
			}
		}
	}
}

func (c *checker) flaw(s section, first bool) string {
	switch {
	case s.Type.IsCode():
	case s.Type == SectionConfiguration:
		if len(s.Payload)%wordEntrySize != 0 {
			return "is no list of address, value and mask"
		}
	case !first:
		return "is there twice"
	case s.Type == SectionGUID && (len(s.Payload) < 4*8 || len(s.Payload) > 32*8 || len(s.Payload)%8 != 0):
		return fmt.Sprintf("cannot have %d bytes", len(s.Payload))
	case s.Type == SectionImageInfo:
		if _, whole := parseTags(s.Payload); !whole {
			return "has a broken list of tags"
		}
		if len(c.tag(tagVSD)) < vsdSize {
			return "has no whole VSD, which a burn overwrites unchecked"
		}
	case s.Type == SectionFWConfiguration:
		if _, err := c.text(); err != nil {
			return "cannot be read: " + err.Error()
		}
	}
	return ""
}
