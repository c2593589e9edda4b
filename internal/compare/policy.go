package compare

import (
	"slices"

	"fwkit/inicfg"
)

// Concern is a difference that no change of a key accounts for.
type Concern string

// The concerns.
const (
	Damage          Concern = "damage"
	CodeChanged     Concern = "code"
	ROMChanged      Concern = "rom"
	HeaderChanged   Concern = "header"
	UnexplainedBits Concern = "unexplained"
	Drift           Concern = "drift"
	// Unchecked is for a review that has nothing to compare a file, or a part, with.
	Unchecked Concern = "unchecked"
)

// Waivable lists the concerns that a Policy can allow.
func Waivable() []Concern {
	return []Concern{CodeChanged, ROMChanged, HeaderChanged, UnexplainedBits, Drift}
}

// Concerns returns those of a report, the gravest first.
func (r *Report) Concerns() []Concern {
	found := map[Concern]bool{
		Damage:          r.B.Damage != "",
		CodeChanged:     r.HasForeignCode(),
		UnexplainedBits: r.A.HasText != r.B.HasText,
		Drift:           len(r.B.Drift) > 0 || (r.Images == nil && len(r.A.Drift) > 0),
	}
	if i := r.Images; i != nil {
		found[UnexplainedBits] = found[UnexplainedBits] || len(i.UnexplainedWords()) > 0
		found[Drift] = found[Drift] || len(i.Inert) > 0 || (r.B.StaleSize && len(r.Changes) > 0)
		// With one code, the vendor's compiler gives the same bits for the same text.
		found[Drift] = found[Drift] || (i.SameCode && r.A.HasText && r.B.HasText && len(r.Unstated) > 0)
		for _, fact := range i.Facts {
			found[i.concernOf(fact)] = true
		}
	}
	return slices.DeleteFunc(append([]Concern{Damage}, Waivable()...), func(c Concern) bool { return !found[c] })
}

// concernOf is empty for a fact that counts as a change of keys.
func (i *Images) concernOf(fact Fact) Concern {
	switch {
	case fact.Part == Code:
		return CodeChanged
	case fact.Part == ROM:
		return ROMChanged
	case fact.Part == Header:
		return HeaderChanged
	case fact.Part != Layout || fact.Name == problemsItem:
		return ""
	case fact.Name == sectionsItem && (!i.SameCode || !i.SameBoot || !i.SameROM):
		return "" // other code or another ROM explains other sections
	}
	return UnexplainedBits
}

// Categories returns those in which keys change, the most dangerous first. An
// image's GUIDs, PSID and version count as identity.
func (r *Report) Categories() []inicfg.Category {
	found := map[inicfg.Category]bool{}
	for _, change := range r.Changes {
		found[r.riskOf(change)] = true
	}
	for _, difference := range r.Unstated {
		found[inicfg.Describe("", difference.Key).Category] = true
	}
	for _, key := range r.Marked {
		found[inicfg.Describe("", key).Category] = true
	}
	if r.Images != nil {
		for _, fact := range r.Images.Facts {
			found[inicfg.Identity] = found[inicfg.Identity] || fact.Part == Identity || fact.Part == Labels
			found[inicfg.Other] = found[inicfg.Other] || fact.Name == problemsItem
		}
	}
	return slices.DeleteFunc(inicfg.Categories(), func(c inicfg.Category) bool { return !found[c] })
}

// riskOf counts an InfiniBand polarity that is a copy of the Ethernet one with the protocol
// keys: it changes no wiring.
func (r *Report) riskOf(change inicfg.Change) inicfg.Category {
	if slices.Contains(r.protocolKeys, change.Key) {
		return inicfg.Protocol
	}
	return change.Category
}

// Policy says which differences fail a check. Under its zero value all do.
type Policy struct {
	// FailOn limits the key changes that fail to these categories.
	FailOn []inicfg.Category
	Allow  []Concern
}

// Stops reports whether a change of a key in this category fails.
func (p Policy) Stops(category inicfg.Category) bool {
	return len(p.FailOn) == 0 || slices.Contains(p.FailOn, category)
}

// Failures names the concerns and categories that fail.
func (p Policy) Failures(concerns []Concern, categories []inicfg.Category) []string {
	names := []string{}
	for _, concern := range concerns {
		if !slices.Contains(p.Allow, concern) {
			names = append(names, string(concern))
		}
	}
	for _, category := range categories {
		if p.Stops(category) {
			names = append(names, string(category))
		}
	}
	return names
}

// Judge returns the Failures of a report. Equal sources have none.
func (p Policy) Judge(r *Report) []string {
	if !r.Differs {
		return []string{}
	}
	return p.Failures(r.Concerns(), r.Categories())
}
