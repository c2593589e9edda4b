// Package fieldmap knows where INI keys land in an image's compiled settings.
//
// A Map holds those places with their evidence: Builtin has the published ones,
// Parse reads a map file, and Learn derives a map from vendor images. Bind lays
// the maps that an image confirms over it, and the View that it returns reads
// fields, finds drift and compiles edits.
package fieldmap

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/binary"
	"fmt"
	"io/fs"
	"sync"

	"fwkit/fwimage"
)

// Evidence says how a field's place is known.
type Evidence string

// The kinds of evidence, the strongest first.
const (
	Hardware Evidence = "hardware" // others burnt an edit of it and reported that it works
	Vendor   Evidence = "vendor"   // named in the vendor's symbol table
	Observed Evidence = "observed" // a vendor image's INI value stands there, in a unique word
	// ByValue is learnt: the references' values stand there. The field may be
	// wider than the values have shown.
	ByValue Evidence = "by-value"
	// ByVariation is learnt: the bits change with the key and with no other. They
	// need not spell the value, so only values that a reference has can be written.
	ByVariation Evidence = "by-variation"
	Inferred    Evidence = "inferred" // follows from the layout around it
)

// Place is a run of bits in one word of the compiled settings.
type Place struct {
	Table   int    `json:"table"` // 1 is the first Configuration section
	Address uint32 `json:"address"`
	Mask    uint32 `json:"mask"` // the whole word's mask in the table
	Bit     int    `json:"bit"`  // 0 is the least significant
	Width   int    `json:"width"`
}

// Bits returns the place's bits within its word.
func (p Place) Bits() uint32 { return p.largest() << p.Bit }

func (p Place) largest() uint32 { return uint32(uint64(1)<<p.Width - 1) }

func (p Place) word() wordID { return wordID{p.Table, p.Address} }

// String gives the place as "table 2, 0x1f99c, bits 12-19".
func (p Place) String() string {
	if p.Width == 1 {
		return fmt.Sprintf("table %d, %#x, bit %d", p.Table, p.Address, p.Bit)
	}
	return fmt.Sprintf("table %d, %#x, bits %d-%d", p.Table, p.Address, p.Bit, p.Bit+p.Width-1)
}

type wordID struct {
	table   int
	address uint32
}

// Field is a place that holds a key's value.
type Field struct {
	Key string `json:"key"`
	Place
	Evidence Evidence `json:"evidence"`
}

// Map says where keys land in the images of one chip.
type Map struct {
	name   string
	chip   fwimage.Chip
	build  string
	fields []Field
	byKey  map[string][]Field // shared with the views that take every field
	// defaults holds what a located key's fields hold when a text leaves it out.
	defaults map[string]uint32
	variation
}

// Name returns the name that the map's file gives it.
func (m *Map) Name() string { return m.name }

// Chip returns the chip that the map is for.
func (m *Map) Chip() fwimage.Chip { return m.chip }

// Fields returns the places that belong to one key each. A key can have several.
func (m *Map) Fields() []Field {
	fields := append([]Field{}, m.fields...)
	for _, g := range m.groups {
		for _, r := range g.runs {
			if len(g.keys) == 1 {
				fields = append(fields, Field{g.keys[0], r.Place, ByVariation})
			}
		}
	}
	return fields
}

//go:embed maps/*.map
var mapFiles embed.FS

// Builtin returns the maps that ship with fwkit.
func Builtin() []*Map { return append([]*Map{}, builtin()...) }

var builtin = sync.OnceValue(func() []*Map {
	paths, _ := fs.Glob(mapFiles, "maps/*.map")
	maps := make([]*Map, len(paths))
	for i, path := range paths {
		text, err := mapFiles.ReadFile(path)
		if err == nil {
			maps[i], err = Parse(text)
		}
		if err != nil {
			panic(fmt.Sprintf("built-in %s: %v", path, err))
		}
	}
	return maps
})

// BuildOf names an image's build: images with the same code, and the same
// addresses and masks in their tables, have the same name.
func BuildOf(image *fwimage.Image) string {
	shape := []byte(image.CodeDigest())
	for _, table := range image.Tables() {
		shape = binary.BigEndian.AppendUint32(shape, uint32(len(table)))
		for _, word := range table {
			shape = binary.BigEndian.AppendUint64(shape, uint64(word.Address)<<32|uint64(word.Mask))
		}
	}
	return fmt.Sprintf("%.16x", sha256.Sum256(shape))
}

func comparePlaces(a, b Place) int {
	return cmp.Or(a.Table-b.Table, cmp.Compare(a.Address, b.Address), a.Bit-b.Bit)
}

func newMap() *Map {
	return &Map{defaults: map[string]uint32{}, variation: variation{columns: map[string]*column{}}}
}

// mayBeWider reports a learnt field whose upper end has not been seen.
func (f Field) mayBeWider() bool { return f.Evidence == ByValue && f.Width < 32 }

// outgrownBy reports a value about which a learnt field says nothing.
func (f Field) outgrownBy(value uint64) bool { return f.mayBeWider() && value > uint64(f.largest()) }
