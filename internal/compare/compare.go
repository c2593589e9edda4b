// Package compare turns two sources into one list of differences, for diff,
// review and the flash gate. Sources is its main call.
package compare

import (
	"slices"
	"sync"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/offer"
	"fwkit/internal/source"
	"fwkit/profiles"
	"fwkit/profiles/fieldmap"
)

// Answer is yes, no or unknown.
type Answer string

// The answers.
const (
	Yes     Answer = "yes"
	No      Answer = "no"
	Unknown Answer = "unknown"
)

// Report holds all that differs from A to B.
type Report struct {
	A        source.Summary `json:"a"`
	B        source.Summary `json:"b"`
	Differs  bool           `json:"differs"`
	SameChip Answer         `json:"same_chip"`
	// SameBoard judges by the wiring and clock keys that were compiled.
	SameBoard Answer `json:"same_board"`
	// Changes is empty unless both sides have a text.
	Changes []inicfg.Change `json:"changes"`
	// Marked lists keys that read the same but are text-only on one side.
	Marked []string `json:"marked"`
	// Cosmetic says that the texts differ in nothing but their form.
	Cosmetic bool `json:"cosmetic"`
	// Images is nil unless both sides are images.
	Images *Images `json:"images,omitempty"`

	// Circuit holds the changes on which SameBoard rests.
	Circuit          []inicfg.Change `json:"-"`
	copiedPolarities []string
	lines            func() map[keyID]int
}

// Sources compares two sources.
func Sources(a, b *source.Source) *Report {
	r := &Report{A: a.Summary(), B: b.Summary(), SameChip: Unknown, SameBoard: Unknown, Changes: []inicfg.Change{}, Marked: []string{}}
	if r.A.Chip != fwimage.UnknownChip && r.B.Chip != fwimage.UnknownChip {
		r.SameChip = answer(r.A.Chip == r.B.Chip)
	}
	var compiled []inicfg.Change
	if r.A.HasText && r.B.HasText {
		r.Changes = inicfg.Diff(a.Config, b.Config)
		compiled = r.Changes
		if len(r.A.TextOnly)+len(r.B.TextOnly) > 0 {
			compiled = inicfg.Diff(a.Config.Compiled(), b.Config.Compiled())
			r.Marked = keysOnlyIn(compiled, r.Changes)
		}
		for _, change := range r.Changes {
			if change.Kind == inicfg.Added && offer.FollowsEthernet(change.Key, b.Config, b.View) {
				r.copiedPolarities = append(r.copiedPolarities, change.Key)
			}
		}
		r.judgeBoard(compiled, a.Config)
		r.Cosmetic = len(r.Changes)+len(r.Marked) == 0 && string(a.Text) != string(b.Text)
	}
	if a.Image != nil && b.Image != nil {
		r.Images = compareImages(a, b, r.Changes, compiled)
		if r.Images.Unprompted && r.SameBoard == Yes {
			r.SameBoard = Unknown
		}
	}
	var from, to *inicfg.Document
	if b.Kind == source.INI {
		from, to = a.Config, b.Config
	}
	r.lines = sync.OnceValue(func() map[keyID]int { return linesOf(from, to) })
	r.Differs = len(r.Changes)+len(r.Marked) > 0 || r.A.HasText != r.B.HasText || r.Images.differ() ||
		(r.Images == nil && len(r.A.Drift)+len(r.B.Drift) > 0)
	return r
}

// judgeBoard says no only on a value that both sides state, or on the port
// count: a key that one side leaves out may have the other's value by default.
func (r *Report) judgeBoard(compiled []inicfg.Change, config *inicfg.Document) {
	for _, change := range compiled {
		if isCircuit(change.Category) && !profiles.IsInfiniBandWiring(change) {
			r.Circuit = append(r.Circuit, change)
		}
	}
	drifts := func(d fieldmap.Drift) bool { return isCircuit(inicfg.Describe("", d.Key).Category) }
	switch {
	case slices.ContainsFunc(r.Circuit, func(c inicfg.Change) bool { return c.Kind == inicfg.Changed }),
		r.A.Ports*r.B.Ports != 0 && r.A.Ports != r.B.Ports, r.SameChip == No:
		r.SameBoard = No
	case len(r.Circuit) == 0 && statesWiring(config) && !slices.ContainsFunc(slices.Concat(r.A.Drift, r.B.Drift), drifts):
		r.SameBoard = Yes
	}
}

func isCircuit(c inicfg.Category) bool { return c == inicfg.Wiring || c == inicfg.Clock }

func statesWiring(config *inicfg.Document) bool {
	return slices.ContainsFunc(config.Settings(), func(s inicfg.Setting) bool {
		return inicfg.Describe(s.Section, s.Key).Category == inicfg.Wiring
	})
}

func keysOnlyIn(changes, others []inicfg.Change) []string {
	other := map[string]bool{}
	for _, change := range others {
		other[change.Key] = true
	}
	keys := []string{}
	for _, change := range changes {
		if !other[change.Key] {
			keys = append(keys, change.Key)
		}
	}
	return keys
}

func answer(yes bool) Answer {
	if yes {
		return Yes
	}
	return No
}

// Count returns how many of the changes are of each kind.
func Count(changes []inicfg.Change) (added, removed, changed int) {
	kinds := map[inicfg.ChangeKind]int{}
	for _, change := range changes {
		kinds[change.Kind]++
	}
	return kinds[inicfg.Added], kinds[inicfg.Removed], kinds[inicfg.Changed]
}

// Of returns the changes of one category.
func Of(changes []inicfg.Change, category inicfg.Category) []inicfg.Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c inicfg.Change) bool { return c.Category != category })
}
