// Package simvendor is a stand-in for the vendor's compiler, for tests of
// learning. New draws a hidden map; Vendor.Board draws a board that differs from
// others as the real ones do, and Vendor.Tables and Vendor.Spec compile it.
package simvendor

import (
	"fmt"
	"maps"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/testkit/testimage"
	"fwkit/profiles"
)

// Board is a configuration: values by key.
type Board map[string]inicfg.Value

// Vendor has a hidden map.
type Vendor struct {
	random *rand.Rand
	keys   map[string]*key
	joints []joint
	blank  fwimage.Table
	free   int // the next unused bit of blank's last word
	boards int
}

type key struct {
	domain    []inicfg.Value
	byDefault inicfg.Value
	places    []place
}

type place struct {
	word, bit, width int
	invert           bool
	codes            map[inicfg.Value]uint32 // for an enum
}

// joint is a bit that is computed from two keys.
type joint struct {
	place
	a, b      string
	exclusive bool
}

// realBoards holds the built-in boards without their names.
var realBoards = sync.OnceValue(func() (all []Board) {
	for _, board := range profiles.Boards() {
		values := Board{}
		for _, s := range board.Config.Settings() {
			if inicfg.Describe("", s.Key).Type != inicfg.Text {
				values[s.Key] = s.Value
			}
		}
		all = append(all, values)
	}
	return all
})

// New draws a map with defaults, inverted bits, enums, keys in two places, keys
// without effect, and so many bits that depend on two keys.
func New(seed uint64, jointBits int) *Vendor {
	v := &Vendor{random: rand.New(rand.NewPCG(seed, 0)), keys: map[string]*key{}}
	v.newWord()
	for _, board := range realBoards() {
		for _, name := range slices.Sorted(maps.Keys(board)) {
			if v.keys[name] == nil {
				v.keys[name] = &key{}
			}
			v.keys[name].admit(name, board[name])
		}
	}
	layouts, elements := v.serdesLayouts(), map[string]int{}
	var switches []string
	for _, name := range v.Keys() {
		k, info := v.keys[name], inicfg.Describe("", name)
		k.admit(name, v.freshValue(name))
		k.admit(name, v.freshValue(name))
		k.byDefault = pick(v, k.domain)
		element, member := splitElement(name)
		if spot, ok := layouts[member]; ok {
			if _, placed := elements[element]; !placed {
				elements[element] = v.newWord()
				v.newWord()
				v.free = 32
			}
			spot.word += elements[element]
			k.places = []place{spot}
			continue
		}
		for range pick(v, []int{0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2}) {
			k.places = append(k.places, v.newPlace(name))
		}
		if info.Type == inicfg.Boolean {
			switches = append(switches, name)
		}
	}
	for range jointBits {
		v.joints = append(v.joints, joint{v.allocate(1), pick(v, switches), pick(v, switches), v.chance(30)})
	}
	return v
}

func (k *key) admit(name string, value inicfg.Value) {
	if !slices.ContainsFunc(k.domain, func(other inicfg.Value) bool { return inicfg.Equal(name, value, other) }) {
		k.domain = append(k.domain, value)
	}
}

// Keys lists all keys, sorted.
func (v *Vendor) Keys() []string { return slices.Sorted(maps.Keys(v.keys)) }

func pick[T any](v *Vendor, choices []T) T { return choices[v.random.IntN(len(choices))] }
func (v *Vendor) chance(percent int) bool  { return v.random.IntN(100) < percent }

// IsPinWord reports a key that holds a whole word of pins, and so a telling value.
func IsPinWord(name string) bool { return inicfg.Describe("", name).Bits == 32 }

func (v *Vendor) widthOf(name string) int {
	info := inicfg.Describe("", name)
	if info.Type == inicfg.Boolean {
		return 1
	}
	width := max(info.Bits, 2)
	for _, value := range v.keys[name].domain {
		n, _ := value.Number()
		width = max(width, bits.Len64(n))
	}
	if info.Bits > 0 {
		return info.Bits
	}
	return width
}

func (v *Vendor) freshValue(name string) inicfg.Value {
	switch info := inicfg.Describe("", name); {
	case info.Type == inicfg.Boolean && slices.Contains(v.keys[name].domain, "true"):
		return "false"
	case info.Type == inicfg.Boolean:
		return "true"
	case info.Type == inicfg.Word:
		return pick(v, []inicfg.Value{"ALPHA", "BETA"})
	case IsPinWord(name):
		return inicfg.Value(fmt.Sprintf("0x%08x", v.random.Uint32()|1<<27))
	}
	return inicfg.Value(fmt.Sprint(v.random.Uint32() >> (32 - v.widthOf(name))))
}

