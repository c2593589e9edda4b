package fieldmap

import (
	"slices"

	"fwkit/fwimage"
	"fwkit/internal/spelling"
)

// This file takes in what running an image's own code has shown about the places of a map.

// OfMappedBuild reports an image whose very build a built-in map was made for.
func (v *View) OfMappedBuild() bool {
	return v != nil && slices.ContainsFunc(Builtin(), func(m *Map) bool { return m.knows(v.origin) })
}

// Force writes a value into a key's places, for an experiment. It asks for no confirmation and obeys no rule.
// It fails if the tables lack a place.
func (m *Map) Force(tables []fwimage.Table, key string, value uint32) bool {
	v := newView(tables, nil)
	fields := m.byKey[key]
	if len(fields) == 0 || slices.ContainsFunc(fields, func(f Field) bool { return v.word(f.Place) == nil }) {
		return false
	}
	for _, field := range fields {
		v.set(field.Place, value)
	}
	l, hasChain := linksOf(fields, m.remarks[key])
	return !hasChain || l.switchIn(v, value != 0)
}

// Proof returns the words of a map that hold some keys, as a map for the build of a view. confirmed is false for
// a key that the code has refuted. Its words are then never written, whichever map places a key there.
func (m *Map) Proof(v *View, confirmed map[string]bool) *Map {
	proof := newMap()
	proof.name = m.name + ", as the image's own code shows it"
	proof.chip = v.origin.chip
	proof.fingerprints = []string{v.origin.fingerprint}
	proof.remarks = m.remarks
	proof.proven = map[wordID]bool{}
	for key, isConfirmed := range confirmed {
		for _, field := range m.byKey[key] {
			soFar, isTried := proof.proven[field.word()]
			proof.proven[field.word()] = isConfirmed && (soFar || !isTried)
		}
	}
	for _, field := range m.fields {
		if _, isTried := proof.proven[field.word()]; isTried {
			proof.fields = append(proof.fields, field)
		}
	}
	proof.byKey = byKey(proof.fields)
	return proof
}

// ConfirmedByCode reports a located key whose word the image's own code has confirmed.
func (v *View) ConfirmedByCode(key string) bool {
	reading, located := v.Read(key)
	return located && v.proven[reading.word()]
}

// RefutedByCode reports a key that has no place, because the image's own code has refuted the known one.
func (v *View) RefutedByCode(key string) bool {
	key = spelling.Key(key)
	return v != nil && v.fields[key] == nil && v.whyDropped[key] == whyRefuted
}

func (v *View) isRefuted(p Place) bool {
	isConfirmed, isTried := v.proven[p.word()]
	return isTried && !isConfirmed
}
