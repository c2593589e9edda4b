package advise

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/build"
	"fwkit/internal/firmware"
	"fwkit/internal/library"
	"fwkit/internal/offer"
	"fwkit/internal/proof"
	"fwkit/profiles"
	"fwkit/psid"
)

// patchFor returns the name of the curated patch that promises a goal, or "".
func patchFor(goal offer.Goal) string {
	switch goal {
	case offer.InfiniBand, offer.FDR, offer.Ethernet:
		return "vpi"
	case offer.Ethernet40, offer.Ethernet56:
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
	spec := build.Spec{Allow: allow, Maps: image.Maps, FindsReferences: true}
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
	case !isPro && hasStock && f.origin != onCard:
		return offer.Yes, "" // Its code will probably confirm the places. If not, the burn is refused.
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
	if reference, mayHelp := missingReference(f.content, goal); mayHelp && errors.Is(err, errNotMapped) {
		return offer.Unknown, fmt.Sprintf("%s One more image may show that: run `fwkit fetch %s` and ask again.",
			obstacle, reference.Name())
	}
	return offer.No, obstacle
}

// missingReference names a stock image that is not in the library, and that may show where an image keeps the
// keys of a goal. The two-port FDR board states those of every goal but SR-IOV.
func missingReference(image *firmware.Firmware, goal offer.Goal) (board psid.Entry, mayHelp bool) {
	if goal == offer.SRIOV || image.Image == nil || image.Version() != stockVersion() || isRefuted(image, goal) {
		return psid.Entry{}, false
	}
	isOtherBuild := func(vendors *firmware.Firmware) bool {
		return vendors.Chip() == image.Chip() && !firmware.SameBuild(vendors, image)
	}
	if image.View.OfMappedBuild() || slices.ContainsFunc(image.Vendor.Library(), isOtherBuild) {
		return psid.Entry{}, false
	}
	for _, stock := range library.Stocks() {
		board = stock.Board
		if board.Chip == psid.Chip(image.Chip()) && board.Ports == 2 && strings.Contains(board.Speed, "56G") {
			return board, board.PSID != image.PSID() && image.Vendor.ImageOf(board.PSID) == nil
		}
	}
	return psid.Entry{}, false
}

// isRefuted reports an image whose own code does not act on the known place of a key of the goal's patch.
func isRefuted(image *firmware.Firmware, goal offer.Goal) bool {
	view := proof.Applied(image).View
	return slices.ContainsFunc(curated(patchFor(goal)).Settings, func(s inicfg.Setting) bool {
		return view.RefutedByCode(s.Key)
	})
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
