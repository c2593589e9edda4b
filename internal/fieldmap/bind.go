package fieldmap

import (
	"maps"
	"slices"

	"fwkit/fwimage"
	"fwkit/inicfg"
)

// This file decides which fields of which maps may be used on an image.

// Why a key that a map places has no field in an image.
const (
	whyOverruled    = "the references contradict the known place"
	whyDoubted      = "this image contradicts the place that fwkit assumed"
	whyContradicted = "its word contradicts the text, so it may have moved in this build"
	whyRefuted      = "this image's own code does not act on the known place, so it may have moved"
	whyUnconfirmed  = "nothing confirms its place in this build"
)

// Bind lays the built-in maps, and then those given, over an image and its INI text,
// which is nil if the image has none.
//
// On a build that a map is known for, all of its fields are used. On another build the
// image must confirm the map as a whole, and then each word must be confirmed by the
// keys that the text states in it.
func Bind(image *fwimage.Image, text *inicfg.Document, extra ...*Map) *View {
	tables := image.Tables()
	v := newView(tables, text.Compiled())
	v.origin = originOf(image, tables)
	v.bind(append(Builtin(), extra...), func() bool { return hasStaleSize(image, text) })
	return v
}

// binder holds what the maps' fits show together.
type binder struct {
	*View
	fits []fit
	// droppedKeys says why a key's fields are not used, whichever map has them.
	droppedKeys map[string]string
	// droppedWords holds the words of another build that the text contradicts.
	droppedWords map[wordID]bool
}

// bind asks staleSize only if it must: the answer needs every CRC.
func (v *View) bind(candidates []*Map, staleSize func() bool) {
	b := binder{View: v, droppedKeys: map[string]string{}, droppedWords: map[wordID]bool{}}
	for _, m := range candidates {
		if !m.maySuit(v.origin.chip) {
			continue
		}
		if f, fits := v.fitOf(m); fits {
			b.fits = append(b.fits, f)
			v.maps = append(v.maps, m)
		}
	}
	b.useOwnBuild()
	b.sortContradictions(staleSize)
	b.useFields()
	b.narrowGroups()
}

// useOwnBuild takes what holds for one build only: defaults, and what references show.
func (b *binder) useOwnBuild() {
	for _, f := range b.fits {
		if !f.known || !b.hasGroupsOf(f.Map) {
			continue
		}
		b.defaults = merged(b.defaults, f.defaults)
		b.proven = merged(b.proven, f.proven)
		for _, key := range f.overruled {
			b.droppedKeys[key] = whyOverruled
		}
		b.overruleByValue(f.Map)
		// Variation compares the image's keys with the references', so it needs a text.
		if len(f.references) > 0 && b.hasText {
			b.variation = f.variation
			b.overruleByVariation(f.Map)
		}
	}
}

func (b *binder) hasGroupsOf(m *Map) bool {
	lacking := func(r bitRun) bool { return b.word(r.Place) == nil }
	return !slices.ContainsFunc(m.groups, func(g *group) bool { return slices.ContainsFunc(g.runs, lacking) })
}

// sortContradictions decides what each key that disagrees means. A vendor's image
// outranks a doubtful place, unless something else shows that the image is doctored.
func (b *binder) sortContradictions(staleSize func() bool) {
	var doubtful, inOtherBuild []Drift
	doctored := false
	seen := map[Field]bool{}
	for _, f := range b.fits {
		for _, verdict := range f.verdicts {
			if verdict.Outcome == Agrees || seen[verdict.Field] || b.isDropped(verdict.Field) {
				continue
			}
			seen[verdict.Field] = true
			drift := verdict.drift()
			if !f.known {
				b.droppedWords[drift.word()] = true
				drift.MayHaveMoved = f.chip != b.origin.chip || drift.Evidence.readFromCode() || drift.Evidence.doubtful()
				inOtherBuild = append(inOtherBuild, drift)
			}
			if drift.Evidence.doubtful() {
				doubtful = append(doubtful, drift)
			} else if !drift.MayHaveMoved {
				doctored = true
			}
		}
	}
	b.droppedDrift = inOtherBuild
	if len(doubtful) == 0 || doctored || staleSize() {
		return
	}
	b.doubts = doubtful
	b.droppedDrift = slices.DeleteFunc(inOtherBuild, func(d Drift) bool { return d.Evidence.doubtful() })
	for _, drift := range doubtful {
		b.droppedKeys[drift.Key] = whyDoubted
	}
}

