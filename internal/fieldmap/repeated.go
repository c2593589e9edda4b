package fieldmap

import (
	"slices"

	"fwkit/inicfg"
)

// RepeatedKeys returns the values of each key that a text states in several ways, in one section or in two.
// Which of them the vendor's compiler took is unknown.
func RepeatedKeys(text *inicfg.Document) map[string][]inicfg.Value {
	repeated := map[string][]inicfg.Value{}
	for _, setting := range append(text.Settings(), text.Repeats()...) {
		first := text.Value(setting.Key)
		if inicfg.Equal(setting.Key, first, setting.Value) {
			continue
		}
		if repeated[setting.Key] == nil {
			repeated[setting.Key] = []inicfg.Value{first}
		}
		repeated[setting.Key] = append(repeated[setting.Key], setting.Value)
	}
	return repeated
}

// holdsARepeat reports a field that has one of the values of a repeated key. The bits then decide among them.
func (v *View) holdsARepeat(field Field, remarks *Remarks) bool {
	return slices.ContainsFunc(v.repeated[field.Key], func(value inicfg.Value) bool {
		return v.judge(field, remarks, textValue{value, true}).Outcome == Agrees
	})
}
