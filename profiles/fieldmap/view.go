package fieldmap

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"
	"sync"

	"fwkit/fwimage"
	"fwkit/inicfg"
)

// A map from another build is confirmed by this many words that each hold this
// many significant bits of the image's own values.
const (
	tellingWords = 3
	tellingBits  = 16
)

// View is an image's compiled settings, seen through the maps that the image
// confirms. It is immutable. A nil View locates nothing.
type View struct {
	tables []fwimage.Table
	// index is nil for tables in ascending order, as vendors write them.
	index  map[wordID]int
	text   *inicfg.Document // without text-only edits
	maps   []*Map
	fields map[string][]Field
	// defaults and variation come only from maps of the image's own build.
	defaults map[string]uint32
	variation
}

// Bind lays the built-in maps, and then those given, over an image and its INI
// text. It leaves out a map that the image does not confirm, and a field whose
// word the image lacks or masks differently.
func Bind(image *fwimage.Image, text *inicfg.Document, extra ...*Map) *View {
	v := newView(image.Tables(), text.Compiled())
	v.useConfirmed(append(Builtin(), extra...), image.Info().Chip(), sync.OnceValue(func() string { return BuildOf(image) }))
	return v
}

func newView(tables []fwimage.Table, text *inicfg.Document) *View {
	return &View{tables: tables, text: text, index: indexWords(tables)}
}

// useConfirmed asks for the build only if it must: that hashes all the code.
func (v *View) useConfirmed(maps []*Map, chip fwimage.Chip, build func() string) {
	for _, m := range maps {
		if m.chip != chip || (!v.confirms(m) && m.build != build()) {
			continue
		}
		v.use(m)
		if len(m.references) > 0 && m.build == build() && v.hasPlacesOf(m) {
			v.defaults, v.variation = m.defaults, m.variation
		}
	}
}

func (v *View) hasPlacesOf(m *Map) bool {
	return !slices.ContainsFunc(m.groups, func(g *group) bool {
		return slices.ContainsFunc(g.runs, func(r run) bool { return v.word(r.Place) == nil })
	})
}

func indexWords(tables []fwimage.Table) map[wordID]int {
	if !slices.ContainsFunc(tables, func(t fwimage.Table) bool { return !t.Ascending() }) {
		return nil
	}
	index := map[wordID]int{}
	for t, table := range tables {
		for i, word := range table {
			id := wordID{t + 1, word.Address}
			if _, repeated := index[id]; repeated {
				i = -1 // which of the two counts is unknown
			}
			index[id] = i
		}
	}
	return index
}

// use adds a map's fields, but for bits that an earlier map has placed.
func (v *View) use(m *Map) {
	v.maps = append(v.maps, m)
	lacking := func(f Field) bool { return v.word(f.Place) == nil }
	if v.fields == nil && !slices.ContainsFunc(m.fields, lacking) {
		v.fields = m.byKey
		return
	}
	fields, taken := slices.Collect(v.Fields()), map[wordID]uint32{}
	for _, field := range fields {
		taken[field.word()] |= field.Bits()
	}
	for _, field := range m.fields {
		if !lacking(field) && taken[field.word()]&field.Bits() == 0 {
			fields = append(fields, field)
		}
	}
	v.fields = byKey(fields)
}

func byKey(fields []Field) map[string][]Field {
	index := make(map[string][]Field, len(fields))
	for i, field := range fields {
		if placed := index[field.Key]; placed != nil {
			index[field.Key] = append(placed, field)
		} else {
			index[field.Key] = fields[i : i+1 : i+1]
		}
	}
	return index
}

func (v *View) word(p Place) *fwimage.Word {
	i, ok := v.index[p.word()]
	if v.index == nil && p.Table >= 1 && p.Table <= len(v.tables) {
		i, ok = slices.BinarySearchFunc(v.tables[p.Table-1], p.Address, func(w fwimage.Word, address uint32) int { return cmp.Compare(w.Address, address) })
	}
	if !ok || i < 0 || v.tables[p.Table-1][i].Mask != p.Mask {
		return nil
	}
	return &v.tables[p.Table-1][i]
}

func (v *View) read(p Place) uint32 { return v.word(p).Value >> p.Bit & p.largest() }

// confirms reports whether enough of the image's own telling values stand where
// the map says, and few words disagree.
func (v *View) confirms(m *Map) bool {
	significant, wrong := map[wordID]int{}, map[wordID]bool{}
	for _, setting := range v.text.Settings() {
		for _, field := range m.byKey[setting.Key] {
			first, _ := v.text.Lookup(setting.Key)
			stated, ok := setting.Value.Number()
			if !ok || setting != first || v.word(field.Place) == nil || field.outgrownBy(stated) {
				continue
			}
			if stated == uint64(v.read(field.Place)) {
				significant[field.word()] += bits.Len64(stated)
			} else {
				wrong[field.word()] = true
			}
		}
	}
	telling := 0
	for word, n := range significant {
		if n >= tellingBits && !wrong[word] {
			telling++
		}
	}
	return telling >= tellingWords && 2*len(wrong) <= telling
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
	fields := v.fields[inicfg.KeyName(key)]
	if len(fields) == 0 {
		return Reading{}, false
	}
	return Reading{fields[0], v.read(fields[0].Place)}, true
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