// isDropped spares a place that was learnt by value: that is what overrules the others.
func (b *binder) isDropped(field Field) bool {
	return b.droppedKeys[field.Key] != "" && field.Evidence != ByValue
}

// useFields takes each map's usable fields, except for bits that an earlier map has placed.
func (b *binder) useFields() {
	lacking := func(f Field) bool { return b.word(f.Place) == nil }
	if len(b.fits) == 1 && b.fits[0].known && len(b.droppedKeys)+len(b.proven) == 0 && b.hasWordsOf(b.fits[0].fields) {
		b.fields = b.fits[0].byKey
		b.remarks = b.fits[0].remarks
		return
	}
	var fields []Field
	taken := map[wordID]uint32{}
	b.remarks = map[string]*Remarks{}
	b.whyDropped = map[string]string{}
	for _, f := range b.fits {
		confirmed := f.confirmedWords()
		for _, field := range f.fields {
			if lacking(field) || taken[field.word()]&field.Bits() != 0 {
				continue
			}
			if why := b.reasonToDrop(f, field, confirmed); why != "" {
				b.whyDropped[field.Key] = why
				continue
			}
			fields = append(fields, field)
			taken[field.word()] |= field.Bits()
			if remarks := f.remarks[field.Key]; remarks != nil {
				b.remarks[field.Key] = remarks
			}
		}
	}
	b.fields = byKey(fields)
}

func (b *binder) reasonToDrop(f fit, field Field, confirmed map[wordID]bool) string {
	learntHere := f.known && field.Evidence == ByValue
	switch {
	case b.isRefuted(field.Place):
		return whyRefuted
	case b.isDropped(field):
		return b.droppedKeys[field.Key]
	case b.droppedWords[field.word()] && !learntHere:
		return whyContradicted
	case !f.known && !confirmed[field.word()]:
		return whyUnconfirmed
	}
	return ""
}

// merged returns the entries of both maps, of which the later win. It changes neither.
func merged[K comparable, V uint32 | bool](earlier, later map[K]V) map[K]V {
	if len(earlier) == 0 {
		return later
	}
	both := maps.Clone(earlier)
	maps.Copy(both, later)
	return both
}

// hasWordsOf looks a word up only once for a run of fields in it.
func (b *binder) hasWordsOf(fields []Field) bool {
	for i, field := range fields {
		seen := i > 0 && fields[i-1].word() == field.word() && fields[i-1].Mask == field.Mask
		if !seen && b.word(field.Place) == nil {
			return false
		}
	}
	return true
}

// Overruling returns a map that drops, in every image of this one's build, each place that this image
// contradicts. It is for an image that is known to be the vendor's. It returns nil if there is no such place.
func (l Layers) Overruling() *Map {
	v := l.View
	if len(l.ProvenDrift())+len(v.doubts) == 0 {
		return nil
	}
	m := newMap()
	m.name = "overruled by the vendor's image for " + l.Image.Info().PSID
	m.chip = v.origin.chip
	m.fingerprints = []string{v.origin.fingerprint}
	for _, drift := range slices.Concat(v.Drift(), v.doubts) {
		m.overruled = append(m.overruled, drift.Key)
	}
	for key, why := range v.whyDropped {
		if why == whyContradicted {
			m.overruled = append(m.overruled, key)
		}
	}
	return m
}
