package fieldmap

import (
	"math/bits"
	"slices"
)

// folds bounds how often the self-test learns anew, which keeps it linear.
const folds = 8

// Study is a learnt map, with what it covers and how well it predicts.
type Study struct {
	Map      *Map
	Coverage Coverage
	// Predictions has one entry for each reference, or none for a lone one. Each
	// comes from a map that was learnt without that reference.
	Predictions []Prediction
}

// NewStudy is Learn, followed by a test of the map.
func NewStudy(references []*Reference, known ...*Map) (*Study, error) {
	m, err := Learn(references, known...)
	if err != nil {
		return nil, err
	}
	return &Study{m, m.coverage(references), m.selfTest(references, known)}, nil
}

// Coverage counts a build's keys, but for the board's names, by what a map knows.
type Coverage struct {
	Keys    int `json:"keys"`
	Located int `json:"located"`
	// Grouped keys may own bits that others may own too.
	Grouped int `json:"grouped"`
	// Idle keys vary, and no bit varies with them.
	Idle []string `json:"without_effect"`
	// Constant keys are the same in all references, so that nothing shows.
	Constant int `json:"constant"`
}

func (m *Map) coverage(references []*Reference) Coverage {
	located := map[string]bool{}
	for _, field := range m.Fields() {
		located[field.Key] = true
	}
	coverage := Coverage{Idle: []string{}}
	for _, c := range newLearner(references).columns {
		coverage.Keys++
		switch learnt := m.columns[c.key]; {
		case located[c.key]:
			coverage.Located++
		case learnt == nil:
			coverage.Constant++
		case learnt.groups == nil:
			coverage.Idle = append(coverage.Idle, c.key)
		default:
			coverage.Grouped++
		}
	}
	return coverage
}

// Prediction says how well one reference's learnt bits follow from its text and
// the other references.
type Prediction struct {
	Right int `json:"right_bits"`
	Wrong int `json:"wrong_bits"`
	// Unknown bits vary among the references, and the others do not decide them.
	Unknown int `json:"unknown_bits"`
}

// selfTest leaves out each reference in turn or, of more than eight, each eighth.
func (m *Map) selfTest(references []*Reference, known []*Map) []Prediction {
	if len(references) < 2 {
		return nil
	}
	varying := map[wordID]uint32{}
	for _, g := range m.groups {
		for _, r := range g.runs {
			varying[r.word()] |= r.Bits()
		}
	}
	predictions, parts := make([]Prediction, len(references)), min(folds, len(references))
	for part := range parts {
		var others []*Reference
		for r, reference := range references {
			if r%parts != part {
				others = append(others, reference)
			}
		}
		partial, _ := Learn(others, known...) // the whole set was of one build
		for r := part; r < len(references); r += parts {
			predictions[r] = partial.predict(references[r], varying)
		}
	}
	return predictions
}

func (m *Map) predict(reference *Reference, varying map[wordID]uint32) Prediction {
	view, p, decided := newView(reference.tables, reference.text), Prediction{}, map[wordID]uint32{}
	judge := func(place Place, value, certain uint32) {
		wrong := (view.read(place) ^ value) & certain
		p.Right, p.Wrong = p.Right+bits.OnesCount32(certain&^wrong), p.Wrong+bits.OnesCount32(wrong)
		decided[place.word()] |= certain << place.Bit
	}
	for _, field := range m.fields {
		if n, ok := reference.text.Value(field.Key).Number(); ok && field.Evidence == ByValue && !field.outgrownBy(n) {
			judge(field.Place, uint32(n), field.largest())
		}
	}
	for _, g := range m.groups {
		like := make([]int, len(g.keys))
		for i, key := range g.keys {
			if r, seen := m.columns[key].find(cellOf(reference.text, key)); seen {
				like[i] = r
			} else {
				like[i] = -1
			}
		}
		if len(like) == 0 || slices.Contains(like, -1) {
			continue
		}
		for _, r := range g.runs {
			certain := r.largest()
			for _, other := range like {
				certain &^= r.values[other] ^ r.values[like[0]]
			}
			judge(r.Place, r.values[like[0]], certain)
		}
	}
	for word, open := range varying {
		p.Unknown += bits.OnesCount32(open &^ decided[word])
	}
	return p
}
