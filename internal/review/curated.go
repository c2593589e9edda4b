package review

import (
	"cmp"
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/firmware"
	"fwkit/internal/offer"
	"fwkit/profiles"
)

// curatedPatches names the curated patches that the changes apply and that the new text holds in full.
// It also returns the changes that belong to none of them.
func curatedPatches(changes []inicfg.Change, after *inicfg.Document) (names []string, rest []inicfg.Change) {
	names = []string{}
	rest = changes
	// without returns the changes that a patch does not make.
	without := func(changes []inicfg.Change, patch profiles.Patch) []inicfg.Change {
		return slices.DeleteFunc(slices.Clone(changes), func(c inicfg.Change) bool { return makes(patch, c, after) })
	}
	candidates := slices.DeleteFunc(profiles.Patches(), func(patch profiles.Patch) bool {
		return len(without(changes, patch)) == len(changes) || !holdsPatch(after, patch)
	})
	for len(candidates) > 0 {
		// One patch may include another, so the smallest one that covers the most changes goes first.
		best := slices.MinFunc(candidates, func(a, b profiles.Patch) int {
			return cmp.Or(len(without(rest, a))-len(without(rest, b)), len(a.Settings)-len(b.Settings))
		})
		remaining := without(rest, best)
		if len(remaining) == len(rest) {
			break
		}
		names = append(names, best.Name)
		rest = remaining
	}
	return names, rest
}

func holdsPatch(config *inicfg.Document, patch profiles.Patch) bool {
	again, err := profiles.ApplyToText(config, profiles.Request{Patches: []profiles.Patch{patch}})
	return err == nil && len(inicfg.Diff(config, again.Config)) == 0
}

func makes(patch profiles.Patch, change inicfg.Change, after *inicfg.Document) bool {
	copiesPolarities := slices.Contains(patch.Promises, offer.InfiniBand)
	twin, isPolarity := firmware.EthernetTwin(change.Key)
	isCopy := isPolarity && change.Kind == inicfg.Added && inicfg.Equal(twin, change.New, after.Value(twin))
	if copiesPolarities && isCopy {
		return true
	}
	if change.Kind == inicfg.Removed && slices.Contains(patch.DefaultWillDo, change.Key) {
		return true
	}
	return slices.ContainsFunc(patch.Settings, func(s inicfg.Setting) bool {
		return s.Section == change.Section && s.Key == change.Key && inicfg.Equal(s.Key, s.Value, change.New)
	})
}
