package fieldmap

import (
	"fwkit/inicfg"
	"fwkit/internal/spelling"
)

// This file holds what a learnt map remembers of its references' texts. Think of a table
// with a row for each reference and a column for each key:
//
//	reference   do_sense   firstAlike
//	0           true       0
//	1           left out   1
//	2           1          0   (1 and true are the same value)
//
// Learning assumes that each bit depends on one key, and that leaving the key out is one
// more value. It concludes nothing from a key's name, or from what a value means.

// variation is what varies together among the references of a learnt map. Throughout
// this package, an int that is called a reference is an index into its references.
type variation struct {
	references []string // their names
	columns    map[string]*column
	groups     []*group
}

// textValue is what one INI text says about a key. The zero value means that it is left out.
type textValue struct {
	value  inicfg.Value
	stated bool
}

func textValueOf(text *inicfg.Document, key string) textValue {
	setting, stated := text.Lookup(key)
	return textValue{setting.Value, stated}
}

// normalized gives all spellings of a value, such as 0x10 and 16, the same form.
func (t textValue) normalized(key string) textValue {
	return textValue{spelling.Normal(key, t.value), t.stated}
}

func (t textValue) String() string {
	if !t.stated {
		return "left out"
	}
	return string(t.value)
}

// column is a key's value in each reference.
type column struct {
	section, key string
	values       []textValue // by reference
	// firstWithValue gives the first reference that has each normalized value.
	firstWithValue map[textValue]int
	// firstAlike gives, for each reference, the first one that has the same value.
	firstAlike []int
	// outsideTables says that the key may also set bytes outside the compiled tables.
	outsideTables bool
	// guarded says that it is a wiring, clock or flash key.
	guarded bool
	// groups holds the bits that the key could own.
	groups []*group
}

func newColumn(section, key string, values []textValue) *column {
	c := &column{
		section:        section,
		key:            key,
		values:         values,
		firstWithValue: map[textValue]int{},
		firstAlike:     make([]int, len(values)),
		guarded:        inicfg.Describe(section, key).Category.Guarded(),
	}
	for reference, value := range values {
		// Most values repeat the one before, which saves normalizing them.
		if reference > 0 && value == values[reference-1] {
			c.firstAlike[reference] = c.firstAlike[reference-1]
			continue
		}
		normalized := value.normalized(key)
		if _, seen := c.firstWithValue[normalized]; !seen {
			c.firstWithValue[normalized] = reference
		}
		c.firstAlike[reference] = c.firstWithValue[normalized]
	}
	return c
}

// varies reports whether the references differ in the key.
func (c *column) varies() bool { return len(c.firstWithValue) > 1 }

// referenceWith returns the first reference that has a value. A nil column has none.
func (c *column) referenceWith(value textValue) (reference int, found bool) {
	if c == nil {
		return 0, false
	}
	reference, found = c.firstWithValue[value.normalized(c.key)]
	return reference, found
}

// onAndOff returns a reference in which a switch is on and one in which it is off. A key
// counts as a switch only if it is spelled "true", because 1 and 0 may be plain numbers.
func (c *column) onAndOff() (on, off int, isSwitch bool) {
	on, hasOn := c.firstWithValue[textValue{"1", true}]
	off, hasOff := c.firstWithValue[textValue{"0", true}]
	isSwitch = hasOn && hasOff && c.values[on].value == "true"
	return on, off, isSwitch
}

// explains returns those of the given bits that the key could own: references that agree
// on the key agree on them. compiled has a value for each reference.
func (c *column) explains(compiled []uint32, given uint32) uint32 {
	explained := given
	for reference, value := range compiled {
		differing := value ^ compiled[c.firstAlike[reference]]
		explained &^= differing
		if explained == 0 {
			break
		}
	}
	return explained
}

// SectionOf returns the section of a key that varies among a learnt map's
// references, or "".
func (m *Map) SectionOf(key string) string {
	if c := m.columns[spelling.Key(key)]; c != nil {
		return c.section
	}
	return ""
}
