package fieldmap

import (
	"net/url"
	"strconv"
	"strings"

	"fwkit/inicfg"
)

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
