// Package compare turns two sources into one list of differences, for diff,
// review and the flash gate. Sources is its main call.
package compare

import (
	"slices"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/fieldmap"
	"fwkit/internal/firmware"
	"fwkit/internal/offer"
	"fwkit/internal/proof"
	"fwkit/internal/source"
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
	Unstated []Unstated `json:"unstated_changes"`
	// Marked lists keys that read the same but are text-only on one side.
	Marked []string `json:"marked"`
	// Cosmetic says that the texts differ in nothing but their form.
	Cosmetic bool `json:"cosmetic"`
	// Whole is false where an image meets a text. Only its text and its located bits are compared then.
	Whole bool `json:"compared_whole"`
	// Deciding has the few keys that best explain why the boards or their ports differ.
	Deciding []inicfg.Change `json:"-"`
	// Images is nil unless both sides are images.
	Images *Images `json:"images,omitempty"`

	// Board is what SameBoard rests on.
	Board Board `json:"-"`

	showsWiring bool
	// protocolKeys are the InfiniBand lane polarities whose change is none of the wiring.
	protocolKeys []string
	lines        map[keyID]int
}

// Unstated is a compiled value that differs where the texts show no change. A side that lacks the word is empty.
type Unstated struct {
	fieldmap.Field
	Old inicfg.Value `json:"old"`
	New inicfg.Value `json:"new"`
}

// Sources compares two firmwares.
func Sources(a, b *firmware.Firmware) *Report {
	if differInSettingsAlone(a, b) {
		a, b = proof.Applied(a), proof.Applied(b)
	}
	r := &Report{
		A: source.Summarize(a), B: source.Summarize(b), SameChip: offer.Unknown, showsWiring: showsWiring(a, b),
		Changes: []inicfg.Change{}, Unstated: []Unstated{}, Marked: []string{},
	}
	if r.A.Chip != fwimage.UnknownChip && r.B.Chip != fwimage.UnknownChip {
		r.SameChip = offer.AnswerOf(r.A.Chip == r.B.Chip)
	}
	differences := firmware.Diff(a, b)
	r.compareTexts(a, b, differences)
	for _, d := range differences {
		if d.Place != nil && !d.InText {
			r.Unstated = append(r.Unstated, Unstated{Field: *d.Place, Old: d.Old.Value, New: d.New.Value})
		}
		if d.Change == firmware.CopiedPolarity || (d.Change == firmware.LostPolarity && !r.B.InfiniBand) {
			r.protocolKeys = append(r.protocolKeys, d.Key)
		}
	}
	if firmware.BothAreImages(a, b) {
		r.Images = r.compareImages(a, b, differences)
	}
	r.Whole = (a.Image == nil) == (b.Image == nil)
	r.JudgeBoard(boardOf(a, b, differences))
	r.Deciding = r.decidingKeys(differences)
	if b.Kind == firmware.FromINI {
		r.lines = linesOfChanges(a.Config, b.Config, r.Changes)
	}

	textsDiffer := len(r.Changes)+len(r.Marked) > 0 || r.A.HasText != r.B.HasText
	// Beside a text, an image with drift differs even if its own text is the same.
	driftBesideText := r.Images == nil && len(r.A.Drift)+len(r.B.Drift)+len(r.Unstated) > 0
	r.Differs = textsDiffer || r.Images.differ() || driftBesideText || r.HasForeignCode()
	return r
}

func differInSettingsAlone(a, b *firmware.Firmware) bool {
	return firmware.BothAreImages(a, b) && !a.View.OfMappedBuild() && firmware.SameBuild(a, b) &&
		!firmware.SameTables(a, b)
}

// HasForeignCode reports an image beside a text, whose code is known not to be the vendor's.
func (r *Report) HasForeignCode() bool {
	return !r.Whole && (r.A.Code == firmware.OtherCode || r.B.Code == firmware.OtherCode)
}

func (r *Report) compareTexts(a, b *firmware.Firmware, differences []firmware.Difference) {
	if a.Config == nil || b.Config == nil {
		return
	}
	r.Changes = inicfg.Diff(a.Config, b.Config)
	shown := map[string]bool{}
	for _, change := range r.Changes {
		shown[change.Key] = true
	}
	for _, d := range differences {
		switch {
		case !d.InText || shown[d.Key]:
		case d.Old.TextOnly || d.New.TextOnly:
			r.Marked = append(r.Marked, d.Key)
		default: // The first values agree, and one text has a second.
			stated, _ := b.Config.Lookup(d.Key)
			r.Changes = append(r.Changes, inicfg.Change{
				Section: stated.Section, Key: d.Key, Kind: inicfg.Changed, Category: d.Category,
				Old: d.Old.Recorded, New: d.New.Recorded,
			})
		}
	}
	r.Cosmetic = len(r.Changes)+len(r.Marked) == 0 && string(a.Text) != string(b.Text)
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
