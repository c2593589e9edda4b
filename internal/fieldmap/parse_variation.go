package fieldmap

import (
	"strconv"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/spelling"
)

// This file reads the lines of a map file that describe its references. In this example,
// bit 0 of one word is set in reference 2 only, and do_sense is the one key that could own it:
//
//	reference 1 A
//	reference 2 B
//	values IB do_sense false@1 true@2
//	group
//	  key do_sense
//	  bits 1 0x40010 0xffffffff 0 1 0x1@2

// Each line counts towards maxValues once for each reference, and more if it costs more.
const (
	// valuesLineCost is high because a column needs much more memory than a run of bits.
	valuesLineCost = 8
	// A bits line is checked against each key of its group. So many keys add one to its cost.
	keysPerCost = 16
)

func (p *mapParser) variationStatement(keyword string, args *arguments) {
	switch keyword {
	case "reference":
		p.readReference(args)
	case "values":
		p.readColumn(args)
	case "beyond":
		p.namedColumn(args).outsideTables = true
	case "group":
		p.m.groups = append(p.m.groups, &group{})
	case "key":
		p.readGroupKey(args)
	case "bits":
		p.readBits(args)
	default:
		args.fail("a line of a map cannot start with %.30q", keyword)
	}
}

// readReference reads NUMBER NAME.
func (p *mapParser) readReference(args *arguments) {
	number := int(args.number())
	if number != len(p.m.references)+1 || p.values > 0 {
		args.fail("references must be numbered from 1, and must come before values and groups")
	}
	name := args.unescape(args.word())
	p.m.references = append(p.m.references, name)
}

// readColumn reads SECTION KEY VALUE@1,3...
func (p *mapParser) readColumn(args *arguments) {
	section := strings.ToUpper(args.word())
	key := spelling.Key(args.word())
	if p.m.columns[key] != nil {
		args.fail(`%s has two "values" lines`, key)
	}
	p.m.columns[key] = newColumn(section, key, p.readValues(args, valuesLineCost))
}

// readGroupKey reads KEY, and adds it to the current group.
func (p *mapParser) readGroupKey(args *arguments) {
	c := p.namedColumn(args)
	g := p.currentGroup(args)
	if len(g.runs) > 0 {
		args.fail("a group's keys must come before its bits")
	}
	c.groups = append(c.groups, g)
	g.keys = append(g.keys, c.key)
}

// readBits reads TABLE ADDRESS MASK BIT WIDTH VALUE@1,3..., and adds it to the current group.
func (p *mapParser) readBits(args *arguments) {
	g := p.currentGroup(args)
	table := args.number()
	run := bitRun{Place: args.place(table)}
	p.markTaken(run.Place, args)

	cost := 1 + len(g.keys)/keysPerCost
	for _, text := range p.readValues(args, cost) {
		number, isNumber := text.value.Number()
		if text.stated && (!isNumber || number > uint64(run.largest())) {
			args.fail("%.30q does not fit %s", text.value, run.Place)
		}
		run.values = append(run.values, uint32(number))
	}
	allBits := run.largest()
	for _, key := range g.keys {
		if args.err == nil && p.m.columns[key].explains(run.values, allBits) != allBits {
			args.fail("these bits do not follow the values of %s", key)
		}
	}
	g.runs = append(g.runs, run)
}

// readValues reads the VALUE@1,3 words that end a line, and returns a value for each reference.
func (p *mapParser) readValues(args *arguments, cost int) []textValue {
	p.values += cost * len(p.m.references)
	switch {
	case p.values == 0:
		args.fail(`a "reference" line must come before this line`)
		return nil
	case p.values > maxValues:
		args.fail("the map has too many references and values; learn it again from fewer images")
		return nil
	}
	values := make([]textValue, len(p.m.references))
	for len(args.words) > 0 {
		readValueInto(values, args)
	}
	return values
}

// readValueInto reads one VALUE@1,3 word, and stores the value for the references that it lists.
func readValueInto(values []textValue, args *arguments) {
	const malformed = "%.30q is not a value followed by @ and the numbers of references, such as true@1,3"
	word := args.word()
	at := strings.LastIndex(word, "@")
	if at < 0 {
		args.fail(malformed, word)
		return
	}
	value := inicfg.Value(args.unescape(word[:at]))
	for listed := range strings.SplitSeq(word[at+1:], ",") {
		number, err := strconv.Atoi(listed)
		if err != nil || number < 1 || number > len(values) {
			args.fail(malformed, word)
			return
		}
		values[number-1] = textValue{value, true}
	}
}

// namedColumn reads a key and returns its column. After an error, it returns an unused one.
func (p *mapParser) namedColumn(args *arguments) *column {
	key := spelling.Key(args.word())
	if p.m.columns[key] == nil {
		args.fail(`a "values" line for %.40s must come before this line`, key)
		return &column{}
	}
	return p.m.columns[key]
}

// currentGroup returns the group that was started last. After an error, it returns an unused one.
func (p *mapParser) currentGroup(args *arguments) *group {
	if len(p.m.groups) == 0 {
		args.fail(`a "group" line must come before this line`)
		return &group{}
	}
	return p.m.groups[len(p.m.groups)-1]
}
