package fieldmap_test

import (
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/testkit/simvendor"
)

// oracle works out which requests the references decide, so that the simulation can tell
// if the learner gives up too early. It is slow and simple: it looks at one bit at a time,
// and shares no code with the learner.
type oracle struct {
	boards []simvendor.Board
	bits   []oracleBit
}

// oracleBit is a bit that varies among the boards.
type oracleBit struct {
	isSet  []bool   // by board
	owners []string // the keys that could own it
}

func newOracle(vendor *simvendor.Vendor, boards []simvendor.Board) *oracle {
	o := &oracle{boards: boards}
	var pinWords []int // These are found by value, so variation plays no part in them.
	firstAlike := map[string][]int{}
	for _, key := range vendor.Keys() {
		if words := vendor.Words(key); simvendor.IsPinWord(key) && len(words) > 0 {
			pinWords = append(pinWords, words...)
			continue
		}
		for _, board := range boards {
			firstAlike[key] = append(firstAlike[key], o.firstBoardWith(key, board[key]))
		}
	}
	for _, isSet := range varyingBits(vendor, boards, pinWords) {
		bit := oracleBit{isSet: isSet}
		for key, alike := range firstAlike {
			if bit.follows(alike) && !o.isSameForOnAndOff(bit, key) {
				bit.owners = append(bit.owners, key)
			}
		}
		o.bits = append(o.bits, bit)
	}
	return o
}

// varyingBits returns, for each bit that varies outside the skipped words, its state in each board.
func varyingBits(vendor *simvendor.Vendor, boards []simvendor.Board, skippedWords []int) [][]bool {
	valuesByWord := map[int][]uint32{}
	for _, board := range boards {
		for index, word := range vendor.Tables(board)[0] {
			valuesByWord[index] = append(valuesByWord[index], word.Value)
		}
	}
	var varying [][]bool
	for index, values := range valuesByWord {
		if slices.Contains(skippedWords, index) {
			continue
		}
		for bit := range 32 {
			var isSet []bool
			for _, value := range values {
				isSet = append(isSet, value&(1<<bit) != 0)
			}
			if slices.Contains(isSet, true) && slices.Contains(isSet, false) {
				varying = append(varying, isSet)
			}
		}
	}
	return varying
}

// firstBoardWith returns the index of the first board that has a value, or -1.
func (o *oracle) firstBoardWith(key string, value inicfg.Value) int {
	return slices.IndexFunc(o.boards, func(board simvendor.Board) bool { return inicfg.Equal(key, board[key], value) })
}

// follows reports whether boards with the same value of a key agree on the bit.
func (b oracleBit) follows(firstAlike []int) bool {
	for board, alike := range firstAlike {
		if b.isSet[board] != b.isSet[alike] {
			return false
		}
	}
	return true
}

// isSameForOnAndOff rules out a switch as the owner: its default must be on or off too.
func (o *oracle) isSameForOnAndOff(bit oracleBit, key string) bool {
	if inicfg.Describe("", key).Type != inicfg.Boolean {
		return false
	}
	on := o.firstBoardWith(key, "true")
	off := o.firstBoardWith(key, "false")
	return on >= 0 && off >= 0 && bit.isSet[on] == bit.isSet[off]
}

// decides reports whether the references show how to change one key: it could own some
// bits, and for each of them all possible owners predict the same state in the new board.
func (o *oracle) decides(from, to simvendor.Board, key string) bool {
	withNewValue := o.firstBoardWith(key, to[key])
	if o.firstBoardWith(key, from[key]) < 0 || withNewValue < 0 {
		return false
	}
	hasBits := false
	for _, bit := range o.bits {
		if !slices.Contains(bit.owners, key) {
			continue
		}
		hasBits = true
		for _, owner := range bit.owners {
			example := o.firstBoardWith(owner, to[owner])
			if example < 0 || bit.isSet[example] != bit.isSet[withNewValue] {
				return false
			}
		}
	}
	return hasBits
}