func splitElement(name string) (element, member string) {
	if digit := strings.IndexAny(name, "0123456789"); digit >= 0 {
		if end := strings.Index(name[digit:], "_"); end >= 0 {
			return name[:digit+end], name[digit+end+1:]
		}
	}
	return name, ""
}

// serdesLayouts shuffles the members within the real words.
func (v *Vendor) serdesLayouts() map[string]place {
	layouts := map[string]place{}
	for _, word := range []struct {
		element, members string
		offset           int
	}{
		{"force_tx0_", "ob_preemp_pre pre_polarity ob_preemp_post post_polarity ob_preemp_main main_polarity preemp ob_bias", 0},
		{"force_rx0_", "slicer_ind_en slicer1_enable slicer2_enable ffe_tap0 ffe_tap1", 0},
		{"force_rx0_", "ffe_tap2 ffe_tap3 ffe_tap4", 1},
	} {
		members, bit := strings.Fields(word.members), 0
		for _, i := range v.random.Perm(len(members)) {
			width := inicfg.Describe("", word.element+members[i]).Bits
			layouts[members[i]], bit = place{word: word.offset, bit: bit, width: width}, bit+width
		}
	}
	return layouts
}

// newWord adds a word whose unused bits are constants, as sparse as the real ones.
func (v *Vendor) newWord() int {
	v.blank = append(v.blank, fwimage.Word{Address: 0x40000 + 4*uint32(len(v.blank)), Value: v.random.Uint32() & v.random.Uint32(), Mask: 0xffffffff})
	v.free = 0
	return len(v.blank) - 1
}

func (v *Vendor) allocate(width int) place {
	if v.free += v.random.IntN(4); v.free+width > 32 {
		v.newWord()
	}
	v.free += width
	return place{word: len(v.blank) - 1, bit: v.free - width, width: width}
}

func (v *Vendor) newPlace(name string) place {
	domain, width := v.keys[name].domain, v.widthOf(name)
	if inicfg.Describe("", name).Type != inicfg.Word && (width == 1 || width > 8 || v.chance(85)) {
		p := v.allocate(width)
		p.invert = width <= 8 && v.chance(25)
		return p
	}
	p := v.allocate(4)
	p.codes = map[inicfg.Value]uint32{}
	for i, code := range v.random.Perm(16)[:len(domain)] {
		p.codes[inicfg.Normal(name, domain[i])] = uint32(code)
	}
	return p
}

func (v *Vendor) valueOf(board Board, name string) inicfg.Value {
	if value, stated := board[name]; stated {
		return value
	}
	return v.keys[name].byDefault
}

// Tables compiles a board.
func (v *Vendor) Tables(board Board) []fwimage.Table {
	table := slices.Clone(v.blank)
	put := func(p place, value uint32) {
		field := uint32(uint64(1)<<p.width-1) << p.bit
		table[p.word].Value = table[p.word].Value&^field | value<<p.bit&field
	}
	for name, k := range v.keys {
		value := v.valueOf(board, name)
		n, _ := value.Number()
		for _, p := range k.places {
			switch {
			case p.codes != nil:
				put(p, p.codes[inicfg.Normal(name, value)])
			case p.invert:
				put(p, ^uint32(n))
			default:
				put(p, uint32(n))
			}
		}
	}
	for _, j := range v.joints {
		a, b := v.valueOf(board, j.a).IsTrue(), v.valueOf(board, j.b).IsTrue()
		if put(j.place, 0); (j.exclusive && a != b) || (!j.exclusive && a && b) {
			put(j.place, 1)
		}
	}
	return []fwimage.Table{table}
}

// Words returns the indexes of the words that a key lands in.
func (v *Vendor) Words(name string) (words []int) {
	for _, p := range v.keys[name].places {
		words = append(words, p.word)
	}
	return words
}

// Spec returns a board's image, with a PSID of its own.
func (v *Vendor) Spec(board Board) testimage.Spec {
	v.boards++
	spec := testimage.Default()
	spec.PSID, spec.Tables = fmt.Sprintf("SIM%010d", v.boards), v.Tables(board)
	sections := map[string][]byte{"ADAPTER": []byte("PSID = " + spec.PSID + "\n")}
	for _, name := range slices.Sorted(maps.Keys(board)) {
		section := inicfg.Describe("", name).Section
		sections[section] = fmt.Appendf(sections[section], "%s = %s\n", name, board[name])
	}
	spec.INI = nil
	for _, section := range slices.Sorted(maps.Keys(sections)) {
		spec.INI = fmt.Appendf(spec.INI, "[%s]\n%s", section, sections[section])
	}
	return spec
}
