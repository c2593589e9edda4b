package fieldmap

import (
	"slices"
	"strconv"
	"strings"

	"fwkit/internal/spelling"
)

// This file reads the statements of a map file that place keys.

func (p *mapParser) readField(args *arguments) {
	key := spelling.Key(args.word())
	place := args.place(args.number())
	p.add(Field{Key: key, Place: place, Evidence: args.evidence()}, args)
	remarks, defaults := p.readOptions(args)
	if remarks != nil {
		p.m.remarks[key] = remarks
	}
	if len(defaults) > 0 {
		p.m.defaults[key] = defaults[0]
	}
}

// readOptions reads the NAME=VALUE words that may end a line. The remarks are nil if
// there are none.
func (p *mapParser) readOptions(args *arguments) (remarks *Remarks, defaults []uint32) {
	for len(args.words) > 0 && args.err == nil {
		option := args.word()
		name, value, _ := strings.Cut(option, "=")
		name = strings.ToLower(name)
		if name == "default" {
			for number := range strings.SplitSeq(value, ",") {
				defaults = append(defaults, args.parseNumber(number))
			}
			continue
		}
		if remarks == nil {
			remarks = &Remarks{}
		}
		p.readRemark(remarks, name, value, args)
	}
	return remarks, defaults
}

func (p *mapParser) readRemark(remarks *Remarks, name, value string, args *arguments) {
	switch name {
	case "note":
		remarks.Note = p.notes[strings.ToLower(value)]
		if remarks.Note == "" {
			args.fail("no line above defines the note %.30q", value)
		}
	case "write":
		remarks.ReadOnly = oneOf(args, value, "yes", "no") == "no"
	case "twin":
		remarks.Twin = spelling.Key(value)
	case "with":
		for key := range strings.SplitSeq(value, ",") {
			remarks.With = append(remarks.With, spelling.Key(key))
		}
	case "largest":
		remarks.Largest = args.parseNumber(value)
	case "names":
		for pair := range strings.SplitSeq(value, ",") {
			word, number, _ := strings.Cut(pair, ":")
			remarks.Names = append(remarks.Names, NamedValue{word, args.parseNumber(number)})
		}
	default:
		args.fail("unknown option %.30q", name)
	}
}

func (p *mapParser) readChain(args *arguments) {
	key := spelling.Key(args.word())
	chain := Chain{Base: args.number(), First: args.number(), Own: args.number(), ID: args.number(), After: args.number()}
	last := len(p.m.fields) - 1
	switch {
	case p.version != formatVersion:
		args.fail("a chain needs format %s; change the number in the map's first line", formatVersion)
	case last < 0 || p.m.fields[last].Key != key || p.m.fields[last].Width != 1:
		args.fail("a chain must follow the field line of its key, which has one bit")
	case max(chain.First, chain.Own, chain.After) > lowBits(12) || min(chain.First, chain.Own, chain.After) == 0:
		args.fail("the offsets of a chain are 1 to 0xfff")
	}
	remarks := p.m.remarks[key].clone()
	remarks.Chain = chain
	p.m.remarks[key] = &remarks
}

func (p *mapParser) readMember(args *arguments) {
	layout := args.word()
	name := strings.ToLower(args.word())
	place := args.place(0)
	p.layouts[layout] = append(p.layouts[layout], Field{Key: name, Place: place, Evidence: args.evidence()})
}

func (p *mapParser) layout(args *arguments) []Field {
	name := args.word()
	if p.layouts[name] == nil {
		args.fail("no member line of the layout %.30q comes before this line", name)
	}
	return p.layouts[name]
}

// readArray adds a layout's members for each element. Only the listed elements were
// observed, so the others are inferred.
func (p *mapParser) readArray(args *arguments) {
	prefix := strings.ToLower(args.word())
	members := p.layout(args)
	table := args.number()
	first := args.number()
	stride := args.number()
	length := args.number()
	var observed []uint32
	for len(args.words) > 0 {
		observed = append(observed, args.number())
	}
	for n := uint32(0); n < length && args.err == nil; n++ {
		element := prefix + strconv.Itoa(int(n))
		for _, member := range members {
			field := memberAt(member, element, table, first+n*stride)
			if !slices.Contains(observed, n) {
				field.Evidence = Inferred
			}
			p.add(field, args)
		}
	}
}

// readElement adds a layout's members once. Its defaults are whole words.
func (p *mapParser) readElement(args *arguments) {
	const wordSize = 4
	element := strings.ToLower(args.word())
	members := p.layout(args)
	table := args.number()
	address := args.number()
	evidence := args.evidence()
	remarks, defaults := p.readOptions(args)
	for _, member := range members {
		field := memberAt(member, element, table, address)
		field.Evidence = evidence
		p.add(field, args)
		if remarks != nil {
			p.m.remarks[field.Key] = remarks
		}
		if word := int(member.Address / wordSize); word < len(defaults) {
			p.m.defaults[field.Key] = field.valueIn(defaults[word])
		}
	}
}

func memberAt(member Field, element string, table, address uint32) Field {
	member.Key = element + "_" + member.Key
	member.Table = int(table)
	member.Address += address
	return member
}

func (p *mapParser) add(field Field, args *arguments) {
	if len(p.m.fields) == maxFields {
		args.fail("the map has more than %d fields", maxFields)
	}
	p.markTaken(field.Place, args)
	if args.err == nil {
		p.m.fields = append(p.m.fields, field)
	}
}

func (p *mapParser) markTaken(place Place, args *arguments) {
	taken := p.taken[place.word()]
	if taken&place.Bits() != 0 {
		args.fail("%s overlaps an earlier place", place)
	}
	p.taken[place.word()] = taken | place.Bits()
}
