package fwimage

import (
	"fmt"
	"slices"

	"fwkit/internal/fs2"
)

// Limits, far above any real image.
const (
	MaxSize     = 32 << 20
	maxSections = 1024
	maxPayload  = 4 << 20 // This is mstflint's limit too.
)

const magic = "MTFW\x8c\xdf\xd0\x00\xde\xad\x92\x70\x41\x54\xbe\xef"

// FormatError reports an image whose structure cannot be followed.
type FormatError struct {
	Offset int
	Reason string
}

func (e *FormatError) Error() string {
	return fmt.Sprintf("damaged image at %#x: %s", e.Offset, e.Reason)
}

// Is makes a FormatError match ErrDamaged.
func (e *FormatError) Is(target error) bool { return target == ErrDamaged }

func formatError(offset int, format string, values ...any) error {
	return &FormatError{Offset: offset, Reason: fmt.Sprintf(format, values...)}
}

// Parse reads an image's structure. It keeps data, which must not change afterwards.
// Wrong CRCs and pointers are not an error here: see Image.Check.
func Parse(data []byte) (*Image, error) {
	if len(data) > MaxSize {
		return nil, fmt.Errorf("the image has %d bytes, and the limit is %d", len(data), MaxSize)
	}
	if what := foreign(data); what != "" {
		return nil, fmt.Errorf("%w: it is %s", ErrForeign, what)
	}
	sections, err := parseChain(data, followPointers)
	if err != nil {
		return nil, err
	}
	return newImage(data, sections), nil
}

// A chainWalker returns the offset of the section that follows s, or 0 if s is the last.
type chainWalker func(data []byte, s section) (int, error)

// followPointers walks the chain as a card does.
func followPointers(data []byte, s section) (int, error) {
	header := readHeader(data, s.Offset)
	next := int(header.next)
	switch {
	case header.endsChain():
		return 0, nil
	case next <= s.Offset:
		return 0, formatError(s.Offset+fs2.NextAt,
			"the section chain is cyclic: the %s section points back to %#x", s.Type, next)
	case next < s.end() || next%wordSize != 0 || next > MaxSize:
		return 0, formatError(s.Offset+fs2.NextAt, "the %s section points to %#x, where no section can start", s.Type, next)
	}
	return next, nil
}

// followSizes expects each section directly after the one before, whatever the pointers say.
func followSizes(data []byte, s section) (int, error) {
	if readHeader(data, s.Offset).endsChain() && !startsSection(data, s.end()) {
		return 0, nil
	}
	return s.end(), nil
}

func parseChain(data []byte, nextOffset chainWalker) ([]section, error) {
	if len(data) >= len(magic) && string(data[:len(magic)]) != magic {
		return nil, formatError(0, "the magic is damaged, or was cleared by a later burn; use another copy")
	}
	sections, err := parseBootBlocks(data)
	if err != nil {
		return nil, err
	}
	for offset := sections[len(sections)-1].end(); offset != 0; {
		if len(sections) == maxSections {
			return nil, formatError(offset, "it has more than the limit of %d sections", maxSections)
		}
		s, err := parseSection(data, offset)
		if err != nil {
			return nil, err
		}
		sections = append(sections, s)
		offset, err = nextOffset(data, s)
		if err != nil {
			return nil, err
		}
	}
	return sections, nil
}

// parseBootBlocks reads the one or two blocks between the header and the chain.
func parseBootBlocks(data []byte) ([]section, error) {
	const uncountedWords = 4 // A block is this much longer than its size word says.
	const leastWords = 4
	var blocks []section
	for offset := HeaderSize; len(blocks) < 2; {
		sizeOffset := offset + wordSize
		if sizeOffset+wordSize > len(data) {
			return nil, truncated(data, offset, "boot block", sizeOffset+wordSize)
		}
		chainStarts := len(blocks) == 1 && SectionType(be.Uint32(data[offset:])).known()
		if chainStarts {
			break
		}
		words := be.Uint32(data[sizeOffset:])
		if words < leastWords || words > maxPayload/wordSize {
			return nil, formatError(sizeOffset, "a boot block cannot have %d words", words)
		}
		end := offset + wordSize*int(words+uncountedWords)
		if end > len(data) {
			return nil, truncated(data, offset, "boot block", end)
		}
		payload := slices.Clip(data[offset : end-crcSize])
		block := Section{Type: SectionBoot, Offset: offset, Length: end - offset, Payload: payload}
		blocks = append(blocks, newSection(block, words))
		offset = end
	}
	return blocks, nil
}

func parseSection(data []byte, offset int) (section, error) {
	start := offset + sectionHeaderSize
	if start > len(data) {
		return section{}, truncated(data, offset, "section header", start)
	}
	header := readHeader(data, offset)
	if header.payloadSize() > maxPayload || header.kind == SectionBoot {
		return section{}, formatError(offset, "no section has type %#x and %d bytes",
			uint32(header.kind), header.payloadSize())
	}
	end := header.end(offset)
	if end > len(data) {
		return section{}, truncated(data, offset, header.kind.String()+" section", end)
	}
	payload := slices.Clip(data[start : end-crcSize])
	parsed := Section{Type: header.kind, Param: header.param, Offset: offset, Length: end - offset, Payload: payload}
	return newSection(parsed, header.sizeWord), nil
}

func truncated(data []byte, offset int, part string, needed int) error {
	missing := fmt.Sprintf("at least %d bytes", needed-len(data))
	if len(data) >= HeaderSize {
		// The size word also counts the sections that are gone altogether.
		if size := be.Uint32(data[fs2.SizeAt:]); size <= MaxSize && int(size) >= needed {
			missing = fmt.Sprintf("%d of its %d bytes", int(size)-len(data), size)
		}
	}
	return formatError(min(offset, len(data)),
		"the file is truncated in the %s and lacks %s; download or read it again", part, missing)
}
