package fieldmap

import (
	"slices"

	"fwkit/inicfg"
)

// Difference is a field that holds another value in a second image.
type Difference struct {
	Field
	Old inicfg.Value `json:"old"`
	New inicfg.Value `json:"new"`
}

// Differences compares the compiled values of two images, whatever their texts say, in
// the order of the places. A field that only one image locates counts if the other is
// of the same build, or has no text that could confirm it.
func Differences(from, to *View) []Difference {
	if from == nil || to == nil {
		return nil
	}
	var differences []Difference
	seen := map[Place]bool{}
	compare := func(own, other *View) {
		for field := range own.Fields() {
			if other.word(field.Place) == nil {
				continue
			}
			before, after := from.read(field.Place), to.read(field.Place)
			if before == after || seen[field.Place] || !other.accepts(field, own) {
				continue
			}
			seen[field.Place] = true
			remarks := own.remarks[field.Key]
			differences = append(differences, Difference{
				Field: field, Old: remarks.spell(field.Key, before), New: remarks.spell(field.Key, after),
			})
		}
	}
	compare(from, to)
	compare(to, from)
	slices.SortFunc(differences, func(a, b Difference) int { return compareFields(a.Field, b.Field) })
	return differences
}

// accepts reports whether a field of another view can be read in this one too.
func (v *View) accepts(field Field, other *View) bool {
	samePlace := func(f Field) bool { return f.Place == field.Place }
	sameKey := func(d Drift) bool { return d.Key == field.Key }
	switch {
	case slices.ContainsFunc(v.fields[field.Key], samePlace):
		return true
	case slices.ContainsFunc(v.dropped, sameKey):
		return false
	}
	return v.origin.sameBuild(other.origin) || !v.hasText || slices.ContainsFunc(v.misplaced, sameKey)
}
