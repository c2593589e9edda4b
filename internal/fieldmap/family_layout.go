package fieldmap

import (
	"math/bits"
	"slices"
)

// This file searches for the layout of a family (see family.go): a start bit for each
// member, such that every element has a word with all its values at those bits.
//
// Some layout may fit by chance, so each gets a score: the bits that match, less the bits
// that the search was free to choose. Six elements with two 8-bit members match 96 bits.
// Choosing six of 1,000 words costs 60 bits, and two start bits cost 10. The score is 26.

const (
	// minLayoutScore is the lowest score that is not taken for chance.
	minLayoutScore = 12
	// A layout whose score is within rivalMargin of the best one could be right too.
	rivalMargin = 8
	// maxSearchSteps ends a search that has too many possibilities to prove anything.
	maxSearchSteps = 200_000
	// startBitCost is the freedom, in bits, of choosing one of 32 start bits.
	startBitCost = 5
	// notInWord is the start bit of a member that a layout leaves out.
	notInWord = -1
)

// layout is one way to pack some members of a family into a word.
type layout struct {
	startBits []int     // by member
	words     []wordSet // by element: the words that fit
	score     int
}

// layoutSearch tries every start bit for each member in turn.
type layoutSearch struct {
	members   family
	wordCount int
	startBits []int // the choices so far
	steps     int
	found     []layout
}

// searchLayouts returns every layout that is not chance, or none if the search is too long.
func searchLayouts(members family, wordCount int) []layout {
	s := layoutSearch{members: members, wordCount: wordCount, startBits: make([]int, len(members))}
	s.tryMember(0, 0, nil)
	if s.steps > maxSearchSteps {
		return nil
	}
	return s.found
}

// tryMember goes on from the member with the given index. The earlier members fill
// usedBits, and fitting has each element's words that fit them, or is nil if none is placed.
func (s *layoutSearch) tryMember(index int, usedBits uint32, fitting []wordSet) {
	s.steps++
	if s.steps > maxSearchSteps {
		return
	}
	if index == len(s.members) {
		if score := s.score(); score >= minLayoutScore {
			s.found = append(s.found, layout{startBits: slices.Clone(s.startBits), words: fitting, score: score})
		}
		return
	}
	m := s.members[index]
	for bit, matching := range m.matches {
		memberBits := lowBits(m.width) << bit
		if matching == nil || usedBits&memberBits != 0 {
			continue
		}
		if stillFitting := commonWords(fitting, matching); stillFitting != nil {
			s.startBits[index] = bit
			s.tryMember(index+1, usedBits|memberBits, stillFitting)
		}
	}
	s.startBits[index] = notInWord
	s.tryMember(index+1, usedBits, fitting)
}

// commonWords returns, for each element, the words that are in both lists. It returns nil
// if some element is left with none.
func commonWords(fitting, matching []wordSet) []wordSet {
	if fitting == nil {
		return matching
	}
	// Most tries fail, so check before allocating.
	for e := range fitting {
		if !fitting[e].overlaps(matching[e]) {
			return nil
		}
	}
	common := make([]wordSet, len(fitting))
	for e := range fitting {
		common[e] = fitting[e].intersection(matching[e])
	}
	return common
}

// score rates the current choices. Elements with the same values count once.
func (s *layoutSearch) score() int {
	var placed family
	for i, m := range s.members {
		if s.startBits[i] != notInWord {
			placed = append(placed, m)
		}
	}
	if len(placed) < 2 {
		return 0
	}
	matchedByValues := map[uint64]int{}
	for e := range placed.elementCount() {
		packedValues, matchedBits := placed.summarize(e)
		matchedByValues[packedValues] = matchedBits
	}
	if len(matchedByValues) < 2 {
		return 0
	}
	wordCost := bits.Len(uint(s.wordCount))
	score := 0
	for _, matchedBits := range matchedByValues {
		score += matchedBits - wordCost
	}
	return score - len(placed)*startBitCost
}

// summarize packs an element's values into one number, and counts the bits of those
// that are not always zero.
func (f family) summarize(element int) (packedValues uint64, matchedBits int) {
	for _, m := range f {
		k := m.keys[element]
		packedValues <<= m.width
		packedValues |= uint64(k.distinct[0])
		if k.usedBits != 0 {
			matchedBits += m.width
		}
	}
	return packedValues, matchedBits
}

// candidates returns the places that the best of all layouts is sure of. The member must
// have enough evidence of its own, the element must fit one word only, and no rival
// layout may put the key elsewhere.
func (l layout) candidates(members family, all []layout, words []*wordValues) []candidate {
	var candidates []candidate
	for i, m := range members {
		if l.startBits[i] == notInWord || m.evidence() < minMemberEvidence {
			continue
		}
		for e, k := range m.keys {
			if l.words[e].count() != 1 || l.hasRival(all, i, e) {
				continue
			}
			word := words[l.words[e].first()]
			candidates = append(candidates, candidate{key: k, Place: word.at(l.startBits[i], m.width)})
		}
	}
	return candidates
}

// hasRival reports whether a layout that is nearly as good has another place for one key.
func (l layout) hasRival(all []layout, member, element int) bool {
	for _, other := range all {
		nearlyAsGood := other.score > l.score-rivalMargin
		if !nearlyAsGood || other.startBits[member] == notInWord {
			continue
		}
		sameBit := other.startBits[member] == l.startBits[member]
		sameWords := slices.Equal(other.words[element], l.words[element])
		if !sameBit || !sameWords {
			return true
		}
	}
	return false
}

// leftOut returns the members that the layout does not place.
func (l layout) leftOut(members family) family {
	var rest family
	for i, m := range members {
		if l.startBits[i] == notInWord {
			rest = append(rest, m)
		}
	}
	return rest
}
