package fieldmap

import (
	"math/bits"
	"slices"
)

// tellingEvidence is how many bits of a match must be beyond chance. A real
// image has about 2^14 places at which a long value could start.
const tellingEvidence = 26

// numbers is a key whose values are all numbers that fit a word.
type numbers struct {
	*column
	stated   []int // the references that state it
	values   []uint32
	distinct []uint32
	all      uint32 // every bit that some value has
}

func numbersOf(c *column) (*numbers, bool) {
	n := &numbers{column: c, values: make([]uint32, len(c.cells))}
	for r, value := range c.cells {
		if !value.stated {
			continue
		}
		number, ok := value.value.Number()
		if !ok || number>>32 != 0 {
			return nil, false
		}
		n.stated, n.values[r], n.all = append(n.stated, r), uint32(number), n.all|uint32(number)
		if c.like[r] == r {
			n.distinct = append(n.distinct, uint32(number))
		}
	}
	return n, true
}

func (n *numbers) width() int { return bits.Len32(n.all) }

// evidence estimates the bits of a match that chance would not give. Tables are
// full of zeros and runs of ones, so such values count for nothing.
func (n *numbers) evidence() int {
	var varying uint32
	irregular := 0
	for _, value := range n.distinct {
		varying |= value ^ n.distinct[0]
		if ones := bits.OnesCount32(value); ones >= 2 && bits.Len32(value)-ones >= 2 {
			irregular = max(irregular, bits.Len32(value))
		}
	}
	return irregular + bits.OnesCount32(varying)*(len(n.distinct)-1)
}

// standsAt reports whether the key's values, XORed with flip, stand at a place,
// and one default stands there wherever the key is left out.
func (n *numbers) standsAt(word *series, bit, width int, flip uint32) bool {
	field := uint32(uint64(1)<<width - 1)
	for _, r := range n.stated {
		if (word.values[r]>>bit^flip)&field != n.values[r] {
			return false
		}
	}
	return word.Mask>>bit&field == field && n.explains(word.values, field<<bit) == field<<bit
}

// claim is a place that a key's values suggest.
type claim struct {
	key *numbers
	Place
	// sole says that any other copy of the value would have been found too.
	sole bool
}

// placeByValue places the keys whose claims nothing disputes.
func (l *learner) placeByValue() {
	var keys []*numbers
	var claims []claim
	claimed := map[string]bool{}
	for _, c := range l.columns {
		if n, ok := numbersOf(c); ok {
			keys = append(keys, n)
			for _, found := range l.tellingClaims(n) {
				claims, claimed[c.key] = append(claims, found), true
			}
		}
	}
	for _, found := range familyClaims(keys, l.words) {
		if !claimed[found.key.key] && !l.settled[found.key.key] {
			claims = append(claims, found)
		}
	}
	disputed := l.disputes(claims, keys)
	for _, c := range claims {
		if !disputed[c.key.key] {
			l.place(Field{c.key.key, c.Place, ByValue})
			// A default may be wider than the stated values, and reach past the field.
			whole := c.Width == 32 || len(c.key.stated) == len(l.references)
			l.settled[c.key.key] = l.settled[c.key.key] || (c.sole && whole)
		}
	}
}

// tellingClaims returns every place that holds a telling value, or none if the
// places are not all certain to be the key's.
func (l *learner) tellingClaims(n *numbers) []claim {
	if n.evidence() < tellingEvidence {
		return nil
	}
	var claims []claim
	width, matches := n.width(), 0
	for _, word := range l.words {
		for bit := 0; bit+width <= 32; bit++ {
			if n.standsAt(word, bit, width, ^uint32(0)) {
				return nil // an inverted copy, which only variation can follow
			}
			if !n.standsAt(word, bit, width, 0) {
				continue
			}
			matches++
			place := word.at(bit, width)
			if width >= tellingEvidence && n.standsAt(word, 0, 32, 0) {
				place = word.Place
			}
			if !l.settled[n.key] || word.taken&place.Bits() == 0 {
				claims = append(claims, claim{n, place, true})
			}
		}
	}
	if matches > 1 && len(n.distinct) == 1 {
		return nil // one of them may be a constant
	}
	return claims
}

// disputes returns the keys that claim a place which is, or could be, another's.
func (l *learner) disputes(claims []claim, keys []*numbers) map[string]bool {
	disputed := map[string]bool{}
	byWord := map[wordID][]claim{}
	for _, c := range claims {
		word := l.byID[c.word()]
		rival := func(other *numbers) bool {
			return other != c.key && other.all != 0 && other.standsAt(word, c.Bit, c.Width, 0)
		}
		if word.taken&c.Bits() != 0 || (c.sole && slices.ContainsFunc(keys, rival)) {
			disputed[c.key.key] = true
		}
		for _, other := range byWord[c.word()] {
			if other.Bits()&c.Bits() != 0 {
				disputed[c.key.key], disputed[other.key.key] = true, true
			}
		}
		byWord[c.word()] = append(byWord[c.word()], c)
	}
	return disputed
}
