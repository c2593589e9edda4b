package fieldmap

import (
	"fmt"
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/spelling"
)

// Drift is a key for which the text and the compiled settings disagree, with no
// text-only mark to say so.
type Drift struct {
	Reading
	// Text is empty for a key that the text leaves out.
	Text inicfg.Value `json:"text"`
	// Others lists keys that may own the bits instead. They all disagree too.
	Others []string `json:"other_keys,omitempty"`
	// MayHaveMoved says that the place is known only for another build or chip, so the
	// disagreement does not show that anyone edited the image.
	MayHaveMoved bool `json:"may_have_moved,omitempty"`
}

// String says what each layer holds.
func (d Drift) String() string {
	text := fmt.Sprintf("the text says %s = %s", d.Key, d.Text)
	if d.Text == "" {
		text = "the text leaves out " + d.Key
	}
	text += fmt.Sprintf(", but %s holds %#x", d.Place, d.Value)
	switch {
	case d.MayHaveMoved:
		text += " (the word may have moved in this build)"
	case d.Evidence.doubtful():
		text += fmt.Sprintf(" (the place is only %s)", d.Evidence)
	case len(d.Others) > 0:
		text += fmt.Sprintf(" (the place belongs to a group of %d keys)", len(d.Others)+1)
	}
	return text
}

// Drift returns the keys that disagree.
func (v *View) Drift() []Drift {
	if v == nil {
		return nil
	}
	return slices.Clone(v.drift())
}

func (v *View) findDrift() []Drift {
	var drift []Drift
	for _, verdict := range v.statedVerdicts(v.fields, v.remarks) {
		if verdict.Outcome == Disagrees {
			drift = append(drift, verdict.drift())
		}
	}
	return slices.Concat(drift, v.droppedDrift, v.groupDrift())
}

// groupDrift finds learnt bits that agree with none of the keys that could own them.
func (v *View) groupDrift() []Drift {
	var drift []Drift
	for _, g := range v.groups {
		for _, r := range g.runs {
			if len(g.keys) == 0 || v.propose(g, r, nil).contradicted == 0 {
				continue
			}
			field := Field{Key: g.keys[0], Place: r.Place, Evidence: ByVariation}
			drift = append(drift, Drift{
				Reading: Reading{field, v.read(r.Place)},
				Text:    v.text.Value(field.Key),
				Others:  slices.Clone(g.keys[1:]),
			})
		}
	}
	return drift
}

// Doubts returns the probable and inferred places that an otherwise sound image
// contradicts. They are not used on it, and they are not drift: the map is more likely
// to be wrong than the vendor.
func (v *View) Doubts() []Drift {
	if v == nil {
		return nil
	}
	return slices.Clone(v.doubts)
}

// Contradicts reports whether the compiled settings speak against the text's
// value of a key: its place holds another, even if that place is dropped for it, or none of
// the bits that may be its own are as in references with that value.
func (v *View) Contradicts(key string) bool {
	if v == nil {
		return false
	}
	key = spelling.Key(key)
	if text := textValueOf(v.text, key); text.stated && v.fields[key] != nil {
		disagrees := func(f Field) bool {
			return v.judge(f, v.remarks[key], text).Outcome == Disagrees && !v.holdsARepeat(f, v.remarks[key])
		}
		return slices.ContainsFunc(v.fields[key], disagrees)
	}
	isOfKey := func(d Drift) bool { return d.Key == key }
	if slices.ContainsFunc(v.droppedDrift, isOfKey) || slices.ContainsFunc(v.doubts, isOfKey) {
		return true
	}
	expected := v.Expected(key)
	someBitAgrees := func(r Reading) bool { return r.Value^v.read(r.Place) != r.largest() }
	return len(expected) > 0 && !slices.ContainsFunc(expected, someBitAgrees)
}

// Expected returns the places that change with a key among a learnt map's
// references, and what they hold in those that share this image's value of it.
func (v *View) Expected(key string) []Reading {
	if v == nil {
		return nil
	}
	key = spelling.Key(key)
	reference, seen := v.columns[key].referenceWith(textValueOf(v.text, key))
	if !seen {
		return nil
	}
	var readings []Reading
	for _, g := range v.columns[key].groups {
		for _, r := range g.runs {
			field := Field{Key: key, Place: r.Place, Evidence: ByVariation}
			readings = append(readings, Reading{field, r.values[reference]})
		}
	}
	return readings
}
