// Package inicfg reads, edits and compares the INI text of ConnectX-3 firmware.
//
// Parse gives a Document, which keeps every byte that it was given.
// Document.Apply splices edits into it, Diff compares two documents by key and
// value, and Describe says what a key means and how dangerous it is.
//
// The text is a record: a card runs on settings compiled from it. A key that
// was changed in the text alone carries a Mark, and Document.Compiled gives the
// text without those changes.
package inicfg

import (
	"slices"
	"strings"

	"fwkit/internal/spelling"
)

// Setting is one key with its value.
type Setting struct {
	Section string `json:"section"` // upper case
	Key     string `json:"key"`     // in the vendor's letter case
	Value   Value  `json:"value"`
	Line    int    `json:"-"`
}

// Document is an INI text. It is immutable. A nil Document has no settings.
type Document struct {
	raw      string
	lines    []line
	settings []Setting // The first line of each key.
	repeats  []Setting // The later lines of the same keys.
	marks    []Mark

	// These hold indexes into settings and marks. By key alone, the first section counts.
	byPlace     map[place]int
	byKey       map[string]int
	markByPlace map[place]int
	markByKey   map[string]int
}

// place names a key within a section.
type place struct{ section, key string }

func (s Setting) place() place { return place{s.Section, s.Key} }

// Bytes returns a copy of the text, exactly as it was parsed.
func (d *Document) Bytes() []byte {
	if d == nil {
		return nil
	}
	return []byte(d.raw)
}

// Text returns the text decoded to UTF-8, without a byte-order mark.
func (d *Document) Text() []byte {
	if d == nil {
		return nil
	}
	text := make([]byte, 0, len(d.raw))
	for _, l := range d.lines {
		text = append(text, l.text...)
		text = append(text, l.end...)
	}
	return text
}

// Settings returns each key once, in the order of the text.
func (d *Document) Settings() []Setting {
	if d == nil {
		return nil
	}
	return slices.Clone(d.settings)
}

// Repeats returns the lines that set a key again within the same section.
func (d *Document) Repeats() []Setting {
	if d == nil {
		return nil
	}
	return slices.Clone(d.repeats)
}

// Lookup finds a key, in any letter case, in the first section that has it.
func (d *Document) Lookup(key string) (Setting, bool) {
	if d == nil {
		return Setting{}, false
	}
	i, ok := d.byKey[spelling.Key(key)]
	if !ok {
		return Setting{}, false
	}
	return d.settings[i], true
}

// LookupIn finds a key in one section.
func (d *Document) LookupIn(section, key string) (Setting, bool) {
	if d == nil {
		return Setting{}, false
	}
	i, ok := d.byPlace[place{strings.ToUpper(section), spelling.Key(key)}]
	if !ok {
		return Setting{}, false
	}
	return d.settings[i], true
}

// Value returns a key's value, or "" when the text does not have the key.
func (d *Document) Value(key string) Value {
	setting, _ := d.Lookup(key)
	return setting.Value
}
