package fieldmap

import (
	"maps"
	"slices"
	"strings"
)

// This file places keys whose values are too small to be found one by one.
//
// Many keys form a family, like an array of structs. In force_tx7_ob_bias, "force_tx7" is
// the element and "_ob_bias" is the member. All elements have the same layout:
//
//	element     _ob_bias   _preemp   a word in the tables
//	force_tx0   0xa        0x5       0x....5..a
//	force_tx1   0x7        0xc       0x....c..7
//
// The value 0xa alone is found in hundreds of words. But it is hardly chance if each
// element has a word with _ob_bias at bit 0 and _preemp at bit 12. This file gathers the
// families, and family_layout.go searches for such layouts.

const (
	// minMemberWidth leaves out members so narrow that they match almost any word.
	minMemberWidth = 3
	// minMemberEvidence is the evidence, in bits, that a member needs to be placed.
	minMemberEvidence = 16
	// maxMembers keeps the search short.
	maxMembers = 12
)

// family is the members that some elements have in common.
type family []*member

// member is one member of a family, such as _ob_bias, in all its elements.
type member struct {
	width int
	keys  []*numericKey // by element
	// matches[bit][element] holds the words that have the element's value at that bit.
	// matches[bit] is nil if some element has no such word.
	matches [][]wordSet
}

// element holds the keys of one element, by the member's name.
type element map[string]*numericKey

// familyCandidates returns the places that the layouts of all families suggest.
func familyCandidates(keys []*numericKey, words []*wordValues) []candidate {
	var candidates []candidate
	for _, f := range findFamilies(keys) {
		candidates = append(candidates, f.candidates(words)...)
	}
	return candidates
}

// candidates takes the best layout, and searches again with the members that it leaves
// out, because an element may fill several words.
func (f family) candidates(words []*wordValues) []candidate {
	for _, m := range f {
		m.findMatches(words)
	}
	var candidates []candidate
	remaining := f
	for len(remaining) >= 2 {
		layouts := searchLayouts(remaining, len(words))
		if len(layouts) == 0 {
			break
		}
		best := slices.MaxFunc(layouts, func(a, b layout) int { return a.score - b.score })
		candidates = append(candidates, best.candidates(remaining, layouts, words)...)
		remaining = best.leftOut(remaining)
	}
	return candidates
}

// findFamilies gathers the elements that have the same members. A family needs at least
// two elements and two members.
func findFamilies(keys []*numericKey) []family {
	elements := findElements(keys)
	widest := widestValues(elements)
	isNarrow := func(name string) bool { return widest[name] < minMemberWidth }

	byMemberNames := map[string]family{}
	for _, elementName := range slices.Sorted(maps.Keys(elements)) {
		e := elements[elementName]
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(e)), isNarrow)
		if len(names) < 2 || len(names) > maxMembers {
			continue
		}
		id := strings.Join(names, " ")
		byMemberNames[id] = byMemberNames[id].withElement(e, names)
	}

	var families []family
	for _, id := range slices.Sorted(maps.Keys(byMemberNames)) {
		// A member that is wide in another family may still be narrow in this one.
		f := slices.DeleteFunc(byMemberNames[id], func(m *member) bool { return m.width < minMemberWidth })
		if len(f) >= 2 && f.elementCount() >= 2 {
			families = append(families, f)
		}
	}
	return families
}

func findElements(keys []*numericKey) map[string]element {
	elements := map[string]element{}
	for _, k := range keys {
		elementName, memberName, ok := splitFamilyKey(k.key)
		if !ok {
			continue
		}
		if elements[elementName] == nil {
			elements[elementName] = element{}
		}
		elements[elementName][memberName] = k
	}
	return elements
}

// splitFamilyKey cuts a key at the first underscore after a digit.
func splitFamilyKey(key string) (elementName, memberName string, ok bool) {
	digit := strings.IndexAny(key, "0123456789")
	if digit < 0 {
		return "", "", false
	}
	underscore := strings.Index(key[digit:], "_")
	if underscore < 0 {
		return "", "", false
	}
	cut := digit + underscore
	return key[:cut], key[cut:], true
}

// widestValues returns, for each member's name, the width of its largest value in any element.
func widestValues(elements map[string]element) map[string]int {
	widest := map[string]int{}
	for _, e := range elements {
		for name, k := range e {
			widest[name] = max(widest[name], k.width())
		}
	}
	return widest
}

// withElement adds the named keys of an element to a family, which may still be empty.
func (f family) withElement(e element, names []string) family {
	for len(f) < len(names) {
		f = append(f, &member{})
	}
	for i, name := range names {
		f[i].keys = append(f[i].keys, e[name])
		f[i].width = max(f[i].width, e[name].width())
	}
	return f
}

func (f family) elementCount() int { return len(f[0].keys) }

func (m *member) findMatches(words []*wordValues) {
	lastBit := wordBits - m.width
	m.matches = make([][]wordSet, lastBit+1)
	for bit := range m.matches {
		m.matches[bit] = m.matchesAt(bit, words)
	}
}

// matchesAt returns, for each element, the words that hold its value at a bit. It returns
// nil if some element has none.
func (m *member) matchesAt(bit int, words []*wordValues) []wordSet {
	var byElement []wordSet
	for _, k := range m.keys {
		matching := newWordSet(len(words))
		for index, word := range words {
			if k.isAt(word, bit, m.width) {
				matching.add(index)
			}
		}
		if matching.count() == 0 {
			return nil
		}
		byElement = append(byElement, matching)
	}
	return byElement
}

// evidence counts the bits of each different value once. Zero matches too easily to count.
func (m *member) evidence() int {
	different := map[uint32]bool{}
	for _, k := range m.keys {
		for _, number := range k.distinct {
			different[number] = true
		}
	}
	delete(different, 0)
	return len(different) * m.width
}
