package fieldmap

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"fwkit/inicfg"
)

// This file sets up learning and runs its steps.
//
// A reference is a vendor's image, which has both the INI text and what the vendor's
// compiler made of it. The learner lays the references side by side:
//
//	reference   do_sense   gpio_mode0   word 0x40000   word 0x40004
//	A           true       0x0580401e   0x0580401e     0x11
//	B           false      0x0580401e   0x0580401e     0x10
//
// It finds gpio_mode0 because its value is in the first word (byvalue.go), and do_sense
// because bit 0 of the second word changes with it (byvariation.go).

// Learn derives a map from references of one build. It takes over the fields of
// those known maps that the references confirm, places more keys by their values,
// and gives each remaining bit that varies to all the keys that could own it.
func Learn(references []*Reference, known ...*Map) (*Map, error) {
	if len(references) == 0 {
		return nil, errors.New("there is no reference to learn from; give at least one image from the vendor")
	}
	first := references[0]
	isOtherBuild := func(r *Reference) bool { return r.build != first.build || r.chip != first.chip }
	if slices.ContainsFunc(references, isOtherBuild) {
		return nil, errors.New("the references are of different builds; learn from one build at a time")
	}
	l := newLearner(references)
	l.adopt(known)
	l.placeByValue()
	l.recordDefaults()
	l.groupByVariation()
	slices.SortStableFunc(l.m.fields, compareFields)
	l.m.byKey = byKey(l.m.fields)
	return l.m, nil
}

// learner holds the references side by side, and the map that is being learnt.
type learner struct {
	references []*Reference
	m          *Map
	columns    []*column // sorted by key
	words      []*wordValues
	wordByID   map[wordID]*wordValues
	// settled holds the keys that are taken to own no bits except those of their fields.
	settled map[string]bool
	// readFromCode holds the settled keys whose place was read from the firmware's code.
	readFromCode map[string]bool
}

func newLearner(references []*Reference) *learner {
	first := references[0]
	m := newMap()
	m.name = "learnt from firmware " + first.version.String()
	m.chip = first.chip
	m.build = first.build
	m.references = referenceNames(references)

	l := &learner{
		references:   references,
		m:            m,
		columns:      columnsOf(references),
		words:        wordsOf(references),
		wordByID:     map[wordID]*wordValues{},
		settled:      map[string]bool{},
		readFromCode: map[string]bool{},
	}
	for _, word := range l.words {
		l.wordByID[word.word()] = word
	}
	return l
}

// referenceNames names each reference by its PSID. A repeated one becomes "PSID(2)".
func referenceNames(references []*Reference) []string {
	var names []string
	timesSeen := map[string]int{}
	for _, reference := range references {
		name := reference.psid
		timesSeen[name]++
		if timesSeen[name] > 1 {
			name = fmt.Sprintf("%s(%d)", name, timesSeen[name])
		}
		names = append(names, name)
	}
	return names
}

// columnsOf returns a column for each key that some reference states, sorted by key.
func columnsOf(references []*Reference) []*column {
	values := map[string][]textValue{}
	sections := map[string]string{}
	for index, reference := range references {
		// Going backward lets the first line win if a text repeats a key.
		for _, setting := range slices.Backward(reference.text.Settings()) {
			if values[setting.Key] == nil {
				values[setting.Key] = make([]textValue, len(references))
				sections[setting.Key] = setting.Section
			}
			values[setting.Key][index] = textValue{setting.Value, true}
		}
	}
	var columns []*column
	for _, key := range slices.Sorted(maps.Keys(values)) {
		// A board's names differ in every reference, so they would seem to explain any bit.
		if inicfg.Describe("", key).Type != inicfg.Text {
			columns = append(columns, newColumn(sections[key], key, values[key]))
		}
	}
	return columns
}

// wordValues is one compiled word, with the value that it has in each reference.
type wordValues struct {
	Place  // the whole word
	values []uint32
	taken  uint32 // the bits that already belong to a field
}

// wordsOf returns all compiled words. The references are of one build, so their tables
// have the same words in the same order.
func wordsOf(references []*Reference) []*wordValues {
	var words []*wordValues
	for t, table := range references[0].tables {
		for w, word := range table {
			values := make([]uint32, len(references))
			for index, reference := range references {
				values[index] = reference.tables[t][w].Value
			}
			place := Place{Table: t + 1, Address: word.Address, Mask: word.Mask, Width: wordBits}
			words = append(words, &wordValues{Place: place, values: values})
		}
	}
	return words
}

// at returns the place of some of the word's bits.
func (w *wordValues) at(bit, width int) Place {
	place := w.Place
	place.Bit = bit
	place.Width = width
	return place
}

// isTaken reports whether any bit of a place in this word already belongs to a field.
func (w *wordValues) isTaken(place Place) bool { return w.taken&place.Bits() != 0 }

// place adds a field to the map.
func (l *learner) place(field Field) {
	l.m.fields = append(l.m.fields, field)
	l.wordByID[field.word()].taken |= field.Bits()
}

// recordDefaults notes what a field holds where its key is left out. That is the key's
// default only if it is the same in all those references, and in all the key's fields.
func (l *learner) recordDefaults() {
	inconsistent := map[string]bool{}
	for _, field := range l.m.fields {
		word := l.wordByID[field.word()]
		for index, reference := range l.references {
			if textValueOf(reference.text, field.Key).stated {
				continue
			}
			held := field.valueIn(word.values[index])
			if earlier, seen := l.m.defaults[field.Key]; seen && earlier != held {
				inconsistent[field.Key] = true
			}
			l.m.defaults[field.Key] = held
		}
	}
	for key := range inconsistent {
		delete(l.m.defaults, key)
	}
}
