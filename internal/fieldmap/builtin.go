package fieldmap

import (
	"slices"
	"sync"

	"fwkit/fwimage"
)

//go:generate go test -run TestTablesAreCurrent -generate

// builtinMap is a file of profiles/fieldmap/maps, as a row of a Go table.
type builtinMap struct {
	name, chip, build       string
	fingerprints, overruled []string
	// variation has the file's lines about references and groups. Only a learnt map has any.
	variation string
}

// builtinField is a field of the map with the index owner, with what that map says about its key.
type builtinField struct {
	owner int
	Field
	remarks    Remarks
	byDefault  uint32
	hasDefault bool
}

// Builtin returns the maps that ship with fwkit.
func Builtin() []*Map { return slices.Clone(builtin()) }

var builtin = sync.OnceValue(func() []*Map {
	maps := make([]*Map, len(builtinMaps))
	for i, row := range builtinMaps {
		maps[i] = row.toMap(i)
	}
	return maps
})

func (b builtinMap) toMap(index int) *Map {
	m := newMap()
	if b.variation != "" {
		m, _ = parseText(b.variation) // The test that writes the table has parsed it.
	}
	m.name, m.chip, m.build = b.name, fwimage.Chip(b.chip), b.build
	m.fingerprints, m.overruled = b.fingerprints, b.overruled
	m.fields = make([]Field, 0, len(builtinFields))
	for i := range builtinFields {
		row := &builtinFields[i]
		if row.owner != index {
			continue
		}
		m.fields = append(m.fields, row.Field)
		if row.hasDefault {
			m.defaults[row.Key] = row.byDefault
		}
		if !row.remarks.isEmpty() {
			m.remarks[row.Key] = &row.remarks
		}
	}
	m.byKey = byKey(m.fields)
	return m
}
