package fieldmap

// This file reports how much of a build a learnt map covers. Each key is counted once:
// it is located, or it is in a group, or it varies with no effect, or it never varies.

// Study is a learnt map, with what it covers and how well it predicts.
type Study struct {
	Map      *Map
	Coverage Coverage
	// Predictions has one entry for each reference, or none if there is only one. Each
	// comes from a map that was learnt without that reference.
	Predictions []Prediction
}

// NewStudy is Learn, followed by a test of the map.
func NewStudy(references []*Reference, known ...*Map) (*Study, error) {
	m, err := Learn(references, known...)
	if err != nil {
		return nil, err
	}
	return &Study{Map: m, Coverage: m.coverage(references), Predictions: m.selfTest(references, known)}, nil
}

// Coverage counts a build's keys by what a map knows about them. The keys that hold the
// board's names are not counted.
type Coverage struct {
	Keys    int `json:"keys"`
	Located int `json:"located"`
	// Grouped keys may own bits that others may own too.
	Grouped int `json:"grouped"`
	// Idle keys vary, and no bit varies with them.
	Idle []string `json:"without_effect"`
	// Constant keys are the same in all references, so nothing can be learnt about them.
	Constant int `json:"constant"`
}

func (m *Map) coverage(references []*Reference) Coverage {
	located := map[string]bool{}
	for _, field := range m.Fields() {
		located[field.Key] = true
	}
	coverage := Coverage{Idle: []string{}}
	for _, c := range columnsOf(references) {
		coverage.Keys++
		learnt := m.columns[c.key]
		switch {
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
