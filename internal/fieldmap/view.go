package fieldmap

import (
	"cmp"
	"iter"
	"slices"
	"sync"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/spelling"
)

// View is an image's compiled settings, seen through the maps that the image
// confirms. It is immutable. A nil View locates nothing.
type View struct {
	origin origin
	tables []fwimage.Table
	// index is nil for tables in ascending order, as vendors write them.
	index map[wordID]int
	// text is without text-only edits. If hasText is false, a key that it lacks is
	// unknown, and not left out.
	text    *inicfg.Document
	hasText bool
	// repeated has the values of each key that the text states in several ways.
	repeated map[string][]inicfg.Value

	maps    []*Map
	fields  map[string][]Field
	remarks map[string]*Remarks
	// A place that a map has, and that is not used on this image, is dropped. whyDropped has the reason for each key.
	whyDropped map[string]string
	// The image contradicts some of the dropped places. That is drift, unless the place was only a guess.
	droppedDrift, doubts []Drift
	// drift is worked out when it is first needed.
	drift func() []Drift
	// These come only from maps of the image's own build.
	proven   map[wordID]bool
	defaults map[string]uint32
	variation
}

func newView(tables []fwimage.Table, text *inicfg.Document) *View {
	v := &View{tables: tables, index: indexWords(tables), text: text, hasText: text != nil, repeated: RepeatedKeys(text)}
	v.drift = sync.OnceValue(v.findDrift)
	return v
}

// repeatedWord stands in the index for an address that a table has twice. Which of
// the two counts is unknown.
const repeatedWord = -1

func indexWords(tables []fwimage.Table) map[wordID]int {
	if !slices.ContainsFunc(tables, func(t fwimage.Table) bool { return !t.Ascending() }) {
		return nil
	}
	index := map[wordID]int{}
	for t, table := range tables {
		for i, word := range table {
			id := wordID{uint32(t + 1), word.Address}
			if _, repeated := index[id]; repeated {
				i = repeatedWord
			}
			index[id] = i
		}
	}
	return index
}

// word returns the word of a place, or nil if the image lacks it or masks it differently.
func (v *View) word(p Place) *fwimage.Word {
	if p.Table < 1 || p.Table > len(v.tables) {
		return nil
	}
	table := v.tables[p.Table-1]
	i, found := v.index[p.word()]
	if v.index == nil {
		i, found = slices.BinarySearchFunc(table, p.Address, func(w fwimage.Word, address uint32) int {
			return cmp.Compare(w.Address, address)
		})
	}
	if !found || i == repeatedWord || table[i].Mask != p.Mask {
		return nil
	}
	return &table[i]
}

func (v *View) read(p Place) uint32 { return p.valueIn(v.word(p).Value) }

func (v *View) set(p Place, value uint32) {
	word := v.word(p)
	word.Value = (word.Value &^ p.Bits()) | (value << p.Bit)
}

// Maps returns the maps that the image confirms.
func (v *View) Maps() []*Map {
	if v == nil {
		return nil
	}
	return slices.Clone(v.maps)
}

// Tables returns a copy of the compiled settings.
func (v *View) Tables() []fwimage.Table {
	if v == nil {
		return nil
	}
	tables := make([]fwimage.Table, len(v.tables))
	for i, table := range v.tables {
		tables[i] = slices.Clone(table)
	}
	return tables
}

// Reading is what a field holds in an image.
type Reading struct {
	Field
	Value uint32 `json:"value"`
}

// Read returns what the compiled settings hold for a key, if a field holds its value.
func (v *View) Read(key string) (Reading, bool) {
	if v == nil {
		return Reading{}, false
	}
	fields := v.fields[spelling.Key(key)]
	if len(fields) == 0 {
		return Reading{}, false
	}
	return Reading{fields[0], v.read(fields[0].Place)}, true
}

// Spell writes what a field of this view's maps holds as a text would: true, 0xf or FALCON.
func (v *View) Spell(r Reading) inicfg.Value { return v.remarks[r.Key].spell(r.Key, r.Value) }

// At reads a place, whether or not a map gives it to a key here. It fails if the image lacks the word.
func (v *View) At(place Place) (value uint32, found bool) {
	if v == nil || v.word(place) == nil {
		return 0, false
	}
	return v.read(place), true
}

// Holds reports whether every field of a located key holds a value.
func (v *View) Holds(key string, value inicfg.Value) bool {
	if v == nil {
		return false
	}
	key = spelling.Key(key)
	number, isNumber := v.remarks[key].Number(value)
	differs := func(f Field) bool { return uint64(v.read(f.Place)) != number }
	return isNumber && v.fields[key] != nil && !slices.ContainsFunc(v.fields[key], differs) && !v.chainDisagrees(key)
}

// Default returns what a located key's field holds when a text of this build leaves
// the key out.
func (v *View) Default(key string) (value uint32, known bool) {
	if v == nil {
		return 0, false
	}
	key = spelling.Key(key)
	value, known = v.defaults[key]
	return value, known && v.fields[key] != nil
}

// Fields yields the fields that hold a value in this image, in no fixed order.
func (v *View) Fields() iter.Seq[Field] {
	return func(yield func(Field) bool) {
		if v == nil {
			return
		}
		for _, fields := range v.fields {
			for _, field := range fields {
				if !yield(field) {
					return
				}
			}
		}
	}
}

// Located counts the keys of the image's text that have a known place.
func (v *View) Located() int {
	if v == nil {
		return 0
	}
	count := 0
	for _, setting := range v.text.Settings() {
		if v.fields[setting.Key] != nil || v.ownsBits(setting.Key) {
			count++
		}
	}
	return count
}
