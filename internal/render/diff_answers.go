package render

import (
	"fmt"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/compare"
	"fwkit/internal/offer"
	"fwkit/internal/prose"
	"fwkit/profiles"
)

// This file words the questions that a comparison opens with.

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
	case offer.Yes:
		return span{good, fmt.Sprintf("Yes: %s.", r.A.Chip)}
	case offer.No:
		return span{danger, fmt.Sprintf("No: %s and %s. The other chip's firmware can kill a card.", r.A.Chip, r.B.Chip)}
	}
	return span{caution, "Unknown: one side does not name a known chip."}
}

func boardAnswer(r *compare.Report) span {
	const risk = "The firmware of one may not %s on the circuit board of the other."
	keys := circuitKeysPhrase(r)
	differs := r.SameBoard == offer.No
	switch {
	case r.SameBoard == offer.Yes && slices.ContainsFunc(r.Changes, profiles.IsInfiniBandWiring):
		return span{good, "Yes. Only one side sets the InfiniBand lane polarities, which is usual."}
	case r.SameBoard == offer.Yes:
		return span{good, "Yes, as far as the wiring and clock keys tell."}
	case differs && len(compare.Of(r.Circuit, inicfg.Wiring)) > 0:
		return span{danger, "No: wired differently. " + fmt.Sprintf(risk, "link")}
	case differs && keys != "":
		return span{danger, "No: they differ in " + keys + ". " + fmt.Sprintf(risk, "boot")}
	case differs:
		return span{danger, "No: the chip or the number of ports differs."}
	case keys != "":
		return span{caution, "Unknown: only one side states " + keys + ", and the vendor's defaults are not known."}
	case r.Images != nil && r.Images.Unprompted:
		return span{caution, "Unknown: some compiled bits differ, and no key explains them."}
	}
	return span{caution, "Unknown: there are no wiring keys to rely on."}
}

func circuitKeysPhrase(r *compare.Report) string {
	var counts []string
	for _, category := range []inicfg.Category{inicfg.Wiring, inicfg.Clock} {
		if n := len(compare.Of(r.Circuit, category)); n > 0 {
			counts = append(counts, prose.Plural(n, string(category)+" key"))
		}
	}
	return strings.Join(counts, " and ")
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
