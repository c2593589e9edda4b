package fieldmap

import (
	"math"
	"math/bits"
	"slices"
)

// This file finds a key's place by searching the compiled words for its value.
//
// If the text says gpio_mode0 = 0x0580401e and exactly one word holds 0x0580401e, that
// word is the key's place. This works only for a distinctive value: one that is too long
// and too irregular to be there by chance. A value such as 1 or 0xff is found everywhere.
// family.go handles some of the keys with small values.

// distinctiveEvidence is the evidence, in bits, that makes a key's values distinctive.
// A real image has about 2^14 places at which a long value could start.
const distinctiveEvidence = 26

// numericKey is a key whose values are all numbers that fit a word.
type numericKey struct {
	*column
	statedIn []int    // the references that state the key
	numbers  []uint32 // by reference; 0 where the key is left out
	distinct []uint32 // each different value once
	usedBits uint32   // every bit that is set in some value
}

// asNumeric reads a column's values as numbers, if they all are.
func asNumeric(c *column) (*numericKey, bool) {
	k := &numericKey{column: c, numbers: make([]uint32, len(c.values))}
	for reference, text := range c.values {
		if !text.stated {
			continue
		}
		parsed, ok := text.value.Number()
		if !ok || parsed > math.MaxUint32 {
			return nil, false
		}
		number := uint32(parsed)
		k.statedIn = append(k.statedIn, reference)
		k.numbers[reference] = number
		k.usedBits |= number
		if c.firstAlike[reference] == reference {
			k.distinct = append(k.distinct, number)
		}
	}
	return k, true
}

// width returns how many bits the largest value needs.
func (k *numericKey) width() int { return bits.Len32(k.usedBits) }

// evidence estimates how many bits of a match would not agree by chance. The longest
// irregular value counts in full, and each further value adds the bits that vary.
func (k *numericKey) evidence() int {
	var varyingBits uint32
	longestIrregular := 0
	for _, number := range k.distinct {
		varyingBits |= number ^ k.distinct[0]
		if isIrregular(number) {
			longestIrregular = max(longestIrregular, bits.Len32(number))
		}
	}
	furtherValues := len(k.distinct) - 1
	return longestIrregular + furtherValues*bits.OnesCount32(varyingBits)
}

// isIrregular reports whether a number mixes ones and zeros. The tables are full of
// zeros and of runs of ones, so finding such a value proves nothing.
func isIrregular(number uint32) bool {
	ones := bits.OnesCount32(number)
	zeros := bits.Len32(number) - ones
	return ones >= 2 && zeros >= 2
}

// isAt reports whether some bits of a word hold the key's value in each reference that
// states the key, and one and the same default in all the others.
func (k *numericKey) isAt(word *wordValues, bit, width int) bool {
	return k.isEncodedAt(word, bit, width, 0)
}

// isInvertedAt is isAt for a field that holds the value with every bit inverted.
func (k *numericKey) isInvertedAt(word *wordValues, bit, width int) bool {
	return k.isEncodedAt(word, bit, width, math.MaxUint32)
}

func (k *numericKey) isEncodedAt(word *wordValues, bit, width int, invertedBits uint32) bool {
	valueMask := lowBits(width)
	for _, reference := range k.statedIn {
		shifted := word.values[reference] >> bit
		decoded := (shifted ^ invertedBits) & valueMask
		if decoded != k.numbers[reference] {
			return false
		}
	}
	fieldBits := valueMask << bit
	insideMask := word.Mask&fieldBits == fieldBits
	return insideMask && k.explains(word.values, fieldBits) == fieldBits
}

// candidate is a place that a key's values suggest.
type candidate struct {
	key *numericKey
	Place
	// distinctive says that the value was searched for everywhere, so that any other
	// copy of it would have been found too.
	distinctive bool
}

// placeByValue places each key whose candidates could not belong to another key.
func (l *learner) placeByValue() {
	var keys []*numericKey
	for _, c := range l.columns {
		if k, ok := asNumeric(c); ok {
			keys = append(keys, k)
		}
	}
	candidates := l.findCandidates(keys)
	ambiguous := l.ambiguousKeys(candidates, keys)
	for _, c := range candidates {
		name := c.key.key
		if ambiguous[name] {
			continue
		}
		l.place(Field{Key: name, Place: c.Place, Evidence: ByValue})
		// A default may be wider than the stated values, and reach past the field.
		coversAllValues := c.Width == wordBits || len(c.key.statedIn) == len(l.references)
		if c.distinctive && coversAllValues {
			l.settled[name] = true
		}
	}
}

// findCandidates searches for distinctive values, and then for the families of the
// keys that are still without a place.
func (l *learner) findCandidates(keys []*numericKey) []candidate {
	var candidates []candidate
	found := map[*numericKey]bool{}
	for _, k := range keys {
		places := l.distinctiveCandidates(k)
		candidates = append(candidates, places...)
		found[k] = len(places) > 0
	}
	for _, c := range familyCandidates(keys, l.words) {
		if !found[c.key] && !l.settled[c.key.key] {
			candidates = append(candidates, c)
		}
	}
	return candidates
}

// distinctiveCandidates returns every place that holds a key's distinctive values. It
// returns none unless all of those places are certain to be the key's.
func (l *learner) distinctiveCandidates(k *numericKey) []candidate {
	if k.evidence() < distinctiveEvidence {
		return nil
	}
	var candidates []candidate
	width := k.width()
	matches := 0
	for _, word := range l.words {
		for bit := 0; bit+width <= wordBits; bit++ {
			if k.isInvertedAt(word, bit, width) {
				return nil // Only learning by variation can follow an inverted copy.
			}
			if !k.isAt(word, bit, width) {
				continue
			}
			matches++
			place := word.at(bit, width)
			if width >= distinctiveEvidence && k.isAt(word, 0, wordBits) {
				place = word.Place // A long value with only zeros around it fills the word.
			}
			alreadyPlaced := l.settled[k.key] && word.isTaken(place)
			if !alreadyPlaced {
				candidates = append(candidates, candidate{key: k, Place: place, distinctive: true})
			}
		}
	}
	if matches > 1 && len(k.distinct) == 1 {
		return nil // The value never changes, so one of the matches may be a constant.
	}
	return candidates
}

// ambiguousKeys returns the keys with a candidate that is, or could be, another key's place.
func (l *learner) ambiguousKeys(candidates []candidate, keys []*numericKey) map[string]bool {
	ambiguous := map[string]bool{}
	earlierInWord := map[wordID][]candidate{}
	for _, c := range candidates {
		word := l.wordByID[c.word()]
		fitsToo := func(other *numericKey) bool {
			return other != c.key && other.usedBits != 0 && other.isAt(word, c.Bit, c.Width)
		}
		if word.isTaken(c.Place) || (c.distinctive && slices.ContainsFunc(keys, fitsToo)) {
			ambiguous[c.key.key] = true
		}
		for _, earlier := range earlierInWord[c.word()] {
			if earlier.overlaps(c.Place) {
				ambiguous[c.key.key] = true
				ambiguous[earlier.key.key] = true
			}
		}
		earlierInWord[c.word()] = append(earlierInWord[c.word()], c)
	}
	return ambiguous
}
