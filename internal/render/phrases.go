package render

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/compare"
	"fwkit/internal/prose"
	"fwkit/internal/source"
	"fwkit/profiles"
)

// This file words results for every output format.

const unknown = "unknown"

// sampleNote is said of an image that is made for demonstration.
const sampleNote = "a sample, with no firmware code; it cannot be burnt"

func portsPhrase(t profiles.Traits) string {
	switch {
	case t.Ports == 0:
		return cmp.Or(t.Connector, unknown)
	case t.Connector == "":
		return fmt.Sprint(t.Ports)
	}
	return fmt.Sprintf("%d x %s", t.Ports, t.Connector)
}

func infiniBandPhrase(side source.Summary) string {
	switch {
	case !side.HasText:
		return "unknown: no INI text"
	case side.InfiniBand && side.StaleSize:
		return "unknown: the text was edited"
	case side.InfiniBand:
		return cmp.Or(strings.Join(side.InfiniBandSpeeds, ", "), "yes")
	case slices.ContainsFunc(side.TextOnly, inicfg.IsInfiniBandKey):
		return "no: its keys are text-only"
	}
	return "no InfiniBand keys"
}

func ethernetPhrase(t profiles.Traits) string {
	return cmp.Or(strings.ReplaceAll(strings.Join(t.EthernetSpeeds, ", "), "GbE,", ","), "speeds not stated")
}

// comparedEthernetPhrase marks a text beside an image, which also shows the speeds
// that are on by default.
func comparedEthernetPhrase(r *compare.Report, side source.Summary) string {
	besideImage := side.Kind != source.Image && (r.A.Kind == source.Image || r.B.Kind == source.Image)
	if besideImage && len(side.EthernetSpeeds) > 0 && !slices.Equal(r.A.EthernetSpeeds, r.B.EthernetSpeeds) {
		return ethernetPhrase(side.Traits) + " (by its text)"
	}
	return ethernetPhrase(side.Traits)
}

// answer is one of the questions that a comparison opens with.
type answer struct {
	question string
	span
}

func answers(r *compare.Report) []answer {
	all := []answer{{"Same chip?", chipAnswer(r)}, {"Same board?", boardAnswer(r)}}
	if r.Images != nil {
		all = append(all, answer{"Same code?", codeAnswer(r.Images)})
	}
	return append(all, answer{"INI keys", span{plain, keysPhrase(r)}})
}

func chipAnswer(r *compare.Report) span {
	switch r.SameChip {
	case compare.Yes:
		return span{good, fmt.Sprintf("Yes: %s.", r.A.Chip)}
	case compare.No:
		return span{danger, fmt.Sprintf("No: %s and %s. The other chip's firmware can kill a card.", r.A.Chip, r.B.Chip)}
	}
	return span{caution, "Unknown: one side does not name a known chip."}
}

func boardAnswer(r *compare.Report) span {
	var counts []string
	wiring := compare.Of(r.Circuit, inicfg.Wiring)
	for _, category := range []inicfg.Category{inicfg.Wiring, inicfg.Clock} {
		if n := len(compare.Of(r.Circuit, category)); n > 0 {
			counts = append(counts, prose.Plural(n, string(category)+" key"))
		}
	}
	keys := strings.Join(counts, " and ")
	switch {
	case r.SameBoard == compare.Yes && slices.ContainsFunc(r.Changes, profiles.IsInfiniBandWiring):
		return span{good, "Yes, but for the InfiniBand lane polarities, which only one side states."}
	case r.SameBoard == compare.Yes:
		return span{good, "Yes, as far as the wiring and clock keys tell."}
	case r.SameBoard == compare.No && len(wiring) > 0:
		return span{danger, "No: wired differently. One's firmware may not link on the other's circuit board."}
	case r.SameBoard == compare.No && keys != "":
		return span{danger, "No: they differ in " + keys + ". One's firmware may not boot on the other's circuit board."}
	case r.SameBoard == compare.No:
		return span{danger, "No: the chip or the number of ports differs."}
	case keys != "":
		return span{caution, "Unknown: only one side states " + keys + ", and the vendor's defaults are not known."}
	case r.Images != nil && r.Images.Unprompted:
		return span{caution, "Unknown: compiled bits differ that no key accounts for."}
	}
	return span{caution, "Unknown: there are no wiring keys to rely on."}
}

func codeAnswer(images *compare.Images) span {
	var same, different []string
	for _, part := range []struct {
		name string
		same bool
	}{{"firmware code", images.SameCode}, {"boot blocks", images.SameBoot}, {"ROM", images.SameROM}} {
		if part.same {
			same = append(same, part.name)
		} else {
			different = append(different, part.name)
		}
	}
	if different == nil {
		return span{good, "Yes: firmware code, boot blocks and ROM are identical."}
	}
	text := "No. Different: " + strings.Join(different, ", ") + "."
	if same != nil {
		text += " Identical: " + strings.Join(same, ", ") + "."
	}
	return span{caution, text}
}

