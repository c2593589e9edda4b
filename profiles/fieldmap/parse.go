package fieldmap

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"fwkit/inicfg"
)

const (
	signature     = "fwkit-map"
	formatVersion = "1"
	// MaxSize is the longest map file that Parse takes, in bytes.
	MaxSize   = 16 << 20
	maxFields = 100_000
	// maxCells bounds references times rows, which a short file can make huge.
	maxCells = 16 << 20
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
	p := mapParser{m: newMap(), layouts: map[string][]Field{}, taken: map[wordID]uint32{}}
	p.m.fields = make([]Field, 0, 768) // the built-in map's, which every command reads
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
	for _, field := range p.m.fields {
		if p.m.defaults[field.Key] > field.largest() {
			return nil, fmt.Errorf("the default of %s does not fit its field", field.Key)
		}
	}
	p.m.byKey = byKey(p.m.fields)
	return p.m, nil
}

var errNoMap = errors.New(`no field map: one starts with "` + signature + " " + formatVersion + `"`)

type mapParser struct {
	m       *Map
	signed  bool
	layouts map[string][]Field // members, with Address as the offset in an element
	taken   map[wordID]uint32
	cells   int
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
	case "default":
		key := inicfg.KeyName(args.word())
		p.m.defaults[key] = args.number()
	default:
		p.variationStatement(keyword, args)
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
