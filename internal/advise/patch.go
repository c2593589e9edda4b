package advise

import (
	"errors"
	"fmt"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/build"
	"fwkit/internal/firmware"
	"fwkit/internal/library"
	"fwkit/internal/offer"
	"fwkit/internal/source"
	"fwkit/profiles"
	"fwkit/psid"
)

// patchFor returns the name of the curated patch that promises a goal, or "".
func patchFor(goal offer.Goal) string {
	switch goal {
	case offer.InfiniBand, offer.Ethernet:
		return "vpi"
	case offer.Ethernet56:
		return "56gbe"
	case offer.Optics:
		return "high-power-optics"
	case offer.SRIOV:
		return "sriov"
	default:
		return ""
	}
}

func curated(name string) profiles.Patch {
	patch, ok := profiles.LookupPatch(name)
	if !ok {
		panic("no curated patch is called " + name)
	}
	return patch
}

var errNotMapped = errors.New("fwkit does not know where this firmware keeps those settings")

// applyPatches makes the image that a burn with these patches would write, just as `fwkit patch` does.
// It is an error if the card would not get what they promise.
func applyPatches(image *firmware.Firmware, names []string, allow ...inicfg.Category) (*firmware.Firmware, error) {
	spec := build.Spec{Allow: allow, Maps: image.Maps}
	for _, name := range names {
		spec.Patches = append(spec.Patches, curated(name))
	}
	result, err := build.Apply(build.Base{Firmware: image}, spec)
	switch {
	case err != nil:
		return nil, errors.Unwrap(err) // It starts with the image's name.
	case image.WasStale():
		return nil, errors.New("the firmware's INI text was edited, and does not describe its compiled settings")
	case result.Count(profiles.TextOnly) > 0:
		return nil, errNotMapped
	case len(result.Unmet) > 0:
		return nil, errors.New(result.Unmet[0].Reason)
	}
	return result.Firmware(image.Name), result.Shortfall()
}

// canPatch says whether the goal's patch would work on the firmware. If not, it gives the reason.
func (f choice) canPatch(goal offer.Goal) (offer.Answer, string) {
	name := patchFor(goal)
	if f.isExact {
		return f.tryPatch(goal)
	}
	isPro := f.board.Chip == psid.Chip(fwimage.ConnectX3Pro)
	_, hasStock := library.StockOf(f.board)
	switch {
	case isPro && hasStock && f.version == stockVersion():
		return offer.Yes, "" // The built-in map is of this very build.
	case isPro && goal == offer.Ethernet56 && !hasStock && f.is56GbEPlaced():
		return offer.Yes, ""
	case !isPro && hasStock:
		return offer.Unknown, fmt.Sprintf("The patch %s is mapped for the Pro chip only. "+
			"To see whether it fits this one, run `fwkit fetch %s` and ask again.", name, f.board.Name())
	}
	return offer.Unknown, fmt.Sprintf("Only the card's own image shows whether the patch %s would work: "+
		"run `fwkit plan -d DEV`.", name)
}

// tryPatch applies the goal's patch to the firmware's image.
func (f choice) tryPatch(goal offer.Goal) (offer.Answer, string) {
	name := patchFor(goal)
	_, err := applyPatches(f.content, []string{name})
	if err == nil {
		return offer.Yes, ""
	}
	obstacle := fmt.Sprintf("The patch %s would not work: %v.", name, err)
	reference, hasReference := vpiReference(f.board.Chip, f.version)
	if goal == offer.InfiniBand && errors.Is(err, errNotMapped) && hasReference {
		return offer.Unknown, obstacle + " It may learn that if you give `fwkit patch` --reference " + reference + "."
	}
	return offer.No, obstacle
}

// vpiReference names a stock VPI image of the same chip and release, from which the places of the
// InfiniBand keys can be learnt.
func vpiReference(chip psid.Chip, version fwimage.Version) (operand string, ok bool) {
	for _, stock := range library.Stocks() {
		if stock.Board.Protocol == psid.VPI && stock.Board.Chip == chip && version == stockVersion() {
			return source.StockPrefix + stock.Board.Name(), true
		}
	}
	return "", false
}

// is56GbEPlaced reports a Pro's firmware from the releases in which the 56GbE bits were seen in one place.
// If its version is not known, the last one that was seen on this board counts.
func (f choice) is56GbEPlaced() bool {
	version := f.version
	if version == (fwimage.Version{}) {
		version, _ = fwimage.ParseVersion(f.board.LatestFirmware)
	}
	return version.Compare(fwimage.Version{Major: 2, Minor: 40, Subminor: 5030}) >= 0
}
