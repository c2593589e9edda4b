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
	"fwkit/profiles/fieldmap"
)

// Report holds all that differs from A to B. It keeps neither of the two sources.
type Report struct {
	A        source.Summary `json:"a"`
	B        source.Summary `json:"b"`
	Differs  bool           `json:"differs"`
	SameChip offer.Answer   `json:"same_chip"`
	// SameBoard judges by the wiring and clock keys that were compiled.
	SameBoard offer.Answer `json:"same_board"`
	// Changes is empty unless both sides have a text.
	Changes []inicfg.Change `json:"changes"`
	// Unstated lists the compiled values that differ where the texts show no change.
	Unstated []fieldmap.Difference `json:"unstated_changes"`
	// Marked lists keys that read the same but are text-only on one side.
	Marked []string `json:"marked"`
	// Cosmetic says that the texts differ in nothing but their form.
	Cosmetic bool `json:"cosmetic"`
	// Images is nil unless both sides are images.
	Images *Images `json:"images,omitempty"`

	// Circuit holds the changes on which SameBoard rests.
	Circuit []inicfg.Change `json:"-"`
	// CopiedPolarities lists the InfiniBand polarities that one side states, as a copy of
	// the Ethernet ones. They are no change of the wiring.
	CopiedPolarities []string `json:"-"`
	lines            map[keyID]int
}

// Sources compares two sources.
func Sources(a, b *source.Source) *Report {
	r := &Report{
		SameChip: offer.Unknown, Changes: []inicfg.Change{}, Unstated: []fieldmap.Difference{}, Marked: []string{},
	}
	// Another core sums the sources up while this one compares them.
	var summaries sync.WaitGroup
	summaries.Go(func() {
		r.A = a.Summary()
		r.B = b.Summary()
	})
	compiled := r.compareTexts(a, b)
	if a.Image != nil && b.Image != nil {
		r.Images = compareImages(a, b, r.Changes, compiled)
		r.findUnstated(a, b, compiled)
	}
	summaries.Wait()
	if r.A.Chip != fwimage.UnknownChip && r.B.Chip != fwimage.UnknownChip {
		r.SameChip = offer.AnswerOf(r.A.Chip == r.B.Chip)
	}
	r.findCopiedPolarities(a, b)
	r.judgeBoard(a, b, compiled)

	if b.Kind == source.INI {
		r.lines = linesOfChanges(a.Config, b.Config, r.Changes)
	}

	textsDiffer := len(r.Changes)+len(r.Marked) > 0 || r.A.HasText != r.B.HasText
	// Beside a text, an image with drift differs even if its own text is the same.
	driftBesideText := r.Images == nil && len(r.A.Drift)+len(r.B.Drift) > 0
	r.Differs = textsDiffer || r.Images.differ() || driftBesideText
	return r
}

// compareTexts returns the changes between the texts that the settings were compiled from.
func (r *Report) compareTexts(a, b *source.Source) []inicfg.Change {
	if a.Config == nil || b.Config == nil {
		return nil
	}
	r.Changes = inicfg.Diff(a.Config, b.Config)
	compiled := r.Changes
	if len(a.Config.Marks())+len(b.Config.Marks()) > 0 {
		compiled = inicfg.Diff(a.Config.Compiled(), b.Config.Compiled())
		shown := keySet(r.Changes)
		for _, change := range compiled {
			if !shown[change.Key] {
				r.Marked = append(r.Marked, change.Key)
			}
		}
	}
	r.Cosmetic = len(r.Changes)+len(r.Marked) == 0 && string(a.Text) != string(b.Text)
	return compiled
}

func (r *Report) findUnstated(a, b *source.Source, compiled []inicfg.Change) {
	if len(r.Images.UnexplainedWords()) == 0 {
		return
	}
	listed := keySet(compiled)
	for _, difference := range fieldmap.Differences(a.View, b.View) {
		if !listed[difference.Key] {
			listed[difference.Key] = true
			r.Unstated = append(r.Unstated, difference)
		}
	}
}

func (r *Report) findCopiedPolarities(a, b *source.Source) {
	for _, change := range r.Changes {
		added := change.Kind == inicfg.Added && offer.FollowsEthernet(change.Key, b.Config, b.View)
		// Where InfiniBand stays, removing the key inverts its lanes.
		removed := change.Kind == inicfg.Removed && offer.FollowsEthernet(change.Key, a.Config, a.View) && !r.B.InfiniBand
		if added || removed {
			r.CopiedPolarities = append(r.CopiedPolarities, change.Key)
		}
	}
}

func keySet(changes []inicfg.Change) map[string]bool {
	keys := make(map[string]bool, len(changes))
	for _, change := range changes {
		keys[change.Key] = true
	}
	return keys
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
