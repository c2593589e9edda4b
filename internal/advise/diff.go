package advise

import (
	"fwkit/inicfg"
	"fwkit/internal/build"
	"fwkit/internal/compare"
	"fwkit/internal/finding"
	"fwkit/internal/firmware"
	"fwkit/internal/offer"
)

// AfterDiff says what the owner of a card with the firmware A can do about B.
func AfterDiff(r *compare.Report, a Subject, b *firmware.Firmware) []finding.Step {
	one := func(step finding.Step) []finding.Step { return []finding.Step{step} }
	switch {
	case !r.Whole && !r.B.Fetch.IsZero():
		return one(finding.Step{Text: "To compare all of it, download the vendor's image:", Command: r.B.Fetch})
	case !r.Differs:
		return nil
	case r.SameChip == offer.No:
		return one(finding.Say("Never burn the one onto a card of the other. `fwkit plan` finds firmware for a card."))
	case r.B.Maker == firmware.Edited:
		return one(finding.Say("B is not the vendor's image. Burn it only if you know who has changed it, and why."))
	case r.Images == nil && len(r.Deciding)+len(r.Changes) > 0:
		key := append(r.Deciding, r.Changes...)[0].Key
		return one(finding.Target{}.Suggest("To learn what a key does:", "explain", key))
	case r.Images == nil:
		return nil
	case r.SameBoard == offer.No && a.canMoveOnto(b):
		return one(
			a.suggest("For an image with B's firmware and A's own wiring:", "patch", a.ontoFlags(OfFile(b).File, b)...),
		)
	case r.SameBoard == offer.No, r.B.Sample:
		return one(a.suggest("To see what A's board can become:", "plan"))
	}
	return one(a.onCard().Suggest("To see what the gate says of B for your card:", "flash", "--dry-run", OfFile(b).File))
}

func (c Subject) canMoveOnto(newer *firmware.Firmware) bool {
	spec := build.Spec{Onto: newer, Allow: []inicfg.Category{inicfg.Clock}, Maps: newer.Maps}
	_, err := build.Apply(build.Base{Firmware: c.Firmware}, spec)
	return err == nil && newer.Version().Compare(c.Version) >= 0
}