func keysPhrase(r *compare.Report) string {
	switch {
	case !r.A.HasText || !r.B.HasText:
		return "Not compared: an image has no INI text."
	case r.Cosmetic:
		return "No difference. The texts differ in order, spacing, comments or spelling only."
	case len(r.Changes) == 0:
		return "No difference."
	}
	return countsPhrase(r.Changes) + "."
}

func countsPhrase(changes []inicfg.Change) string {
	added, removed, changed := compare.Count(changes)
	return fmt.Sprintf("%d added, %d removed, %d changed", added, removed, changed)
}

// caveats are the reasons not to take a side at its word.
func caveats(label string, side source.Summary) []string {
	var all []string
	if side.Damage != "" {
		all = append(all, fmt.Sprintf("%s: %s.", label, side.Damage))
	}
	if len(side.TextOnly) > 0 {
		all = append(all, fmt.Sprintf("%s has %s, on which a card will not act: %s.",
			label, prose.Plural(len(side.TextOnly), "text-only key"), prose.Some(side.TextOnly, 2)))
	}
	for _, drift := range side.Drift[:min(len(side.Drift), 5)] {
		all = append(all, fmt.Sprintf("%s has drift: %s.", label, drift))
	}
	if more := len(side.Drift) - 5; more > 0 {
		all = append(all, fmt.Sprintf("%s has drift in %d more; `fwkit verify` lists them.", label, more))
	}
	if side.StaleSize {
		all = append(all, label+" has a stale size word, as after an edit of the text alone, on which a card does not act.")
	}
	if side.Sample {
		all = append(all, label+" is "+sampleNote+".")
	}
	return all
}

func categoryTitle(category inicfg.Category, keys int) string {
	return strings.ToUpper(string(category)) + ", " + prose.Plural(keys, "key")
}

func categoryPhrase(category inicfg.Category) string {
	if category == inicfg.Other {
		return "no danger that we know of"
	}
	return "if wrong, " + category.Risk()
}

func signOf(kind inicfg.ChangeKind) span {
	switch kind {
	case inicfg.Added:
		return span{good, "+"}
	case inicfg.Removed:
		return span{danger, "-"}
	}
	return span{caution, "~"}
}

func valuesPhrase(c inicfg.Change) string {
	mark := func(value inicfg.Value, textOnly bool) string {
		if textOnly {
			return strings.TrimSpace(string(value) + " (text-only)")
		}
		return string(value)
	}
	switch c.Kind {
	case inicfg.Added:
		return mark(c.New, c.NewTextOnly)
	case inicfg.Removed:
		return mark(c.Old, c.OldTextOnly || c.NewTextOnly)
	}
	return mark(c.Old, c.OldTextOnly) + " -> " + mark(c.New, c.NewTextOnly)
}

const factsRemark = "what differs beside the settings"

func factSides(fact compare.Fact) (before, after string) {
	return cmp.Or(fact.Old, "none"), cmp.Or(fact.New, "none")
}

func wordsTitle(images *compare.Images) string {
	return "COMPILED SETTINGS, " + prose.Plural(len(images.Words), "word")
}

func wordPlace(w compare.WordChange) string { return fmt.Sprintf("table %d %#x", w.Table, w.Address) }

func wordPhrase(w compare.WordChange) string {
	switch {
	case w.Kind == inicfg.Added:
		return fmt.Sprintf("%08x, mask %08x", w.New, w.NewMask)
	case w.Kind == inicfg.Removed:
		return fmt.Sprintf("%08x, mask %08x", w.Old, w.OldMask)
	case w.OldMask != w.NewMask:
		return fmt.Sprintf("%08x -> %08x, mask %08x -> %08x", w.Old, w.New, w.OldMask, w.NewMask)
	}
	return fmt.Sprintf("%08x -> %08x", w.Old, w.New)
}

func wordCause(w compare.WordChange, keys int) string {
	cause := prose.Some(w.Keys, keys)
	if w.Unexplained == 0 || w.Kind != inicfg.Changed {
		return cause
	}
	return strings.TrimPrefix(cause+"; unexplained: "+bitsPhrase(w.Unexplained), "; ")
}

// bitsPhrase gives "bit 3" or "bits 0-2, 7".
func bitsPhrase(mask uint32) string {
	noun := "bits "
	if bits.OnesCount32(mask) == 1 {
		noun = "bit "
	}
	var runs []string
	for mask != 0 {
		low := bits.TrailingZeros32(mask)
		length := bits.TrailingZeros32(^(mask >> low))
		if runs = append(runs, fmt.Sprint(low)); length > 1 {
			runs[len(runs)-1] += fmt.Sprint("-", low+length-1)
		}
		mask &^= uint32(uint64(1)<<(low+length) - 1)
	}
	return noun + strings.Join(runs, ", ")
}

func wordsPhrase(images *compare.Images) string {
	if n := len(images.UnexplainedWords()); n > 0 {
		return fmt.Sprintf("%d with bits that the INI changes do not explain", n)
	}
	return "all follow from the changed keys"
}
