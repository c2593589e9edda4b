package fieldmap

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"fwkit/inicfg"
)

// Format returns the map as a file that Parse reads.
func (m *Map) Format() []byte {
	var out []byte
	line := func(format string, values ...any) { out = fmt.Appendf(out, format+"\n", values...) }
	for _, head := range [][2]string{{signature, formatVersion}, {"name", m.name}, {"chip", string(m.chip)}, {"build", m.build}} {
		if head[1] != "" {
			line("%s %s", head[0], head[1])
		}
	}
	line("\n# Places that hold a value: key, table, address, mask, bit, width, evidence.")
	for _, f := range m.fields {
		line("field %-36s %s %s", f.Key, formatPlace(f.Place), f.Evidence)
	}
	line("\n# What a field holds where its key is left out.")
	for _, key := range slices.Sorted(maps.Keys(m.defaults)) {
		line("default %-36s %#x", key, m.defaults[key])
	}
	line("\n# The images that this map was learnt from. VALUE@1,3 below means in 1 and 3.")
	for r, name := range m.references {
		line("reference %d %s", r+1, url.PathEscape(name))
	}
	line("\n# Keys that vary. A reference that is not listed leaves the key out.")
	for _, key := range slices.Sorted(maps.Keys(m.columns)) {
		c := m.columns[key]
		line("values %s %-36s%s", c.section, key, formatCells(len(c.cells), func(r int) (string, bool) {
			return url.PathEscape(string(c.cells[c.like[r]].value)), c.cells[r].stated
		}))
		if c.beyond {
			line("beyond %s  # it may also set header words or Image Info", key)
		}
	}
	line("\n# Bits that vary, under the keys that could own them. Not listed means 0.")
	for _, g := range m.groups {
		line("\ngroup%s", map[bool]string{true: "  # no single key explains these"}[len(g.keys) == 0])
		for _, key := range g.keys {
			line("  key %s", key)
		}
		for _, r := range g.runs {
			line("  bits %s%s", formatPlace(r.Place), formatCells(len(r.values), func(i int) (string, bool) {
				return fmt.Sprintf("%#x", r.values[i]), r.values[i] != 0
			}))
		}
	}
	return out
}

func formatPlace(p Place) string {
	return fmt.Sprintf("%d %#x 0x%08x %-2d %-2d", p.Table, p.Address, p.Mask, p.Bit, p.Width)
}

func formatCells(references int, value func(int) (text string, listed bool)) string {
	var order []string
	holders := map[string][]string{}
	for r := range references {
		if text, listed := value(r); listed {
			if holders[text] == nil {
				order = append(order, text)
			}
			holders[text] = append(holders[text], strconv.Itoa(r+1))
		}
	}
	var out strings.Builder
	for _, text := range order {
		out.WriteString(" " + text + "@" + strings.Join(holders[text], ","))
	}
	return out.String()
}

// variationStatement reads what Format writes of a learnt map's references.
func (p *mapParser) variationStatement(keyword string, args *arguments) {
	m := p.m
	switch keyword {
	case "reference":
		if int(args.number()) != len(m.references)+1 || p.cells > 0 {
			args.fail("references are numbered from 1, and come before values and groups")
		}
		m.references = append(m.references, args.unescape(args.word()))
	case "values":
		section, key := strings.ToUpper(args.word()), inicfg.KeyName(args.word())
		if m.columns[key] != nil {
			args.fail("%s has two values lines", key)
		}
		m.columns[key] = newColumn(section, key, p.readCells(args, 8))
	case "beyond":
		p.column(args).beyond = true
	case "group":
		m.groups = append(m.groups, &group{})
	case "key":
		c, g := p.column(args), p.group(args)
		if len(g.runs) > 0 {
			args.fail("a group's keys come before its bits")
		}
		c.groups, g.keys = append(c.groups, g), append(g.keys, c.key)
	case "bits":
		p.readBits(p.group(args), args)
	default:
		args.fail("unknown statement %.30q", keyword)
	}
}

func (p *mapParser) readBits(g *group, args *arguments) {
	r := run{Place: args.place(args.number())}
	p.claim(r.Place, args)
	for _, c := range p.readCells(args, 1+len(g.keys)/16) {
		n, ok := c.value.Number()
		if c.stated && (!ok || n > uint64(r.largest())) {
			args.fail("%.30q does not fit %s", c.value, r.Place)
		}
		r.values = append(r.values, uint32(n))
	}
	for _, key := range g.keys {
		if args.err == nil && p.m.columns[key].explains(r.values, r.largest()) != r.largest() {
			args.fail("these bits do not follow the values of %s", key)
		}
	}
	g.runs = append(g.runs, r)
}

// readCells reads the VALUE@1,3 lists that end a line.
func (p *mapParser) readCells(args *arguments, weight int) []cell {
	if p.cells += weight * len(p.m.references); p.cells > maxCells || p.cells == 0 {
		args.fail("the map has no references, or too many for its size")
		return nil
	}
	cells := make([]cell, len(p.m.references))
	for len(args.words) > 0 {
		word := args.word()
		at := strings.LastIndex(word, "@")
		value := inicfg.Value(args.unescape(word[:max(at, 0)]))
		for number := range strings.SplitSeq(word[at+1:], ",") {
			if r, err := strconv.Atoi(number); at < 0 || err != nil || r < 1 || r > len(cells) {
				args.fail("%.30q is no VALUE@REFERENCE,...", word)
			} else {
				cells[r-1] = cell{value, true}
			}
		}
	}
	return cells
}

func (p *mapParser) column(args *arguments) *column {
	key := inicfg.KeyName(args.word())
	if p.m.columns[key] == nil {
		args.fail("%.40s has no values line above", key)
		return &column{}
	}
	return p.m.columns[key]
}

func (p *mapParser) group(args *arguments) *group {
	if len(p.m.groups) == 0 {
		args.fail("a group line must come first")
		return &group{}
	}
	return p.m.groups[len(p.m.groups)-1]
}

func (a *arguments) unescape(word string) string {
	text, err := url.PathUnescape(word)
	if err != nil {
		a.fail("%.30q has a broken %% escape", word)
	}
	return text
}
