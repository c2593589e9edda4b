package fieldmap

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"fwkit/internal/spelling"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	signature = "fwkit-map"
	// The first format has no end mark, so a file that was cut short may pass for whole.
	firstFormat = "1"
	// The second has no chain statement.
	secondFormat  = "2"
	formatVersion = "3"
	// MaxSize is the longest map file that Parse takes, in bytes.
	MaxSize   = 16 << 20
	maxFields = 100_000
	// maxValues bounds references times rows, which a short file can make huge.
	maxValues = 16 << 20
)

var errNoMap = errors.New(`this is not a field map: one starts with "` + signature + " " + formatVersion + `"`)

// Parse reads a map file. docs/formats.md describes it.
func Parse(text []byte) (*Map, error) {
	if len(text) > MaxSize {
		return nil, fmt.Errorf("the map has %d bytes, and the limit is %d", len(text), MaxSize)
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, fmt.Errorf("decoding the map: %w", err)
	}
	return parseText(withNewlines(string(decoded)))
}

// parseText is Parse for UTF-8 text whose lines end in newlines.
func parseText(text string) (*Map, error) {
	p := newParser()
	number := 0
	for line := range strings.Lines(text) {
		number++
		if err := p.readLine(line); err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
	}
	if err := p.checkWhole(); err != nil {
		return nil, err
	}
	p.m.byKey = byKey(p.m.fields)
	return p.m, nil
}

// withNewlines turns the other line ends into newlines.
func withNewlines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

type mapParser struct {
	m       *Map
	version string
	ended   bool
	layouts map[string][]Field // members, with Address as the offset in an element
	notes   map[string]string
	taken   map[wordID]uint32
	values  int // how many have been counted towards maxValues
}

func newParser() *mapParser {
	return &mapParser{m: newMap(), layouts: map[string][]Field{}, notes: map[string]string{}, taken: map[wordID]uint32{}}
}

func (p *mapParser) readLine(line string) error {
	line, _, _ = strings.Cut(line, "#")
	words := strings.Fields(line)
	if len(words) == 0 {
		return nil
	}
	keyword := strings.ToLower(words[0])
	args := &arguments{words: words[1:]}
	switch {
	case p.version == "":
		return p.readSignature(keyword, args)
	case p.ended:
		return errors.New(`the map goes on after its "end" line; keep one map in each file`)
	}
	p.statement(keyword, args)
	return args.finish()
}

func (p *mapParser) readSignature(keyword string, args *arguments) error {
	if keyword != signature {
		return errNoMap
	}
	p.version = args.word()
	if p.version != firstFormat && p.version != secondFormat && p.version != formatVersion {
		return fmt.Errorf("the map has format %.10q, and this fwkit reads %s to %s; upgrade fwkit",
			p.version, firstFormat, formatVersion)
	}
	return nil
}

func (p *mapParser) statement(keyword string, args *arguments) {
	switch keyword {
	case "name":
		p.m.name = args.rest()
	case "chip":
		p.m.chip = args.chip()
	case "build":
		p.m.build = strings.ToLower(args.word())
	case "fingerprint":
		p.m.fingerprints = append(p.m.fingerprints, strings.ToLower(args.word()))
	case "note":
		name := strings.ToLower(args.word())
		p.notes[name] = args.rest()
	case "field":
		p.readField(args)
	case "chain":
		p.readChain(args)
	case "member":
		p.readMember(args)
	case "array":
		p.readArray(args)
	case "element":
		p.readElement(args)
	case "default":
		key := spelling.Key(args.word())
		p.m.defaults[key] = args.number()
	case "overrule":
		p.m.overruled = append(p.m.overruled, spelling.Key(args.word()))
	case "end":
		p.ended = true
	default:
		p.variationStatement(keyword, args)
	}
}

func (p *mapParser) checkWhole() error {
	const cut = "the file was cut short; copy it again, or make it again with `fwkit learn`"
	switch {
	case p.version == "":
		return errNoMap
	case p.version != firstFormat && !p.ended:
		return errors.New(`the map has no "end" line, so ` + cut)
	case slices.ContainsFunc(p.m.groups, func(g *group) bool { return len(g.runs) == 0 }):
		return errors.New("a group in the map has no bits, so " + cut)
	case p.m.chip == "":
		return errors.New(`the map has no "chip" line; add one, such as "chip ConnectX-3 Pro"`)
	}
	for _, field := range p.m.fields {
		if p.m.defaults[field.Key] > field.largest() {
			return fmt.Errorf("the default of %s does not fit its field", field.Key)
		}
	}
	return nil
}
