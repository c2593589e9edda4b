package fieldmap

import (
	"math/bits"
	"slices"
)

// wordSet is a set of indexes into the list of all compiled words, with one bit for each.
// For example, index 70 is bit 6 of the second chunk.
type wordSet []uint64

const chunkBits = 64

func newWordSet(wordCount int) wordSet {
	chunks := (wordCount + chunkBits - 1) / chunkBits
	return make(wordSet, chunks)
}

func (s wordSet) add(index int) {
	s[index/chunkBits] |= 1 << (index % chunkBits)
}

func (s wordSet) count() int {
	count := 0
	for _, chunk := range s {
		count += bits.OnesCount64(chunk)
	}
	return count
}

// first returns the lowest index in a set that is not empty.
func (s wordSet) first() int {
	i := slices.IndexFunc(s, func(chunk uint64) bool { return chunk != 0 })
	return i*chunkBits + bits.TrailingZeros64(s[i])
}

func (s wordSet) overlaps(other wordSet) bool {
	for i := range s {
		if s[i]&other[i] != 0 {
			return true
		}
	}
	return false
}

func (s wordSet) intersection(other wordSet) wordSet {
	common := make(wordSet, len(s))
	for i := range s {
		common[i] = s[i] & other[i]
	}
	return common
}
