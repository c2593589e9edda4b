package compare

import (
	"fmt"
	"slices"

	"fwkit/internal/firmware"
	"fwkit/internal/offer"
	"fwkit/internal/simulate"
	"fwkit/internal/stored"
)

// Model says how the answers of two images' own code differ, with nothing stored by mstconfig.
type Model struct {
	// NoAnswerA and NoAnswerB say why a side gave no answer. There are no Changes then.
	NoAnswerA string         `json:"no_answer_a,omitempty"`
	NoAnswerB string         `json:"no_answer_b,omitempty"`
	Changes   []AnswerChange `json:"changes"`
	// Caveats say that the build is not a listed one, and what could not be compared there.
	Caveats []string `json:"caveats,omitempty"`
}

// LacksAnswer reports that one side, or both, gave no answer.
func (m *Model) LacksAnswer() bool { return m.NoAnswerA != "" || m.NoAnswerB != "" }

// AnswerChange is one part of the firmware's answer that differs.
type AnswerChange struct {
	// Port is 0 for a change of the whole card, and for the same change on both ports.
	Port int    `json:"port,omitempty"`
	Name string `json:"name"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

// Label names the part, and its port if it has one.
func (c AnswerChange) Label() string {
	if c.Port == 0 {
		return c.Name
	}
	return fmt.Sprintf("%s (port %d)", c.Name, c.Port)
}

// askModel returns nil unless the model runs both images.
func askModel(a, b *firmware.Firmware) *Model {
	before, after := offer.Of(a, stored.Records{}), offer.Of(b, stored.Records{})
	if !before.ModelRuns() || !after.ModelRuns() {
		return nil
	}
	mayBeModelsFault := func(own, other offer.Offer) bool {
		return own.Silence != nil && !own.BlamesImage(other.Model != nil)
	}
	if mayBeModelsFault(before, after) || mayBeModelsFault(after, before) {
		return nil
	}
	model := &Model{Changes: []AnswerChange{}}
	if before.Silence != nil {
		model.NoAnswerA = before.Silence.Error()
	}
	if after.Silence != nil {
		model.NoAnswerB = after.Silence.Error()
	}
	if !model.LacksAnswer() {
		model.Changes = answerChanges(before.Model, after.Model)
		model.Caveats = after.Model.Caveats()
	}
	return model
}

func answerChanges(before, after *simulate.Answer) []AnswerChange {
	changes := changedFacts(0, before.Facts(), after.Facts())
	for i := range min(before.NumPorts, after.NumPorts) {
		for _, change := range changedFacts(i+1, before.Ports[i].Facts(), after.Ports[i].Facts()) {
			onPort1 := change
			onPort1.Port = 1
			if twin := slices.Index(changes, onPort1); twin >= 0 {
				changes[twin].Port = 0
			} else {
				changes = append(changes, change)
			}
		}
	}
	return changes
}

func changedFacts(port int, before, after []simulate.Fact) []AnswerChange {
	changes := []AnswerChange{}
	for i, old := range before {
		if old != after[i] {
			changes = append(changes, AnswerChange{Port: port, Name: old.Name, Old: old.Value, New: after[i].Value})
		}
	}
	return changes
}
