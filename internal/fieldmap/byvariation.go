package fieldmap

import (
	"maps"
	"math/bits"
	"slices"
	"strings"

	"fwkit/inicfg"
)

// This file finds, for each bit that differs among the references, the keys that could
// own it. A key could own a bit if references that agree on the key agree on the bit:
//
//	reference   do_sense   dpdp_en   the bit
//	A           true       true      1
//	B           false      false     0
//	C           true       false     1
//
// With A and B alone, both keys could own the bit, and they form a group. C rules out
// dpdp_en, because B and C agree on that key but not on the bit.

// bitOwners lists, for each bit of a word, the keys that could own it.
type bitOwners [wordBits][]string

// groupByVariation puts each varying bit that no field has into the group of its possible owners.
func (l *learner) groupByVariation() {
	columns := l.unsettledColumns()
	l.markKeysOutsideTables(columns)
	for _, c := range columns {
		l.m.columns[c.key] = c
	}

	groups := map[string]*group{} // by their keys
	for _, word := range l.words {
		varying := word.freeVaryingBits()
		if varying == 0 {
			continue
		}
		owners := possibleOwners(word, varying, columns)
		l.addLocatedOwners(owners, word, varying)
		for _, run := range word.splitIntoRuns(varying, owners) {
			keys := owners[run.Bit]
			id := strings.Join(keys, " ")
			if groups[id] == nil {
				groups[id] = &group{keys: keys}
			}
			groups[id].runs = append(groups[id].runs, run)
		}
	}

	l.m.groups = slices.SortedFunc(maps.Values(groups), compareGroups)
	for _, g := range l.m.groups {
		for _, key := range g.keys {
			c := l.m.columns[key]
			c.groups = append(c.groups, g)
		}
	}
}

// unsettledColumns returns the keys that vary and may own bits that are not known yet.
func (l *learner) unsettledColumns() []*column {
	var columns []*column
	for _, c := range l.columns {
		if c.varies() && !l.settled[c.key] {
			columns = append(columns, c)
		}
	}
	return columns
}

// markKeysOutsideTables marks the keys that may be the reason why the references differ in
// their header words or in the flash values of Image Info.
func (l *learner) markKeysOutsideTables(columns []*column) {
	first := l.references[0]
	headersDiffer := slices.ContainsFunc(l.references, func(r *Reference) bool { return r.header != first.header })
	flashDiffers := slices.ContainsFunc(l.references, func(r *Reference) bool { return r.flash != first.flash })
	for _, c := range columns {
		maySetHeader := headersDiffer && c.section == "PLL"
		maySetFlash := flashDiffers && inicfg.Describe(c.section, c.key).Category == inicfg.Flash
		c.outsideTables = maySetHeader || maySetFlash
	}
}

// freeVaryingBits returns the bits that differ among the references and belong to no field.
func (w *wordValues) freeVaryingBits() uint32 {
	var varying uint32
	for _, value := range w.values {
		varying |= value ^ w.values[0]
	}
	free := w.Mask &^ w.taken
	return varying & free
}

// possibleOwners returns which of the keys could own each of the given bits of a word.
func possibleOwners(word *wordValues, given uint32, columns []*column) *bitOwners {
	var owners bitOwners
	for _, c := range columns {
		explained := c.explains(word.values, given)
		// A switch has two values, so its default is one of them. A bit that is the same
		// for on and off therefore does not belong to it.
		if on, off, isSwitch := c.onAndOff(); isSwitch {
			explained &= word.values[on] ^ word.values[off]
		}
		for explained != 0 {
			bit := bits.TrailingZeros32(explained)
			owners[bit] = append(owners[bit], c.key)
			explained &^= 1 << bit
		}
	}
	return &owners
}

// addLocatedOwners gives the bits that no other key explains to the keys whose place was
// read from the code. The code cannot show what else the compiler derives from those keys.
func (l *learner) addLocatedOwners(owners *bitOwners, word *wordValues, varying uint32) {
	unexplained := varying
	for bit, keys := range owners {
		if keys != nil {
			unexplained &^= 1 << bit
		}
	}
	if unexplained == 0 {
		return
	}
	var located []*column
	for _, c := range l.columns {
		if l.readFromCode[c.key] && c.varies() {
			located = append(located, c)
		}
	}
	for bit, keys := range possibleOwners(word, unexplained, located) {
		if keys != nil {
			owners[bit] = keys
		}
	}
	for _, c := range located {
		if owners.include(c.key) {
			l.m.columns[c.key] = c
		}
	}
}

func (o *bitOwners) include(key string) bool {
	return slices.ContainsFunc(o[:], func(keys []string) bool { return slices.Contains(keys, key) })
}

// splitIntoRuns cuts the given bits into runs of neighbours that have the same possible owners.
func (w *wordValues) splitIntoRuns(given uint32, owners *bitOwners) []bitRun {
	var runs []bitRun
	isGiven := func(bit int) bool { return given&(1<<bit) != 0 }
	for given != 0 {
		start := bits.TrailingZeros32(given)
		end := start + 1
		for end < wordBits && isGiven(end) && slices.Equal(owners[end], owners[start]) {
			end++
		}
		run := w.runAt(w.at(start, end-start))
		runs = append(runs, run)
		given &^= run.Bits()
	}
	return runs
}

func (w *wordValues) runAt(place Place) bitRun {
	values := make([]uint32, len(w.values))
	for reference, whole := range w.values {
		values[reference] = place.valueIn(whole)
	}
	return bitRun{Place: place, values: values}
}
