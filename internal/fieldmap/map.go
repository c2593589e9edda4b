// Package fieldmap knows where INI keys land in an image's compiled settings.
//
// A Map holds those places with their evidence: Builtin has the published ones,
// Parse reads a map file, and Learn derives a map from vendor images. Open reads an
// image's text and lays the maps that the image confirms over it. The View that this
// gives reads fields, finds drift and compiles edits.
package fieldmap

import (
	"fwkit/fwimage"
	"fwkit/internal/spelling"
)

// Map says where keys land in the images of one chip.
type Map struct {
	name string
	chip fwimage.Chip
	// build and fingerprints name the builds that the map is known for.
	build        string
	fingerprints []string
	fields       []Field
	byKey        map[string][]Field // shared with the views that take every field
	remarks      map[string]*Remarks
	// defaults holds what a located key's fields hold when a text leaves it out.
	defaults map[string]uint32
	// overruled lists keys whose place in other maps the references contradict.
	overruled []string
	// proven is set in a Proof. It is true for a word that the code confirms, and false for one that it refutes.
	proven map[wordID]bool
	variation
}

func newMap() *Map {
	return &Map{
		remarks:   map[string]*Remarks{},
		defaults:  map[string]uint32{},
		variation: variation{columns: map[string]*column{}},
	}
}

// Name returns the name that the map's file gives it.
func (m *Map) Name() string { return m.name }

// Chip returns the chip that the map is for.
func (m *Map) Chip() fwimage.Chip { return m.chip }

// Fields returns the places that belong to one key each. A key can have several.
func (m *Map) Fields() []Field {
	fields := append([]Field{}, m.fields...)
	for _, g := range m.groups {
		if len(g.keys) != 1 {
			continue
		}
		for _, r := range g.runs {
			fields = append(fields, Field{Key: g.keys[0], Place: r.Place, Evidence: ByVariation})
		}
	}
	return fields
}

// Default returns what a key's field holds, on the map's own build, when the text
// leaves the key out.
func (m *Map) Default(key string) (value uint32, known bool) {
	value, known = m.defaults[spelling.Key(key)]
	return value, known
}

// Remarks returns what the map says about a key beside its place.
func (m *Map) Remarks(key string) Remarks { return m.remarks[spelling.Key(key)].clone() }
