package fieldmap

import "fwkit/inicfg"

// Outcome says what an image shows about one row of a map.
type Outcome string

// The outcomes.
const (
	Agrees    Outcome = "agrees"
	Disagrees Outcome = "disagrees"
	// NotStated also covers a value that cannot be held against the field, such as a
	// board type whose number the map does not know.
	NotStated Outcome = "not-stated"
	// NoWord says that the image lacks the row's address, or masks it differently.
	NoWord Outcome = "no-word"
)

// Verdict is what an image shows about one row of a map.
type Verdict struct {
	Reading
	Outcome Outcome `json:"outcome"`
	// Text is empty for a key that the text leaves out.
	Text inicfg.Value `json:"text"`
}

// Verdicts holds each row of a map against the image, in the map's order. It does so
// whether or not the image confirms the map as a whole.
func (v *View) Verdicts(m *Map) []Verdict {
	if v == nil {
		return nil
	}
	verdicts := make([]Verdict, len(m.fields))
	for i, field := range m.fields {
		verdicts[i] = v.judge(field, m.remarks[field.Key], textValueOf(v.text, field.Key))
	}
	return verdicts
}

// statedVerdicts is Verdicts for the rows that agree or disagree, which are far fewer.
func (v *View) statedVerdicts(fields map[string][]Field, remarks map[string]*Remarks) []Verdict {
	settings := v.text.Settings()
	verdicts := make([]Verdict, 0, min(len(settings), len(fields)))
	for _, setting := range settings {
		for _, field := range fields[setting.Key] {
			verdict := v.judge(field, remarks[setting.Key], textValue{setting.Value, true})
			isDrift := verdict.Outcome == Disagrees && !v.holdsARepeat(field, remarks[setting.Key])
			if verdict.Outcome == Agrees || isDrift {
				verdicts = append(verdicts, verdict)
			}
		}
	}
	return verdicts
}

func (v *View) judge(field Field, remarks *Remarks, text textValue) Verdict {
	verdict := Verdict{Reading: Reading{Field: field}, Outcome: NoWord, Text: text.value}
	word := v.word(field.Place)
	if word == nil {
		return verdict
	}
	verdict.Value = field.valueIn(word.Value)
	stated, isNumber := remarks.Number(text.value)
	unknownName := !isNumber && remarks.hasNames()
	switch {
	case !text.stated || unknownName || field.outgrownBy(stated):
		verdict.Outcome = NotStated
	case isNumber && stated == uint64(verdict.Value):
		verdict.Outcome = Agrees
	default:
		verdict.Outcome = Disagrees
	}
	return verdict
}

func (v Verdict) drift() Drift { return Drift{Reading: v.Reading, Text: v.Text} }
