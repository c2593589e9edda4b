package fieldmap

import (
	"fmt"
	"slices"

	"fwkit/inicfg"
)

// Drift is a key for which the text and the compiled settings disagree, with no
// text-only mark to say so.
type Drift struct {
	Reading
	// Text is empty for a key that the text leaves out.
	Text inicfg.Value `json:"text"`
	// Others lists keys that may own the bits instead. They all disagree too.
	Others []string `json:"other_keys,omitempty"`
}

// String says what each layer holds.
func (d Drift) String() string {
	text := fmt.Sprintf("the text says %s = %s", d.Key, d.Text)
	if d.Text == "" {
		text = "the text leaves out " + d.Key
	}
	text += fmt.Sprintf(", but %s holds %#x", d.Place, d.Value)
	switch {
	case d.Evidence == Inferred:
		text += " (the place is inferred)"
	case len(d.Others) > 0:
		text += fmt.Sprintf(" (the place is that of a group of %d keys)", len(d.Others)+1)
	}
	return text
}

// Drift returns the keys that disagree.
func (v *View) Drift() []Drift {
	if v == nil {
		return nil
	}
	var drift []Drift
	for _, setting := range v.text.Settings() {
		drift = append(drift, v.fieldDrift(setting)...)
	}
	for _, g := range v.groups {
		for _, r := range g.runs {
			if len(g.keys) > 0 && v.vote(g, r, nil).orphans != 0 {
				drift = append(drift, Drift{Reading{Field{g.keys[0], r.Place, ByVariation}, v.read(r.Place)}, v.text.Value(g.keys[0]), slices.Clone(g.keys[1:])})
			}
		}
	}
	return drift
}

func (v *View) fieldDrift(setting inicfg.Setting) []Drift {
	var drift []Drift
	stated, isNumber := setting.Value.Number()
	for _, field := range v.fields[setting.Key] {
		if held := v.read(field.Place); (!isNumber || stated != uint64(held)) && !field.outgrownBy(stated) {
			drift = append(drift, Drift{Reading: Reading{field, held}, Text: setting.Value})
		}
	}
	return drift
}

// Contradicts reports whether the compiled settings speak against the text's
// value of a key: its field holds another, or none of the bits that may be its
// own are as in references with that value.
func (v *View) Contradicts(key string) bool {
	if v == nil {
		return false
	}
	key = inicfg.KeyName(key)
	if setting, stated := v.text.Lookup(key); stated && v.fields[key] != nil {
		return len(v.fieldDrift(setting)) > 0
	}
	expected := v.Expected(key)
	agrees := func(r Reading) bool { return r.Value^v.read(r.Place) != r.largest() }
	return len(expected) > 0 && !slices.ContainsFunc(expected, agrees)
}

// Expected returns the places that change with a key among a learnt map's
// references, and what they hold in those that share this image's value of it.
func (v *View) Expected(key string) []Reading {
	if v == nil {
		return nil
	}
	key = inicfg.KeyName(key)
	reference, seen := v.columns[key].find(cellOf(v.text, key))
	if !seen {
		return nil
	}
	var readings []Reading
	for _, g := range v.columns[key].groups {
		for _, r := range g.runs {
			readings = append(readings, Reading{Field{key, r.Place, ByVariation}, r.values[reference]})
		}
	}
	return readings
}
