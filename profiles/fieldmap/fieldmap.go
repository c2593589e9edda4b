// Package fieldmap knows where INI keys land in an image's compiled settings.
//
// Open reads what an image's compiled settings hold. A Map has the places of keys: Builtin returns
// the published ones, Parse reads a map file, and Learn derives a map from the vendor's images.
package fieldmap

import (
	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/fieldmap"
)

type (
	// Place is a run of bits in one word. It has the fields Table, Address, Mask, Bit and Width.
	Place = fieldmap.Place
	// Evidence says how a place is known, such as "traced". docs/field-map.md lists the kinds.
	Evidence = fieldmap.Evidence
	// Field is the Place of a Key, with its Evidence.
	Field = fieldmap.Field
	// Reading is a Field with the Value that it holds in an image.
	Reading = fieldmap.Reading
	// Drift is a Reading that differs from the value in the INI text, which is its Text.
	Drift = fieldmap.Drift
)

// Layers is an image with both copies of its configuration.
type Layers struct {
	// Config is the INI text, or nil if the image has none that can be read.
	Config *inicfg.Document
	View   *View
}

// Open reads an image's text, and lays the built-in maps and those given over its compiled settings.
func Open(image *fwimage.Image, extra ...*Map) Layers {
	layers := fieldmap.Open(image, inner(extra)...)
	return Layers{Config: layers.Config, View: (*View)(layers.View)}
}

// View is an image's compiled settings, seen through the maps that the image confirms.
type View fieldmap.View

// Bind is Open for an image whose text is parsed already. The text may be nil.
func Bind(image *fwimage.Image, text *inicfg.Document, extra ...*Map) *View {
	return (*View)(fieldmap.Bind(image, text, inner(extra)...))
}

// Read returns what the compiled settings hold for a key, if its place is known.
func (v *View) Read(key string) (Reading, bool) { return (*fieldmap.View)(v).Read(key) }

// Drift returns the keys for which the text and the compiled settings disagree.
func (v *View) Drift() []Drift { return (*fieldmap.View)(v).Drift() }

// Map says where keys land in the images of one chip.
type Map fieldmap.Map

// Builtin returns the maps that ship with fwkit.
func Builtin() []*Map {
	var maps []*Map
	for _, m := range fieldmap.Builtin() {
		maps = append(maps, (*Map)(m))
	}
	return maps
}

// Parse reads a map file. docs/formats.md describes it.
func Parse(text []byte) (*Map, error) {
	m, err := fieldmap.Parse(text)
	return (*Map)(m), err
}

// Fields returns the places that belong to one key each. A key can have several.
func (m *Map) Fields() []Field { return (*fieldmap.Map)(m).Fields() }

// Format returns the map as a file that Parse reads.
func (m *Map) Format() []byte { return (*fieldmap.Map)(m).Format() }

// Reference is what learning needs of an untouched image from the vendor.
type Reference fieldmap.Reference

// NewReference takes an image to learn from. Its error says why an image is unfit: it is damaged,
// doctored, or was changed by fwkit.
func NewReference(image *fwimage.Image, extra ...*Map) (*Reference, error) {
	reference, err := fieldmap.NewReference(image, inner(extra)...)
	return (*Reference)(reference), err
}

// Learn derives a map from references of one build. It takes over the fields of those known maps that
// the references confirm.
func Learn(references []*Reference, known ...*Map) (*Map, error) {
	converted := make([]*fieldmap.Reference, len(references))
	for i, reference := range references {
		converted[i] = (*fieldmap.Reference)(reference)
	}
	m, err := fieldmap.Learn(converted, inner(known)...)
	return (*Map)(m), err
}

func inner(maps []*Map) []*fieldmap.Map {
	converted := make([]*fieldmap.Map, len(maps))
	for i, m := range maps {
		converted[i] = (*fieldmap.Map)(m)
	}
	return converted
}
