package fieldmap

import (
	"maps"
	"slices"
)

// adoption is what the references together say about the fields of known maps.
type adoption struct {
	// usable holds the fields that at least one reference may use.
	usable  map[Field]bool
	remarks map[string]*Remarks
	// contradicted holds the keys whose field one reference contradicts, or whose word
	// it contradicts on another build.
	contradicted map[string]bool
	// stated holds the words in which some reference states a key.
	stated map[wordID]bool
}

// adopt takes over the known fields that the references confirm, and overrules those
// that they contradict. Learnt fields are not taken over: these references may show
// more of them.
func (l *learner) adopt(known []*Map) {
	a := adoption{
		usable: map[Field]bool{}, remarks: map[string]*Remarks{},
		contradicted: map[string]bool{}, stated: map[wordID]bool{},
	}
	for _, reference := range l.references {
		a.add(reference.view(known))
	}
	l.m.overruled = slices.Sorted(maps.Keys(a.contradicted))
	for _, field := range slices.SortedFunc(maps.Keys(a.usable), compareFields) {
		word := l.wordByID[field.word()]
		if a.contradicted[field.Key] || word.taken&field.Bits() != 0 {
			continue
		}
		word.taken |= field.Bits()
		if !a.stated[field.word()] {
			continue
		}
		l.place(field)
		l.settled[field.Key] = true
		l.readFromCode[field.Key] = field.Evidence.readFromCode()
		if remarks := a.remarks[field.Key]; remarks != nil {
			l.m.remarks[field.Key] = remarks
		}
	}
}

func (a adoption) add(v *View) {
	for field := range v.Fields() {
		if field.Evidence != ByValue {
			a.usable[field] = true
		}
	}
	maps.Copy(a.remarks, v.remarks)
	for _, setting := range v.text.Settings() {
		for _, field := range v.fields[setting.Key] {
			a.stated[field.word()] = true
		}
	}
	for _, drift := range v.Drift() {
		if drift.Evidence != ByValue && drift.Evidence != ByVariation {
			a.contradicted[drift.Key] = true
		}
	}
	for key, why := range v.whyDropped {
		if why != whyUnconfirmed && v.fields[key] == nil {
			a.contradicted[key] = true
		}
	}
}
