package fieldmap

import (
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/prose"
)

// This file applies a map's remarks to the keys that a compilation writes.

// explain adds the map's note, if it has one, to a rule.
func (r *Remarks) explain(rule string) string {
	if r.Note == "" {
		return rule
	}
	return rule + ": " + r.Note
}

// checkCompanions blocks a key that may change only together with others.
func (d *draft) checkCompanions(edits []inicfg.Edit) {
	for _, key := range d.written {
		remarks := d.from.remarks[key]
		if remarks == nil {
			continue
		}
		if remarks.Twin != "" && !d.to.sameValue(key, remarks.Twin) {
			d.block(key, "it changes only together with "+remarks.Twin)
		}
		missing := func(other string) bool {
			return !slices.ContainsFunc(edits, func(e inicfg.Edit) bool { return e.Key == other })
		}
		if slices.ContainsFunc(remarks.With, missing) {
			d.block(key, "it changes only together with all of "+prose.Some(remarks.With, len(remarks.With)))
		}
	}
}

func (v *View) sameValue(key, other string) bool {
	first, _ := v.Read(key)
	second, located := v.Read(other)
	return located && first.Value == second.Value
}

// doubts gives each doubt about a probable place that was written, once.
func (d *draft) doubts() []string {
	var notes []string
	keys := map[string][]string{}
	probable := func(f Field) bool { return f.Evidence == Probable }
	for _, key := range d.written {
		if !slices.ContainsFunc(d.from.fields[key], probable) {
			continue
		}
		note := "the place is only probable"
		if remarks := d.from.remarks[key]; remarks != nil && remarks.Note != "" {
			note = remarks.Note
		}
		if keys[note] == nil {
			notes = append(notes, note)
		}
		keys[note] = append(keys[note], key)
	}
	doubts := make([]string, len(notes))
	for i, note := range notes {
		doubts[i] = prose.Some(keys[note], 1) + ": " + note + "."
	}
	return doubts
}
