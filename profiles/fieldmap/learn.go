package fieldmap

import (
	"errors"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"fwkit/inicfg"
)

// Learn derives a map from references of one build. It takes over the fields of
// those known maps that the references confirm, places more keys by their values,
// and gives each remaining bit that varies to all the keys that could own it.
func Learn(references []*Reference, known ...*Map) (*Map, error) {
	if len(references) == 0 {
		return nil, errors.New("there is no reference to learn from")
	}
	first := references[0]
	if slices.ContainsFunc(references, func(r *Reference) bool { return r.build != first.build || r.chip != first.chip }) {
		return nil, errors.New("the references are of different builds")
	}
	l := newLearner(references)
	l.m.name, l.m.chip, l.m.build = "learnt from firmware "+first.version.String(), first.chip, first.build
	l.adopt(known)
	l.placeByValue()
	l.noteDefaults()
	l.groupByVariation()
	slices.SortStableFunc(l.m.fields, compareFields)
	l.m.byKey = byKey(l.m.fields)
	return l.m, nil
}

type learner struct {
	references []*Reference
	m          *Map
	columns    []*column // by key
	words      []*series
	byID       map[wordID]*series
	// settled holds the keys that own no bit beyond their fields.
	settled map[string]bool
	// readFromCode holds those of them whose place was read from the firmware's code.
	readFromCode map[string]bool
}

// series is one word in each reference.
type series struct {
	Place  // the whole word
	values []uint32
	taken  uint32
}

func (s *series) at(bit, width int) Place {
	place := s.Place
	place.Bit, place.Width = bit, width
	return place
}

func newLearner(references []*Reference) *learner {
	l := &learner{references: references, m: newMap(), byID: map[wordID]*series{}, settled: map[string]bool{}}
	l.readFromCode = map[string]bool{}
	cells, sections, psids := map[string][]cell{}, map[string]string{}, map[string]int{}
	for r, reference := range references {
		name := reference.psid
		if psids[name]++; psids[name] > 1 {
			name = fmt.Sprintf("%s(%d)", name, psids[name])
		}
		l.m.references = append(l.m.references, name)
		for _, s := range slices.Backward(reference.text.Settings()) { // a key's first statement counts
			if cells[s.Key] == nil {
				cells[s.Key], sections[s.Key] = make([]cell, len(references)), s.Section
			}
			cells[s.Key][r] = cell{s.Value, true}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(cells)) {
		// A board's names differ everywhere, and would seem to explain any bit.
		if inicfg.Describe("", key).Type != inicfg.Text {
			l.columns = append(l.columns, newColumn(sections[key], key, cells[key]))
		}
	}
	for t, table := range references[0].tables {
		for i, word := range table {
			s := &series{Place: Place{Table: t + 1, Address: word.Address, Mask: word.Mask, Width: 32}, values: make([]uint32, len(references))}
			for r, reference := range references {
				s.values[r] = reference.tables[t][i].Value
			}
			l.words, l.byID[s.word()] = append(l.words, s), s
		}
	}
	return l
}

func (l *learner) place(field Field) {
	l.m.fields = append(l.m.fields, field)
	l.byID[field.word()].taken |= field.Bits()
}

// noteDefaults records what a field holds where its key is left out, if that is
// the same in all those references and in all the key's fields.
func (l *learner) noteDefaults() {
	unsteady := map[string]bool{}
	for _, field := range l.m.fields {
		for r, reference := range l.references {
			if cellOf(reference.text, field.Key).stated {
				continue
			}
			held := l.byID[field.word()].values[r] >> field.Bit & field.largest()
			if earlier, seen := l.m.defaults[field.Key]; seen && earlier != held {
				unsteady[field.Key] = true
			}
			l.m.defaults[field.Key] = held
		}
	}
	maps.DeleteFunc(l.m.defaults, func(key string, _ uint32) bool { return unsteady[key] })
}

func (l *learner) groupByVariation() {
	varying := slices.DeleteFunc(slices.Clone(l.columns), func(c *column) bool { return len(c.first) == 1 || l.settled[c.key] })
	first := l.references[0]
	headers := slices.ContainsFunc(l.references, func(r *Reference) bool { return r.header != first.header })
	flashes := slices.ContainsFunc(l.references, func(r *Reference) bool { return r.flash != first.flash })
	for _, c := range varying {
		c.beyond = (headers && c.section == "PLL") || (flashes && inicfg.Describe(c.section, c.key).Category == inicfg.Flash)
		l.m.columns[c.key] = c
	}
	groups := map[string]*group{}
	for _, word := range l.words {
		open := uint32(0)
		for _, value := range word.values {
			open |= (value ^ word.values[0]) & word.Mask &^ word.taken
		}
		owners := ownersByBit(word, open, varying)
		l.addLocatedOwners(&owners, word, open)
		for open != 0 {
			bit, width := bits.TrailingZeros32(open), 1
			for open>>(bit+width)&1 != 0 && slices.Equal(owners[bit+width], owners[bit]) {
				width++
			}
			name := strings.Join(owners[bit], " ")
			if groups[name] == nil {
				groups[name] = &group{keys: owners[bit]}
			}
			r := word.run(bit, width)
			groups[name].runs = append(groups[name].runs, r)
			open &^= r.Bits()
		}
	}
	l.m.groups = slices.SortedFunc(maps.Values(groups), compareGroups)
	for _, g := range l.m.groups {
		for _, key := range g.keys {
			l.m.columns[key].groups = append(l.m.columns[key].groups, g)
		}
	}
}

// addLocatedOwners gives the bits that no other key explains to the keys whose place
// was read from the code. The code cannot show what else the compiler derives from them.
func (l *learner) addLocatedOwners(owners *[32][]string, word *series, open uint32) {
	for bit, keys := range owners {
		if keys != nil {
			open &^= 1 << bit
		}
	}
	if open == 0 {
		return
	}
	var located []*column
	for _, c := range l.columns {
		if l.readFromCode[c.key] && len(c.first) > 1 {
			located = append(located, c)
		}
	}
	for bit, keys := range ownersByBit(word, open, located) {
		if keys != nil {
			owners[bit] = keys
		}
	}
	for _, c := range located {
		if slices.ContainsFunc(owners[:], func(keys []string) bool { return slices.Contains(keys, c.key) }) {
			l.m.columns[c.key] = c
		}
	}
}

func ownersByBit(word *series, open uint32, columns []*column) (owners [32][]string) {
	if open == 0 {
		return owners
	}
	for _, c := range columns {
		explained := c.explains(word.values, open)
		// A switch has two values, so its default is one of them: a bit that is
		// the same for on and off is not the switch's.
		on, onSeen := c.first[cell{"1", true}]
		off, offSeen := c.first[cell{"0", true}]
		if onSeen && offSeen && c.cells[on].value == "true" {
			explained &= word.values[on] ^ word.values[off]
		}
		for ; explained != 0; explained &= explained - 1 {
			bit := bits.TrailingZeros32(explained)
			owners[bit] = append(owners[bit], c.key)
		}
	}
	return owners
}

func (s *series) run(bit, width int) run {
	r := run{s.at(bit, width), make([]uint32, len(s.values))}
	for i, value := range s.values {
		r.values[i] = value >> bit & r.largest()
	}
	return r
}
