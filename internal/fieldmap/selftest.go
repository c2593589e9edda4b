package fieldmap

import (
	"math/bits"

	"fwkit/inicfg"
)

// This file tests learning on the references themselves. With the references A, B and C,
// it learns a map from A and B, predicts C's bits from C's text, and compares them with
// C's real bits. Then it does the same for A and for B.

// maxRounds limits how often the self-test learns a map, so that its time grows only in
// proportion to the number of references.
const maxRounds = 8

// Prediction says how well one reference's learnt bits follow from its text and
// the other references.
type Prediction struct {
	Right int `json:"right_bits"`
	Wrong int `json:"wrong_bits"`
	// Unknown bits vary among the references, and the others do not decide them.
	Unknown int `json:"unknown_bits"`
}

// selfTest leaves out one reference in each round. With more than eight references, it
// leaves out every eighth one.
func (m *Map) selfTest(references []*Reference, known []*Map) []Prediction {
	if len(references) < 2 {
		return nil
	}
	varying := m.groupedBits()
	predictions := make([]Prediction, len(references))
	rounds := min(maxRounds, len(references))
	for round := range rounds {
		var kept []*Reference
		var leftOut []int
		for index, reference := range references {
			if index%rounds == round {
				leftOut = append(leftOut, index)
			} else {
				kept = append(kept, reference)
			}
		}
		partial, _ := Learn(kept, known...) // It cannot fail, because the whole set did not.
		for _, index := range leftOut {
			predictions[index] = partial.predict(references[index], varying)
		}
	}
	return predictions
}

// groupedBits returns, for each word, the bits that are in some group.
func (m *Map) groupedBits() map[wordID]uint32 {
	grouped := map[wordID]uint32{}
	for _, g := range m.groups {
		for _, run := range g.runs {
			grouped[run.word()] |= run.Bits()
		}
	}
	return grouped
}

// predict compares what the map expects from a reference's text with its real bits.
func (m *Map) predict(reference *Reference, varying map[wordID]uint32) Prediction {
	check := predictionCheck{actual: newView(reference.tables, reference.text), predicted: map[wordID]uint32{}}
	for _, field := range m.fields {
		number, isNumber := reference.text.Value(field.Key).Number()
		if isNumber && field.Evidence == ByValue && !field.outgrownBy(number) {
			check.compare(field.Place, uint32(number), field.largest())
		}
	}
	for _, g := range m.groups {
		examples := m.examplesFor(g, reference.text)
		if len(examples) == 0 {
			continue
		}
		for _, run := range g.runs {
			check.compare(run.Place, run.values[examples[0]], run.bitsAlikeIn(examples))
		}
	}
	for word, varyingBits := range varying {
		notPredicted := varyingBits &^ check.predicted[word]
		check.result.Unknown += bits.OnesCount32(notPredicted)
	}
	return check.result
}

// examplesFor returns, for each key of a group, a reference that has the text's value.
// It returns nil if the text has a value that no reference has.
func (m *Map) examplesFor(g *group, text *inicfg.Document) []int {
	var examples []int
	for _, key := range g.keys {
		reference, found := m.columns[key].referenceWith(textValueOf(text, key))
		if !found {
			return nil
		}
		examples = append(examples, reference)
	}
	return examples
}

// bitsAlikeIn returns the bits of the run on which the given references all agree.
func (r bitRun) bitsAlikeIn(references []int) uint32 {
	var differing uint32
	for _, reference := range references {
		differing |= r.values[reference] ^ r.values[references[0]]
	}
	return r.largest() &^ differing
}

// predictionCheck counts the right and wrong bits for one reference.
type predictionCheck struct {
	actual    *View
	predicted map[wordID]uint32 // the bits that have been compared
	result    Prediction
}

// compare checks those bits of an expected value that the map is certain of.
func (c *predictionCheck) compare(place Place, expected, certain uint32) {
	differing := c.actual.read(place) ^ expected
	c.result.Wrong += bits.OnesCount32(certain & differing)
	c.result.Right += bits.OnesCount32(certain &^ differing)
	c.predicted[place.word()] |= certain << place.Bit
}
