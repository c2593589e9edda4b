package render

import (
	"fmt"

	"fwkit/internal/compare"
	"fwkit/internal/prose"
)

const (
	modelTitle  = "WHAT THE CARD OFFERS"
	modelRemark = "the firmware's own answers, in a model"
)

// modelNotes says in a sentence or two what the model found. a and b name the two sides.
func modelNotes(images *compare.Images, a, b string) []string {
	if images == nil || images.Model == nil {
		return nil
	}
	var notes []string
	const unanswered = "%s gives no answer about what it offers, because %s."
	if reason := images.Model.NoAnswerA; reason != "" {
		notes = append(notes, fmt.Sprintf(unanswered, a, reason))
	}
	if reason := images.Model.NoAnswerB; reason != "" {
		notes = append(notes, fmt.Sprintf(unanswered, b, reason))
	}
	var labels []string
	for _, change := range images.Model.Changes {
		labels = append(labels, change.Label())
	}
	if len(labels) > 0 {
		notes = append(notes, "The images differ in what the card offers. In a model, their own code gives "+
			"different answers for: "+prose.Some(labels, 3)+".")
	}
	return notes
}

func (p *Printer) modelChanges(model *compare.Model) {
	if model == nil || len(model.Changes) == 0 {
		return
	}
	p.heading(caution, modelTitle, modelRemark)
	var facts []compare.Fact
	for _, change := range model.Changes {
		facts = append(facts, compare.Fact{Name: change.Label(), Old: change.Old, New: change.New})
	}
	p.factRows(facts)
}

func (m *markdown) modelChanges(model *compare.Model) {
	if model == nil || len(model.Changes) == 0 {
		return
	}
	m.group(modelTitle, modelRemark, true, []string{"Answer", "Old", "New"}, len(model.Changes), func(i int) []string {
		change := model.Changes[i]
		return []string{change.Label(), change.Old, change.New}
	})
}
