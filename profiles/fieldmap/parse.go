package fieldmap

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"fwkit/fwimage"
	"fwkit/inicfg"
)

const (
	signature     = "fwkit-map"
	formatVersion = "1"
	// MaxSize is the longest map file that Parse takes, in bytes.
	MaxSize   = 4 << 20
	maxFields = 100_000
)

// Parse reads a map file. docs/formats.md describes it.
func Parse(text []byte) (*Map, error) {
	if len(text) > MaxSize {
		return nil, fmt.Errorf("the map has %d bytes, and the limit is %d", len(text), MaxSize)
	}
	decoded, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(text))
	if err != nil {
		return nil, fmt.Errorf("decoding the map: %w", err)
	}
	p := mapParser{m: &Map{}, layouts: map[string][]Field{}, taken: map[wordID]uint32{}}
	number := 0
	for line := range strings.Lines(decoded) {
		number++
		line, _, _ = strings.Cut(line, "#")
		if words := strings.Fields(line); len(words) > 0 {
			if err := p.statement(strings.ToLower(words[0]), &arguments{words: words[1:]}); err != nil {
				return nil, fmt.Errorf("line %d: %w", number, err)
			}
		}
	}
	if !p.signed {
		return nil, errNoMap
	}
	if p.m.chip == "" {
		return nil, errors.New(`the map has no "chip" line`)
	}
	return p.m, nil
}

var errNoMap = errors.New(`no field map: one starts with "` + signature + " " + formatVersion + `"`)

type mapParser struct {
	m       *Map
	signed  bool
	layouts map[string][]Field // members, with Address as the offset in an element
	taken   map[wordID]uint32
}

func (p *mapParser) statement(keyword string, args *arguments) error {
	if !p.signed {
		if keyword != signature {
			return errNoMap
		}
		if version := args.word(); version != formatVersion {
			return fmt.Errorf("the map has format %.10q, and this fwkit reads %s; upgrade fwkit", version, formatVersion)
		}
		p.signed = true
		return nil
	}
	switch keyword {
	case "name":
		p.m.name = args.rest()
	case "chip":
		p.m.chip = args.chip()
	case "build":
		p.m.build = strings.ToLower(args.word())
	case "field":
		field := Field{Key: inicfg.KeyName(args.word()), Place: args.place(args.number()), Evidence: args.evidence()}
		p.add(field, args)
	case "member":
		layout := args.word()
		member := Field{Key: strings.ToLower(args.word()), Place: args.place(0), Evidence: args.evidence()}
		p.layouts[layout] = append(p.layouts[layout], member)
	case "array":
		p.array(args)
	default:
		return fmt.Errorf("unknown statement %.30q", keyword)
	}
	return args.finish()
}

// array adds a layout's members for each element. Only the listed elements were
// observed, so the others are inferred.
func (p *mapParser) array(args *arguments) {
	prefix, layout := strings.ToLower(args.word()), args.word()
	table, first, stride, length := args.number(), args.number(), args.number(), args.number()
	var observed []uint32
	for len(args.words) > 0 {
		observed = append(observed, args.number())
	}
	if p.layouts[layout] == nil {
		args.fail("no member line of layout %.30q comes before the array", layout)
	}
	for n := uint32(0); n < length && args.err == nil; n++ {
		element := prefix + strconv.Itoa(int(n)) + "_"
		for _, field := range p.layouts[layout] {
			field.Key = element + field.Key
			field.Table, field.Address = int(table), first+n*stride+field.Address
			if !slices.Contains(observed, n) {
				field.Evidence = Inferred
			}
			p.add(field, args)
		}
	}
}

func (p *mapParser) add(field Field, args *arguments) {
	if len(p.m.fields) == maxFields {
		args.fail("more than %d fields", maxFields)
	}
	if p.claim(field.Place, args); args.err == nil {
		p.m.fields = append(p.m.fields, field)
	}
}

func (p *mapParser) claim(place Place, args *arguments) {
	if p.taken[place.word()]&place.Bits() != 0 {
		args.fail("%s overlaps an earlier place", place)
	}
	p.taken[place.word()] |= place.Bits()
}

// arguments reads a statement's words in turn, and keeps the first error.
type arguments struct {
	words []string
	err   error
}

func (a *arguments) fail(format string, values ...any) {
	if a.err == nil {
		a.err = fmt.Errorf(format, values...)
	}
}

func (a *arguments) word() string {
	if len(a.words) == 0 {
		a.fail("the line ends too early")
		return ""
	}
	word := a.words[0]
	a.words = a.words[1:]
	return word
}

func (a *arguments) rest() string {
	text := strings.Join(a.words, " ")
	a.words = nil
	return text
}

func (a *arguments) number() uint32 {
	word := a.word()
	n, ok := inicfg.Value(word).Number()
	if !ok || n>>32 != 0 {
		a.fail("%.30q is no 32-bit number", word)
	}
	return uint32(n)
}

func (a *arguments) place(table uint32) Place {
	address, mask, bit, width := a.number(), a.number(), a.number(), a.number()
	if bit > 31 || width == 0 || width > 32-bit {
		a.fail("%d bits from bit %d do not fit a word", width, bit)
		return Place{}
	}
	place := Place{Table: int(table), Address: address, Mask: mask, Bit: int(bit), Width: int(width)}
	if place.Bits()&^mask != 0 {
		a.fail("%s lies outside the mask %#x", place, mask)
	}
	return place
}

func (a *arguments) evidence() Evidence {
	return oneOf(a, a.word(), Hardware, Vendor, Observed, Inferred)
}

func (a *arguments) chip() fwimage.Chip {
	return oneOf(a, a.rest(), fwimage.ConnectX2, fwimage.ConnectX3, fwimage.ConnectX3Pro, fwimage.UnknownChip)
}

func oneOf[T ~string](a *arguments, word string, choices ...T) T {
	for _, choice := range choices {
		if strings.EqualFold(word, string(choice)) {
			return choice
		}
	}
	a.fail("%.30q is none of %q", word, choices)
	return ""
}

func (a *arguments) finish() error {
	if len(a.words) > 0 {
		a.fail("unexpected %.30q", a.words[0])
	}
	return a.err
}
