package evidence

import (
	"encoding/json"
	"slices"

	"fwkit/profiles/fieldmap"
)

// Outcome says what an image shows about a row of a map.
type Outcome string

// The outcomes. A zero agrees with almost any place, so it is counted apart.
const (
	Contradicts  Outcome = "contradicts"
	Confirms     Outcome = "confirms"
	ConfirmsZero Outcome = "confirms-with-zero"
	NotStated    Outcome = "not-stated"
	NoWord       Outcome = "no-word" // the image lacks the row's address, or masks it differently
)

// Outcomes lists them, the most telling first.
func Outcomes() []Outcome { return []Outcome{Contradicts, Confirms, ConfirmsZero, NotStated, NoWord} }

// Map holds each row of a field map against the images.
type Map struct {
	Name string `json:"name"`
	// UsedOn lists the images on which fwkit trusts the map.
	UsedOn []int `json:"used_on"`
	// Surprises are the values from which the map can be corrected or completed.
	Surprises []*Surprise `json:"surprises"`

	fieldMap *fieldmap.Map
	// outcomes has a list for each row, with one outcome for each image.
	outcomes  [][]Outcome
	surprises map[fieldmap.Verdict]*Surprise
}

// Surprise is a row that some images contradict, or that holds a value which the map cannot explain.
type Surprise struct {
	fieldmap.Verdict
	Images []int `json:"images"`
}

// Group is the rows on which each image has the same outcome.
type Group struct {
	Images map[Outcome][]int `json:"images"`
	Keys   []string          `json:"keys"`
}

func newMap(fieldMap *fieldmap.Map) *Map {
	return &Map{
		Name:      fieldMap.Name(),
		UsedOn:    []int{},
		Surprises: []*Surprise{},
		fieldMap:  fieldMap,
		outcomes:  make([][]Outcome, len(fieldMap.Fields())),
		surprises: map[fieldmap.Verdict]*Surprise{},
	}
}

func (m *Map) add(number int, view *fieldmap.View) {
	isUsed := slices.Contains(view.Maps(), m.fieldMap)
	if isUsed {
		m.UsedOn = append(m.UsedOn, number)
	}
	for row, verdict := range view.Verdicts(m.fieldMap) {
		m.outcomes[row] = append(m.outcomes[row], outcomeOf(verdict))
		if verdict.Outcome == fieldmap.Disagrees || (isUsed && m.cannotExplain(verdict)) {
			m.addSurprise(number, verdict)
		}
	}
}

func outcomeOf(verdict fieldmap.Verdict) Outcome {
	switch {
	case verdict.Outcome == fieldmap.Agrees && verdict.Value == 0:
		return ConfirmsZero
	case verdict.Outcome == fieldmap.Agrees:
		return Confirms
	case verdict.Outcome == fieldmap.Disagrees:
		return Contradicts
	case verdict.Outcome == fieldmap.NoWord:
		return NoWord
	}
	return NotStated
}

// cannotExplain reports a value whose name the map does not know, or a key that
// the text leaves out and that does not hold its default.
func (m *Map) cannotExplain(verdict fieldmap.Verdict) bool {
	if verdict.Outcome != fieldmap.NotStated {
		return false
	}
	usual, known := m.fieldMap.Default(verdict.Key)
	return verdict.Text != "" || (known && usual != verdict.Value)
}

func (m *Map) addSurprise(number int, verdict fieldmap.Verdict) {
	surprise := m.surprises[verdict]
	if surprise == nil {
		surprise = &Surprise{Verdict: verdict}
		m.surprises[verdict] = surprise
		m.Surprises = append(m.Surprises, surprise)
	}
	surprise.Images = append(surprise.Images, number)
}

// Groups puts every row into one group. Those with the most telling outcome come first.
func (m *Map) Groups() []Group {
	var groups []Group
	var groupOutcomes [][]Outcome
	for row, field := range m.fieldMap.Fields() {
		index := slices.IndexFunc(groupOutcomes, func(other []Outcome) bool { return slices.Equal(other, m.outcomes[row]) })
		if index < 0 {
			index = len(groups)
			groups = append(groups, Group{Images: imagesByOutcome(m.outcomes[row])})
			groupOutcomes = append(groupOutcomes, m.outcomes[row])
		}
		groups[index].Keys = append(groups[index].Keys, field.Key)
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return a.rank() - b.rank() })
	return groups
}

func imagesByOutcome(outcomes []Outcome) map[Outcome][]int {
	images := map[Outcome][]int{}
	for i, outcome := range outcomes {
		images[outcome] = append(images[outcome], i+1)
	}
	return images
}

func (g Group) rank() int {
	return slices.IndexFunc(Outcomes(), func(outcome Outcome) bool { return len(g.Images[outcome]) > 0 })
}

// MarshalJSON adds the Groups as "rows".
func (m *Map) MarshalJSON() ([]byte, error) {
	type withoutMethods Map
	return json.Marshal(struct {
		*withoutMethods
		Rows []Group `json:"rows"`
	}{(*withoutMethods)(m), m.Groups()})
}
