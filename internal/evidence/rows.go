package evidence

import (
	"encoding/json"
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/fieldmap"
	"fwkit/internal/firmware"
)

// Outcome says what an image shows about a row of a map.
type Outcome string

// The outcomes. A zero agrees with almost any place, so it is counted apart.
const (
	Contradicts  Outcome = "contradicts"
	Confirms     Outcome = "confirms"
	ConfirmsZero Outcome = "confirms-with-zero"
	// AgreesPatched proves nothing, because fwkit may have written both the text and the bits, by this very row.
	AgreesPatched Outcome = "agrees-but-patched"
	// UnknownValue means that the text states a value for which the map has no number.
	UnknownValue Outcome = "unknown-value"
	NotStated    Outcome = "not-stated"
	// NoWord means that the image lacks the row's address, or masks it differently.
	NoWord Outcome = "no-word"
)

// Outcomes lists them, the most telling first.
func Outcomes() []Outcome {
	return []Outcome{Contradicts, Confirms, ConfirmsZero, AgreesPatched, UnknownValue, NotStated, NoWord}
}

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
	fieldmap.Reading
	// Text is empty for a key that the text leaves out.
	Text   inicfg.Value `json:"text"`
	Images []int        `json:"images"`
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

func (m *Map) add(number int, image *firmware.Firmware) {
	isPatched := image.Edited()
	isUsed := slices.Contains(image.View.Maps(), m.fieldMap)
	if isUsed {
		m.UsedOn = append(m.UsedOn, number)
	}
	for row, verdict := range image.View.Verdicts(m.fieldMap) {
		outcome := outcomeOf(verdict, isPatched)
		m.outcomes[row] = append(m.outcomes[row], outcome)
		isUnusual := isUsed && outcome == NotStated && m.differsFromDefault(verdict.Reading)
		if outcome == Contradicts || outcome == UnknownValue || isUnusual {
			m.addSurprise(number, verdict)
		}
	}
}

func outcomeOf(verdict fieldmap.Verdict, isPatched bool) Outcome {
	switch {
	case verdict.Outcome == fieldmap.Agrees && isPatched:
		return AgreesPatched
	case verdict.Outcome == fieldmap.Agrees && verdict.Value == 0:
		return ConfirmsZero
	case verdict.Outcome == fieldmap.Agrees:
		return Confirms
	case verdict.Outcome == fieldmap.Disagrees:
		return Contradicts
	case verdict.Outcome == fieldmap.NoWord:
		return NoWord
	case verdict.Text != "":
		return UnknownValue
	}
	return NotStated
}

func (m *Map) differsFromDefault(reading fieldmap.Reading) bool {
	usual, known := m.fieldMap.Default(reading.Key)
	return known && usual != reading.Value
}

func (m *Map) addSurprise(number int, verdict fieldmap.Verdict) {
	surprise := m.surprises[verdict]
	if surprise == nil {
		surprise = &Surprise{Reading: verdict.Reading, Text: publicValue(verdict.Text, m.fieldMap.Remarks(verdict.Key))}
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
