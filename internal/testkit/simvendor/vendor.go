// Package simvendor is a stand-in for the vendor's compiler, for tests of learning.
//
// A Vendor has a random map that the learner does not see. For example, it may put
// do_sense, inverted, at bit 3 of the fifth word. A test compiles some boards with it,
// learns a map from the images, and checks the learner's edits against the same compiler:
//
//	vendor := simvendor.New(seed, 0)
//	image := vendor.Spec(vendor.Board()).Image()
//
// The figures in docs/learning.md depend on the order in which random numbers are drawn.
package simvendor

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/spelling"
	"fwkit/internal/testkit/testimage"
)

// Vendor is a compiler with a hidden map.
type Vendor struct {
	random     *rand.Rand
	keys       map[string]*key
	twoKeyBits []twoKeyBit
	blank      fwimage.Table // the table before any key is written
	nextBit    int           // the first unused bit of blank's last word
	imagesMade int
}

// key is what the hidden map knows about one key.
type key struct {
	values    []inicfg.Value // all that a board may give it
	byDefault inicfg.Value
	places    []place // none for a key without effect
}

// place is where and how a key is compiled.
type place struct {
	word, bit, width int
	inverted         bool
	codes            map[inicfg.Value]uint32 // for an enum: the number that stands for each value
}

// twoKeyBit is a bit that depends on two switches, which breaks the learner's assumption.
type twoKeyBit struct {
	place
	first, second string
	isXOR         bool // otherwise it is their AND
}

// Keys lists all keys, sorted.
func (v *Vendor) Keys() []string { return slices.Sorted(maps.Keys(v.keys)) }

// Words returns the indexes of the words that a key lands in.
func (v *Vendor) Words(name string) []int {
	var words []int
	for _, p := range v.keys[name].places {
		words = append(words, p.word)
	}
	return words
}

// Tables compiles a board.
func (v *Vendor) Tables(board Board) []fwimage.Table {
	table := slices.Clone(v.blank)
	for name, k := range v.keys {
		value := v.valueOf(board, name)
		for _, p := range k.places {
			p.write(table, p.encode(name, value))
		}
	}
	for _, bit := range v.twoKeyBits {
		first := v.valueOf(board, bit.first).IsTrue()
		second := v.valueOf(board, bit.second).IsTrue()
		bit.write(table, bit.combine(first, second))
	}
	return []fwimage.Table{table}
}

func (v *Vendor) valueOf(board Board, name string) inicfg.Value {
	if value, stated := board[name]; stated {
		return value
	}
	return v.keys[name].byDefault
}

func (p place) encode(name string, value inicfg.Value) uint32 {
	if p.codes != nil {
		return p.codes[spelling.Normal(name, value)]
	}
	number, _ := value.Number()
	if p.inverted {
		return ^uint32(number)
	}
	return uint32(number)
}

func (p place) write(table fwimage.Table, value uint32) {
	largest := uint32((uint64(1) << p.width) - 1)
	ownBits := (value & largest) << p.bit
	otherBits := table[p.word].Value &^ (largest << p.bit)
	table[p.word].Value = ownBits | otherBits
}

func (b twoKeyBit) combine(first, second bool) uint32 {
	isSet := first && second
	if b.isXOR {
		isSet = first != second
	}
	if isSet {
		return 1
	}
	return 0
}

// Spec returns a board's image, with a PSID of its own.
func (v *Vendor) Spec(board Board) testimage.Spec {
	v.imagesMade++
	spec := testimage.Default()
	spec.PSID = fmt.Sprintf("SIM%010d", v.imagesMade)
	spec.Tables = v.Tables(board)
	spec.INI = board.text(spec.PSID)
	return spec
}
