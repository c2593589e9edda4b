package simvendor

import (
	"fmt"
	"maps"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/spelling"
)

// This file draws a vendor's hidden map. It takes the keys of the real boards in order,
// and packs them into words with small gaps: a switch gets one bit, gpio_mode0 a whole
// word, and each SerDes element, such as force_tx7, two words with a layout that all share.

const (
	wordBits     = 32
	firstAddress = 0x40000
)

// New draws a map with defaults, inverted bits, enums, keys in two places and keys without
// effect. It also has the given number of bits that depend on two keys.
func New(seed uint64, twoKeyBits int) *Vendor {
	v := &Vendor{random: rand.New(rand.NewPCG(seed, 0)), keys: realKeys()}
	v.newWord()
	serdesLayout := v.drawSerdesLayout()
	elementWords := map[string]int{} // the first word of each SerDes element
	var switches []string
	for _, name := range v.Keys() {
		v.drawValues(name)
		element, member := splitElement(name)
		if inElement, isSerdes := serdesLayout[member]; isSerdes {
			if _, hasWords := elementWords[element]; !hasWords {
				elementWords[element] = v.newElement()
			}
			inElement.word += elementWords[element]
			v.keys[name].places = []place{inElement}
			continue
		}
		v.drawPlaces(name)
		if inicfg.Describe("", name).Type == inicfg.Boolean {
			switches = append(switches, name)
		}
	}
	for range twoKeyBits {
		v.drawTwoKeyBit(switches)
	}
	return v
}

func pick[T any](v *Vendor, choices []T) T { return choices[v.random.IntN(len(choices))] }

func (v *Vendor) chance(percent int) bool { return v.random.IntN(100) < percent }

// realKeys returns the keys of the real boards, with the values that they have there.
func realKeys() map[string]*key {
	keys := map[string]*key{}
	for _, board := range realBoards() {
		for _, name := range slices.Sorted(maps.Keys(board)) {
			if keys[name] == nil {
				keys[name] = &key{}
			}
			keys[name].addValue(name, board[name])
		}
	}
	return keys
}

func (k *key) addValue(name string, value inicfg.Value) {
	isSame := func(other inicfg.Value) bool { return inicfg.Equal(name, value, other) }
	if !slices.ContainsFunc(k.values, isSame) {
		k.values = append(k.values, value)
	}
}

// drawValues gives a key up to two more values, and a default.
func (v *Vendor) drawValues(name string) {
	k := v.keys[name]
	for range 2 {
		k.addValue(name, v.freshValue(name))
	}
	k.byDefault = pick(v, k.values)
}

// IsPinWord reports whether a key holds a whole word of pins. Its values are long enough
// to be found by searching.
func IsPinWord(name string) bool { return inicfg.Describe("", name).Bits == wordBits }

// freshValue draws a value that fits a key.
func (v *Vendor) freshValue(name string) inicfg.Value {
	keyType := inicfg.Describe("", name).Type
	switch {
	case keyType == inicfg.Boolean && slices.Contains(v.keys[name].values, "true"):
		return "false"
	case keyType == inicfg.Boolean:
		return "true"
	case keyType == inicfg.Word:
		return pick(v, []inicfg.Value{"ALPHA", "BETA"})
	case IsPinWord(name):
		const highPin = 1 << 27 // It keeps the value long.
		return inicfg.Value(fmt.Sprintf("0x%08x", v.random.Uint32()|highPin))
	}
	unusedBits := wordBits - v.widthOf(name)
	return inicfg.Value(fmt.Sprint(v.random.Uint32() >> unusedBits))
}

// widthOf returns a key's documented width, or else the width that its values need.
func (v *Vendor) widthOf(name string) int {
	info := inicfg.Describe("", name)
	if info.Type == inicfg.Boolean {
		return 1
	}
	if info.Bits > 0 {
		return info.Bits
	}
	width := 2
	for _, value := range v.keys[name].values {
		number, _ := value.Number()
		width = max(width, bits.Len64(number))
	}
	return width
}

