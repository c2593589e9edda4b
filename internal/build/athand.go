package build

import (
	"errors"
	"slices"
	"strings"

	"fwkit/internal/firmware"
	"fwkit/internal/source"
	"fwkit/profiles"
)

// applyFindingReferences makes a second try, with the references that are at hand, if the first lacks places.
func applyFindingReferences(base Base, spec Spec) (*Result, error) {
	first, err := applyAsGiven(base, spec)
	lacksPlaces := errors.As(err, new(*profiles.WiringError)) || (err == nil && first.Shortfall() != nil)
	if !lacksPlaces || !spec.FindsReferences || base.Image == nil || base.View.OfMappedBuild() {
		return first, err
	}
	more := spec
	var added []string
	more.References, added = spec.References.With(referencesAtHand(base.Firmware))
	if len(added) == 0 {
		return first, err
	}
	second, secondErr := applyAsGiven(base, more)
	if secondErr != nil || (err == nil && !second.getsFurtherThan(first)) {
		return first, err
	}
	second.Spec, second.AddedReferences = spec, added
	second.Notes = append(second.Notes, referencesNote(added, base.Name))
	return second, nil
}

func (r *Result) getsFurtherThan(other *Result) bool {
	return r.Shortfall() == nil || r.Count(profiles.TextOnly) < other.Count(profiles.TextOnly)
}

// referencesAtHand returns the image itself and the library's images of its build, named as on a command line.
func referencesAtHand(image *firmware.Firmware) []*firmware.Firmware {
	atHand := []*firmware.Firmware{image}
	for _, vendors := range image.Vendor.Library() {
		board := image.Vendor.Download(vendors.PSID(), vendors.Version())
		if board != "" && firmware.SameBuild(vendors, image) {
			named := *vendors
			named.Name = source.StockPrefix + board
			atHand = append(atHand, &named)
		}
	}
	return atHand
}

func referencesNote(names []string, own string) string {
	names = slices.Clone(names)
	if names[0] == own {
		names[0] = "the image itself"
	}
	return "Some places come from references that were at hand: " + strings.Join(names, ", ") + "."
}
