package compare

import (
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/offer"
	"fwkit/internal/source"
	"fwkit/profiles"
	"fwkit/profiles/fieldmap"
)

// This file judges whether two sources are for the same circuit board.

// judgeBoard says no only on a value that is known on both sides, or on the port count:
// a key that one side leaves out may have the other's value by default.
func (r *Report) judgeBoard(a, b *source.Source, compiled []inicfg.Change) {
	r.Circuit = circuitChanges(a, b, compiled, r.Unstated)
	bothKnown := func(c inicfg.Change) bool { return c.Kind == inicfg.Changed }
	portsDiffer := r.A.Ports != 0 && r.B.Ports != 0 && r.A.Ports != r.B.Ports
	switch {
	case slices.ContainsFunc(r.Circuit, bothKnown) || portsDiffer || r.SameChip == offer.No:
		r.SameBoard = offer.No
	case len(r.Circuit) == 0 && r.showsWiring(a, b) && !r.hasDoubts():
		r.SameBoard = offer.Yes
	default:
		r.SameBoard = offer.Unknown
	}
}

// circuitChanges lists the wiring and clock keys that differ. Where a text leaves a key
// out, the compiled value stands in for it.
func circuitChanges(a, b *source.Source, compiled []inicfg.Change, unstated []fieldmap.Difference) []inicfg.Change {
	var circuit []inicfg.Change
	for _, change := range compiled {
		if !isCircuit(change.Category) || profiles.IsInfiniBandWiring(change) {
			continue
		}
		change = withCompiledValue(change, a.View, b.View)
		if change.Kind != inicfg.Changed || !inicfg.Equal(change.Key, change.Old, change.New) {
			circuit = append(circuit, change)
		}
	}
	for _, difference := range unstated {
		info := inicfg.Describe("", difference.Key)
		_, isPolarity := offer.EthernetTwin(difference.Key)
		if isCircuit(info.Category) && !isPolarity {
			circuit = append(circuit, inicfg.Change{
				Section: info.Section, Key: difference.Key, Kind: inicfg.Changed, Category: info.Category,
				Old: difference.Old, New: difference.New,
			})
		}
	}
	return circuit
}

func withCompiledValue(change inicfg.Change, before, after *fieldmap.View) inicfg.Change {
	if held, located := before.Value(change.Key); located && change.Kind == inicfg.Added {
		change.Kind = inicfg.Changed
		change.Old = held
	}
	if held, located := after.Value(change.Key); located && change.Kind == inicfg.Removed {
		change.Kind = inicfg.Changed
		change.New = held
	}
	return change
}

// showsWiring reports whether there was anything to compare.
func (r *Report) showsWiring(a, b *source.Source) bool {
	if r.A.HasText && r.B.HasText {
		return slices.ContainsFunc(a.Config.Settings(), func(s inicfg.Setting) bool {
			return inicfg.Describe(s.Section, s.Key).Category == inicfg.Wiring
		})
	}
	// Without a text, only equal bits show that the unlocated keys are equal too.
	return r.Images != nil && r.Images.SameCode && len(r.Images.Words) == 0 &&
		a.Image.HeaderWords() == b.Image.HeaderWords()
}

// hasDoubts reports bits that may be wiring, whatever the keys say.
func (r *Report) hasDoubts() bool {
	inCircuit := func(d fieldmap.Drift) bool { return isCircuit(inicfg.Describe("", d.Key).Category) }
	return slices.ContainsFunc(slices.Concat(r.A.Drift, r.B.Drift), inCircuit) || (r.Images != nil && r.Images.Unprompted)
}

func isCircuit(c inicfg.Category) bool { return c == inicfg.Wiring || c == inicfg.Clock }
