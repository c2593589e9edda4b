package build

import (
	"fmt"
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/compare"
	"fwkit/internal/firmware"
	"fwkit/internal/offer"
	"fwkit/internal/quirks"
	"fwkit/internal/source"
	"fwkit/profiles"
	"fwkit/psid"
)

// applyOnto moves a board onto other firmware, and then makes the other changes.
func applyOnto(board Base, spec Spec) (*Result, error) {
	if err := checkMove(board.Firmware, spec.Onto); err != nil {
		return nil, err
	}
	onNewer := spec
	onNewer.Onto = nil
	onNewer.wiringPatch = WiringPatch(board.Firmware, spec.Onto)
	if onNewer.wiringPatch == nil {
		if err := board.NeedTrueText(); err != nil {
			return nil, err
		}
		onNewer.Wiring = board.Firmware
	}
	if board.Image != nil && spec.Identity.From == nil && !board.Image.Identity().Blank {
		onNewer.Identity.From = new(board.Image.Identity())
	}
	result, err := applyFindingReferences(Base{Firmware: spec.Onto}, onNewer)
	if err != nil {
		return nil, fmt.Errorf("onto %s: %w", spec.Onto.Name, err)
	}
	result.Base, result.Spec, result.wiringPatch = board, spec, onNewer.wiringPatch
	result.Offer.Before = offer.ByRules(board.Firmware)
	if patch := onNewer.wiringPatch; patch != nil {
		result.Warnings = append(result.Warnings, fmt.Sprintf("the wiring is that of the patch %s, "+
			"which is untried: it may not make the ports link", patch.Name))
	}
	return result, nil
}

func checkMove(board, newer *firmware.Firmware) error {
	if board.Image != nil && board.Image.Damage() != nil {
		return &DamagedError{Damage: board.Image.Damage()}
	}
	if err := newer.Image.Damage(); err != nil {
		return fmt.Errorf("%s: %w; download it again", newer.Name, err)
	}
	if own := board.Chip(); own.Supported() && own != newer.Chip() {
		return fmt.Errorf("it is for the %s, and %s for the %s; give --onto an image for the same chip",
			own, newer.Name, newer.Chip())
	}
	return nil
}

// WiringPatch returns the curated patch that gives newer the wiring of a board, or nil. It does not stand
// for a board whose wiring someone has changed.
func WiringPatch(board, newer *firmware.Firmware) *profiles.Patch {
	entry, _ := psid.Lookup(board.PSID())
	known := quirks.Of(entry)
	if len(known.Trials) == 0 || known.TrialBase != newer.PSID() {
		return nil
	}
	if sold, isBuiltIn := profiles.LookupBoard(entry.PSID); isBuiltIn {
		if compare.Boards(source.OfBoard(sold), board).KeysOf(inicfg.Wiring, firmware.Changed) != nil {
			return nil
		}
	}
	patch, _ := profiles.LookupPatch(known.Trials[len(known.Trials)-1]) // It includes the others.
	return &patch
}

// Patches lists all patches that were applied.
func (r *Result) Patches() []profiles.Patch {
	if r.wiringPatch == nil {
		return r.Spec.Patches
	}
	return slices.Insert(slices.Clone(r.Spec.Patches), 0, *r.wiringPatch)
}
