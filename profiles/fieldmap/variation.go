package fieldmap

import (
	"cmp"
	"fmt"
	"slices"

	"fwkit/inicfg"
)

// variation is what varies together among the references of a learnt map.
//
// The model: each bit is some function of one key, and leaving the key out is
// one more value. A key can own a bit if references that agree on the key agree
// on the bit. Nothing is concluded from a key's name or from what a value means.
type variation struct {
	references []string
	columns    map[string]*column
	groups     []*group
}

// cell is a key's value in one text.
type cell struct {
	value  inicfg.Value
	stated bool
}

func cellOf(text *inicfg.Document, key string) cell {
	setting, stated := text.Lookup(key)
	return cell{setting.Value, stated}
}

func (c cell) normal(key string) cell { return cell{inicfg.Normal(key, c.value), c.stated} }

func (c cell) String() string {
	if !c.stated {
		return "left out"
	}
	return string(c.value)
}

// column is a key's value in each reference.
type column struct {
	section, key string
	cells        []cell
	first        map[cell]int // the first reference with each normal value
	like         []int        // for each reference, the first with the same value
	// beyond says that the key may also set bytes outside the tables.
	beyond bool
	// guarded says that it is a wiring, clock or flash key.
	guarded bool
	groups  []*group
}

func newColumn(section, key string, cells []cell) *column {
	c := &column{section: section, key: key, cells: cells, first: map[cell]int{}, like: make([]int, len(cells))}
	c.guarded = inicfg.Describe(section, key).Category.Guarded()
	for r, value := range cells {
		if r > 0 && value == cells[r-1] {
			c.like[r] = c.like[r-1]
			continue
		}
		value = value.normal(key)
		if _, seen := c.first[value]; !seen {
			c.first[value] = r
		}
		c.like[r] = c.first[value]
	}
	return c
}

// find returns a reference that has the value.
func (c *column) find(value cell) (int, bool) {
	if c == nil {
		return 0, false
	}
	r, ok := c.first[value.normal(c.key)]
	return r, ok
}

// explains returns those of the bits that are a function of the key.
func (c *column) explains(values []uint32, bits uint32) uint32 {
	for r := 0; r < len(values) && bits != 0; r++ {
		bits &^= values[r] ^ values[c.like[r]]
	}
	return bits
}

// group is bits that any of its keys could own. Without keys, nothing explains them.
type group struct {
	keys []string
	runs []run
}

// run is a place with what each reference holds there.
type run struct {
	Place
	values []uint32
}

func (g *group) differs(a, b int) bool {
	return slices.ContainsFunc(g.runs, func(r run) bool { return r.values[a] != r.values[b] })
}

func (g *group) places() []Place {
	places := make([]Place, len(g.runs))
	for i, r := range g.runs {
		places[i] = r.Place
	}
	return places
}

func (v *variation) ownsBits(key string) bool {
	c := v.columns[key]
	return c != nil && slices.ContainsFunc(c.groups, func(g *group) bool { return len(g.keys) == 1 })
}

// Group is bits that belong to one or more of several keys, which the references
// do not tell apart.
type Group struct {
	Keys   []string `json:"keys"`
	Places []Place  `json:"places"`
	// Settle describes an image that would narrow the group down.
	Settle string `json:"settle"`
}

// Groups returns what is ambiguous in a learnt map.
func (m *Map) Groups() []Group {
	groups := []Group{}
	for _, g := range m.groups {
		if len(g.keys) > 1 && len(g.runs) > 0 {
			groups = append(groups, Group{slices.Clone(g.keys), g.places(), m.settle(g)})
		}
	}
	return groups
}

// settle crosses two references that differ in the bits: on such an image the
// two keys predict opposite things.
func (m *Map) settle(g *group) string {
	other := 0
	for other < len(m.references)-1 && !g.differs(0, other) {
		other++
	}
	// The keys of one feature rarely part, so take two of different kinds.
	first, second := g.keys[0], g.keys[len(g.keys)-1]
	category := func(key string) inicfg.Category { return inicfg.Describe("", key).Category }
	if i := slices.IndexFunc(g.keys, func(key string) bool { return category(key) != category(first) }); i >= 0 {
		second = g.keys[i]
	}
	return fmt.Sprintf("an image that takes some of these keys from each side, such as %s %s (as in %s) with %s %s (as in %s)",
		first, m.columns[first].cells[0], m.references[0], second, m.columns[second].cells[other], m.references[other])
}

// SectionOf returns the section of a key that varies among a learnt map's
// references, or "".
func (m *Map) SectionOf(key string) string {
	if c := m.columns[inicfg.KeyName(key)]; c != nil {
		return c.section
	}
	return ""
}

// Unexplained returns the bits that vary among a learnt map's references and
// follow no single key. They are never written.
func (m *Map) Unexplained() []Place { return m.unexplained() }

func (v *variation) unexplained() []Place {
	places := []Place{}
	for _, g := range v.groups {
		if len(g.keys) == 0 {
			places = append(places, g.places()...)
		}
	}
	return places
}

// ballot is how the possible owners of a run's bits would have them.
type ballot struct {
	flip, keep uint32
	// orphans are bits that the image holds against every one of the keys.
	orphans uint32
	// flippers and keepers hold each key's part in flip and keep.
	flippers, keepers map[string]uint32
}

// vote asks each key of a group what becomes of a run when the keys in changes
// take the value that they have in a reference. A key has no say on a bit that
// the image itself shows not to follow it.
func (v *View) vote(g *group, r run, changes map[string]int) ballot {
	held := v.read(r.Place)
	b := ballot{flippers: map[string]uint32{}, keepers: map[string]uint32{}}
	for _, key := range g.keys {
		say, flip := r.largest(), uint32(0)
		if now, seen := v.columns[key].find(cellOf(v.text, key)); seen {
			say &^= r.values[now] ^ held
		}
		if next, changed := changes[key]; changed {
			flip = r.values[next] ^ held
		}
		b.flippers[key], b.keepers[key] = say&flip, say&^flip
		b.flip, b.keep = b.flip|say&flip, b.keep|say&^flip
	}
	b.orphans = r.largest() &^ (b.flip | b.keep)
	return b
}

func compareGroups(a, b *group) int {
	return cmp.Or(len(a.keys)-len(b.keys), slices.Compare(a.keys, b.keys))
}
