package fwimage

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// Limits, far above any real image.
const (
	MaxSize     = 32 << 20
	maxSections = 1024
	maxPayload  = 4 << 20 // mstflint's limit
)

const magic = "MTFW\x8c\xdf\xd0\x00\xde\xad\x92\x70\x41\x54\xbe\xef"

// ErrForeign reports a file that is no FS2 image. The error that wraps it says
// what the file is.
var ErrForeign = errors.New("not a ConnectX-3 firmware image")

// FormatError reports an image whose structure cannot be followed.
type FormatError struct {
	Offset int
	Reason string
}

func (e *FormatError) Error() string {
	return fmt.Sprintf("damaged image at %#x: %s", e.Offset, e.Reason)
}

// Parse reads an image's structure. It keeps data, which must not change
// afterwards. Wrong CRCs and pointers are no error here: see Image.Check.
func Parse(data []byte) (*Image, error) {
	if len(data) > MaxSize {
		return nil, fmt.Errorf("the image has %d bytes, and the limit is %d", len(data), MaxSize)
	}
	if what := foreign(data); what != "" {
		return nil, fmt.Errorf("%w: it is %s", ErrForeign, what)
	}
	sections, err := parseChain(data, false)
	if err != nil {
		return nil, err
	}
	return newImage(data, sections), nil
}

// parseChain follows the next pointers or, with backToBack, the sections' sizes.
func parseChain(data []byte, backToBack bool) ([]section, error) {
	if len(data) >= len(magic) && string(data[:len(magic)]) != magic {
		return nil, &FormatError{0, "the magic is damaged, or was cleared by a later burn; use another copy"}
	}
	sections, err := parseBootBlocks(data)
	if err != nil {
		return nil, err
	}
	last := sections[len(sections)-1]
	for offset := last.Offset + last.Length; offset != 0; {
		if len(sections) == maxSections {
			return nil, &FormatError{offset, fmt.Sprintf("more than the limit of %d sections", maxSections)}
		}
		var s section
		if s, offset, err = parseSection(data, offset, backToBack); err != nil {
			return nil, err
		}
		sections = append(sections, s)
	}
	return sections, nil
}

func parseBootBlocks(data []byte) ([]section, error) {
	var blocks []section
	for offset := HeaderSize; len(blocks) < 2; {
		if offset+8 > len(data) {
			return nil, truncated(data, offset, "boot block", offset+8)
		}
		if next := SectionType(be.Uint32(data[offset:])); len(blocks) == 1 && next >= SectionDDR && next <= SectionHashFile {
			break
		}
		words := be.Uint32(data[offset+4:])
		if words < 4 || words > maxPayload/4 {
			return nil, &FormatError{offset + 4, fmt.Sprintf("a boot block cannot have %d words", words)}
		}
		end := offset + 4*int(words+4)
		if end > len(data) {
			return nil, truncated(data, offset, "boot block", end)
		}
		blocks = append(blocks, newSection(Section{Type: SectionBoot, Offset: offset, Length: end - offset, Payload: data[offset : end-crcSize : end-crcSize]}, words))
		offset = end
	}
	return blocks, nil
}

// parseSection returns the section at offset, and the next one's offset or 0.
func parseSection(data []byte, offset int, backToBack bool) (section, int, error) {
	start := offset + sectionHeaderSize
	if start > len(data) {
		return section{}, 0, truncated(data, offset, "section header", start)
	}
	kind, sizeWord := SectionType(be.Uint32(data[offset:])), be.Uint32(data[offset+4:])
	param, next := be.Uint32(data[offset+8:]), be.Uint32(data[offset+nextAt:])
	size := uint64(sizeWord) * 4
	if kind == SectionEMTService {
		size = uint64(sizeWord)
	}
	if size > maxPayload || kind == SectionBoot {
		return section{}, 0, &FormatError{offset, fmt.Sprintf("no section has type %#x and %d bytes", uint32(kind), size)}
	}
	stop := start + padded(int(size))
	end := stop + crcSize
	switch {
	case end > len(data):
		return section{}, 0, truncated(data, offset, kind.String()+" section", end)
	case next == endOfChain || next == 0:
		next = 0
	case backToBack:
		next = uint32(end)
	case next <= uint32(offset):
		return section{}, 0, &FormatError{offset + nextAt, fmt.Sprintf("the section chain is cyclic: the %s section points back to %#x", kind, next)}
	case next < uint32(end) || next%4 != 0 || next > MaxSize:
		return section{}, 0, &FormatError{offset + nextAt, fmt.Sprintf("the %s section points to %#x, where no section can start", kind, next)}
	}
	return newSection(Section{Type: kind, Param: param, Offset: offset, Length: end - offset, Payload: data[start:stop:stop]}, sizeWord), int(next), nil
}

func truncated(data []byte, offset int, what string, needed int) error {
	missing := fmt.Sprintf("at least %d bytes", needed-len(data))
	if len(data) >= HeaderSize {
		// The size word also counts the sections that are gone altogether.
		if size := be.Uint32(data[sizeAt:]); size <= MaxSize && int(size) >= needed {
			missing = fmt.Sprintf("%d of its %d bytes", int(size)-len(data), size)
		}
	}
	return &FormatError{min(offset, len(data)), fmt.Sprintf(
		"the file is truncated in the %s and lacks %s; download or read it again", what, missing)}
}

// nearlyMagic takes an image whose magic has a few wrong bytes for a damaged one.
func nearlyMagic(data []byte) bool {
	right := 0
	for i := range min(len(data), len(magic)) {
		if data[i] == magic[i] {
			right++
		}
	}
	return right >= len(magic)-4
}

// foreign says what a file is, unless it is FS2.
func foreign(data []byte) string {
	const laterMagic = "MTFW\xab\xcd\xef\x00\xfa\xde\x12\x34\x56\x78\xde\xad"
	head := string(data[:min(len(data), 512)])
	at := func(offset int, text string) bool {
		return len(head) > offset && strings.HasPrefix(head[offset:], text)
	}
	switch {
	case head == "":
		return "an empty file"
	case at(0, magic) && at(formatAt, "\x03"):
		return "an FS3 image, for Connect-IB, ConnectX-4, ConnectX-4 Lx or a switch"
	case nearlyMagic(data) || (len(head) >= 4 && strings.HasPrefix(magic, head)):
		return ""
	case at(0, laterMagic+"\x02"):
		return "an FS5 image, for ConnectX-8 or later"
	case at(0, laterMagic):
		return "an FS4 image, for ConnectX-5, ConnectX-6 or ConnectX-7"
	case at(0, "MFAR"):
		return "an MFA archive"
	case at(0, "MLNX.MFA2"):
		return "an MFA2 archive, for ConnectX-4 or later"
	case at(0, "MTCF"):
		return "cable firmware"
	case at(0, "PK\x03\x04"):
		return "a zip archive"
	case at(0, "\x55\xaa"):
		return "a PCI expansion ROM"
	case at(formatAt, "ZDZD"):
		return "a first-generation image, for InfiniHost"
	case bytes.Count(data, []byte{0xff}) == len(data):
		return "an erased flash: every byte is 0xff"
	case !strings.ContainsFunc(head, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) && r != 0x1b }):
		return "a text file"
	}
	return "of no format that fwkit knows"
}
