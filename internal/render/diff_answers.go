package render

import (
	"fmt"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/compare"
	"fwkit/internal/finding"
	"fwkit/internal/firmware"
	"fwkit/internal/offer"
	"fwkit/internal/prose"
)

// This file words the questions that a comparison opens with.

// answer is one of the questions that a comparison opens with.
type answer struct {
	question string
	span
}

func answers(r *compare.Report) []answer {
	all := []answer{{"Same chip?", chipAnswer(r)}, {"Same board?", boardAnswer(r)}}
	switch {
	case r.Images != nil:
		all = append(all, answer{"Same code?", codeAnswer(r.Images)})
	case r.HasForeignCode():
		all = append(all, answer{"Same code?", span{danger, "No: the image's code is not the vendor's."}})
	case !r.Whole && r.B.Code == firmware.VendorsCode:
		all = append(all, answer{"Same code?", span{plain, "A has no code. That of B is the vendor's."}})
	case !r.Whole:
		all = append(all, answer{"Same code?", span{caution, "Not compared: one side has settings only."}})
	}
	if r.A.Maker != "" && r.B.Maker != "" && !r.A.Sample && !r.B.Sample {
		all = append(all, answer{"Origin", span{plain, fmt.Sprintf("A: %s. B: %s.", r.A.Maker, r.B.Maker)}})
	} else if !r.Whole && !r.B.Sample {
		all = append(all, originAnswers("Origin of B", r.B.Origin)...)
	}
	return append(all, answer{"INI keys", span{plain, keysPhrase(r)}})
}

// originAnswers is empty for a text. It leaves the download to the next step.
func originAnswers(label string, origin firmware.Origin) []answer {
	if origin.Maker == "" {
		return nil
	}
	origin.Fetch = finding.Command{}
	return []answer{{label, span{toneOfMaker(origin.Maker), origin.OriginPhrase() + "."}}}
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
	board := r.Board
	keysThat := func(change firmware.Change) string { return prose.Some(board.CircuitKeys(change), 2) }
	switch {
	case r.SameBoard == offer.Yes:
		return span{good, "Yes, as far as the wiring and clock keys tell."}
	case r.SameBoard == offer.Unknown && keysThat(firmware.Changed) != "":
		return span{caution, "Unknown: the texts differ in " + keysThat(firmware.Changed) + ", but one cannot be believed."}
	case board.KeysOf(inicfg.Wiring, firmware.Changed) != nil:
		return span{danger, "No: wired differently. " + fmt.Sprintf(risk, "link")}
	case keysThat(firmware.Changed) != "":
		return span{danger, "No: they differ in " + keysThat(firmware.Changed) + ". " + fmt.Sprintf(risk, "boot")}
	case r.SameBoard == offer.No:
		return span{danger, "No: the chip or the number of ports differs."}
	case keysThat(firmware.OneSided) != "":
		return span{caution, "Unknown: only one side states " + keysThat(firmware.OneSided) +
			", and the vendor's defaults are not known."}
	case keysThat(firmware.Doubtful) != "":
		return span{caution, "Unknown: the texts agree, but the bits of " + keysThat(firmware.Doubtful) + " may differ."}
	case board.HeaderDiffers:
		return span{caution, "Unknown: the header words differ, and they are reported to set the clocks."}
	case r.Images != nil && r.Images.Unprompted:
		return span{caution, "Unknown: some compiled bits differ, and no key explains them."}
	case keysThat(firmware.LostPolarity) != "":
		return span{caution, "For Ethernet it is. B lacks A's InfiniBand lane polarities, as Ethernet firmware does."}
	case r.CircuitDrift() != nil:
		return span{caution, "Unknown: a text disagrees with its own bits on " + prose.Some(r.CircuitDrift(), 2) + "."}
	case board.Incomplete != "":
		return span{caution, "Unknown: " + board.Incomplete + "."}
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
		return "The same. The texts differ in order, spacing, comments or spelling only."
	case len(r.Changes) == 0:
		return "The same."
	}
	return countsPhrase(r.Changes) + "."
}