// splitElement cuts force_tx7_ob_bias into force_tx7 and ob_bias.
func splitElement(name string) (element, member string) {
	digit := strings.IndexAny(name, "0123456789")
	if digit < 0 {
		return name, ""
	}
	index, member, _ := strings.Cut(name[digit:], "_")
	return name[:digit] + index, member
}

// drawSerdesLayout shuffles the members within the words that they share in real images.
// It returns each member's place, with the word counted from the element's first.
func (v *Vendor) drawSerdesLayout() map[string]place {
	realWords := []struct {
		element, members string
		offset           int
	}{
		{
			element: "force_tx0_",
			members: "ob_preemp_pre pre_polarity ob_preemp_post post_polarity ob_preemp_main main_polarity preemp ob_bias",
		},
		{element: "force_rx0_", members: "slicer_ind_en slicer1_enable slicer2_enable ffe_tap0 ffe_tap1"},
		{element: "force_rx0_", members: "ffe_tap2 ffe_tap3 ffe_tap4", offset: 1},
	}
	layout := map[string]place{}
	for _, word := range realWords {
		members := strings.Fields(word.members)
		bit := 0
		for _, i := range v.random.Perm(len(members)) {
			width := inicfg.Describe("", word.element+members[i]).Bits
			layout[members[i]] = place{word: word.offset, bit: bit, width: width}
			bit += width
		}
	}
	return layout
}

// drawPlaces gives most keys one place, a few keys none, and a few keys two.
func (v *Vendor) drawPlaces(name string) {
	k := v.keys[name]
	count := pick(v, []int{0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2})
	for range count {
		k.places = append(k.places, v.drawPlace(name))
	}
}

// drawPlace makes an enum of every key with named values, and of some small numbers.
func (v *Vendor) drawPlace(name string) place {
	width := v.widthOf(name)
	isSmall := width <= 8
	hasNamedValues := inicfg.Describe("", name).Type == inicfg.Word
	if hasNamedValues || (isSmall && width != 1 && !v.chance(85)) {
		return v.drawEnum(name)
	}
	p := v.allocate(width)
	p.inverted = isSmall && v.chance(25)
	return p
}

func (v *Vendor) drawEnum(name string) place {
	const width = 4
	p := v.allocate(width)
	p.codes = map[inicfg.Value]uint32{}
	codes := v.random.Perm(1 << width)
	for i, value := range v.keys[name].values {
		p.codes[spelling.Normal(name, value)] = uint32(codes[i])
	}
	return p
}

func (v *Vendor) drawTwoKeyBit(switches []string) {
	bit := twoKeyBit{place: v.allocate(1)}
	bit.first = pick(v, switches)
	bit.second = pick(v, switches)
	bit.isXOR = v.chance(30)
	v.twoKeyBits = append(v.twoKeyBits, bit)
}

// allocate reserves the next free bits, after a gap of up to three.
func (v *Vendor) allocate(width int) place {
	v.nextBit += v.random.IntN(4)
	if v.nextBit+width > wordBits {
		v.newWord()
	}
	p := place{word: len(v.blank) - 1, bit: v.nextBit, width: width}
	v.nextBit += width
	return p
}

// newElement reserves two whole words, and returns the index of the first.
func (v *Vendor) newElement() int {
	first := v.newWord()
	v.newWord()
	v.nextBit = wordBits
	return first
}

// newWord adds a word and returns its index. Its unused bits are constants, of which about
// a quarter are set, as in real images.
func (v *Vendor) newWord() int {
	index := len(v.blank)
	constants := v.random.Uint32()
	constants &= v.random.Uint32()
	address := firstAddress + 4*uint32(index)
	v.blank = append(v.blank, fwimage.Word{Address: address, Value: constants, Mask: math.MaxUint32})
	v.nextBit = 0
	return index
}
