package fieldmap

import (
	"slices"
)

// This file fits a learnt map to the rows that were read from the code. A map of format 1
// was learnt without those rows, so its groups still hold their keys and their bits. Where
// its references speak against a row, the row is dropped. Where they do not, the row
// takes its key and its bits out of the groups, as it would when learning today.

// overruleByValue drops a row whose key the references have shown at other places only.
func (b *binder) overruleByValue(learnt *Map) {
	for _, field := range learnt.fields {
		if field.Evidence != ByValue {
			continue
		}
		for _, f := range b.fits {
			elsewhere := func(row Field) bool {
				overlapsRow := func(own Field) bool { return own.overlaps(row.Place) }
				return row.Evidence.readFromCode() && !slices.ContainsFunc(learnt.byKey[field.Key], overlapsRow)
			}
			if slices.ContainsFunc(f.byKey[field.Key], elsewhere) {
				b.droppedKeys[field.Key] = whyOverruled
			}
		}
	}
}

// overruleByVariation drops a row whose bits do not follow its key among the references.
func (b *binder) overruleByVariation(learnt *Map) {
	runs := map[wordID][]bitRun{}
	for _, g := range learnt.groups {
		for _, run := range g.runs {
			runs[run.word()] = append(runs[run.word()], run)
		}
	}
	for key, c := range learnt.columns {
		if learnt.byKey[key] != nil {
			continue
		}
		for _, f := range b.fits {
			for _, row := range f.byKey[key] {
				if row.Evidence.readFromCode() && !f.rowFollows(row, c, runs[row.word()]) {
					b.droppedKeys[key] = whyOverruled
				}
			}
		}
	}
}

// rowFollows reports whether a row can hold its key's value in every reference. runs are the
// bits of its word that vary among them; all other bits are the same in each.
func (m *Map) rowFollows(row Field, c *column, runs []bitRun) bool {
	var constantParts []uint32
	for reference, text := range c.values {
		value, known := m.compiledValue(row.Key, text)
		if !known {
			continue
		}
		expected := (value << row.Bit) & row.Bits()
		var varying, held uint32
		for _, run := range runs {
			varying |= run.Bits() & row.Bits()
			held |= (run.values[reference] << run.Bit) & row.Bits()
		}
		if held != expected&varying {
			return false
		}
		constantParts = append(constantParts, expected&^varying)
	}
	return len(slices.Compact(constantParts)) <= 1
}

// compiledValue returns what the map expects a key's field to hold for a text.
func (m *Map) compiledValue(key string, text textValue) (value uint32, known bool) {
	if !text.stated {
		value, known = m.defaults[key]
		return value, known
	}
	number, isNumber := m.remarks[key].Number(text.value)
	return uint32(number), isNumber
}

// narrowGroups takes the usable rows out of the view's groups. The map itself stays as it is.
func (b *binder) narrowGroups() {
	if len(b.groups) == 0 {
		return
	}
	hasRow, rowBits := map[string]bool{}, map[wordID]uint32{}
	for field := range b.Fields() {
		if field.Evidence.readFromCode() {
			hasRow[field.Key] = true
			rowBits[field.word()] |= field.Bits()
		}
	}
	var groups []*group
	groupsByKey := map[string][]*group{}
	for _, g := range b.groups {
		narrowed := g.without(hasRow, rowBits)
		if len(narrowed.runs) == 0 {
			continue
		}
		groups = append(groups, narrowed)
		for _, key := range narrowed.keys {
			groupsByKey[key] = append(groupsByKey[key], narrowed)
		}
	}
	columns := make(map[string]*column, len(b.columns))
	for key, c := range b.columns {
		if hasRow[key] && groupsByKey[key] == nil {
			continue
		}
		narrowed := *c
		narrowed.groups = groupsByKey[key]
		columns[key] = &narrowed
	}
	b.groups = groups
	b.columns = columns
}

// without returns a group without the rows' bits. The rows' keys stay only where no other
// key could own the bits that are left: the compiler may derive more from them.
func (g *group) without(hasRow map[string]bool, rowBits map[wordID]uint32) *group {
	narrowed := &group{keys: slices.DeleteFunc(slices.Clone(g.keys), func(key string) bool { return hasRow[key] })}
	if len(narrowed.keys) == 0 {
		narrowed.keys = g.keys
	}
	for _, run := range g.runs {
		word := wordValues{Place: run.Place, values: make([]uint32, len(run.values))}
		for reference, value := range run.values {
			word.values[reference] = value << run.Bit
		}
		left := run.Bits() &^ rowBits[run.word()]
		narrowed.runs = append(narrowed.runs, word.splitIntoRuns(left, &bitOwners{})...)
	}
	return narrowed
}
