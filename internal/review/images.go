package review

import (
	"path"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/compare"
	"fwkit/internal/firmware"
	"fwkit/internal/offer"
	"fwkit/internal/source"
)

// judgeSource reviews an image or an INI.
func (r *reviewer) judgeSource(file *File, before, after side) {
	if before.exists() {
		file.compare(before.source, after.source)
	} else {
		r.compareNew(file, after.source)
	}
	if after.source.Dump != nil && after.digest != before.digest {
		file.unchecked("This is a raw flash dump, and only the image that the card would start is compared. " +
			"`fwkit unpack` saves that image alone.")
	}
	if after.kind == INI && !after.isLink() {
		file.lineOf = file.Diff.LineOf
	}
	if after.kind == INI && file.Verdict != Cosmetic {
		r.mentionImagesBeside(file, after)
	}
}

// compareNew compares a file that has no old side with the given image of its PSID, or else the library's.
// Without those it takes the first given image, and without any, a built-in board.
func (r *reviewer) compareNew(file *File, added *firmware.Firmware) {
	var against *firmware.Firmware
	against, file.Against = r.Loader.Counterpart(added)
	samePSID := slices.IndexFunc(r.Against, func(s *firmware.Firmware) bool { return s.PSID() == added.PSID() })
	if samePSID >= 0 || (len(r.Against) > 0 && against.Image == nil) {
		against = r.Against[max(samePSID, 0)]
		file.Against = against.Name
	}
	file.compare(against, added)
	if added.Image != nil && against.Image == nil {
		file.NeedsVendorImage = true
		file.unchecked("Its code, its ROM and the bits with no known place are not compared.")
		if fetch := file.Fetch; !fetch.IsZero() {
			file.Missing = fetch.Args
		}
	}
}

// compare fills in what differs. Set Against first, if before is not the file's old version.
func (f *File) compare(before, after *firmware.Firmware) {
	f.Diff = compare.Sources(before, after)
	f.Origin = f.Diff.B.Origin
	f.Notes = append(f.Notes, after.Notes...)
	if !f.Diff.Differs && f.Against == "" {
		f.Verdict = Cosmetic
		return
	}
	if offerChanges(f.Diff) {
		f.addConcern(OfferChanged)
	}
	f.Concerns = append(f.Diff.Concerns(), f.Concerns...)
	f.Categories = f.Diff.Categories()
	patches, otherChanges := curatedPatches(f.Diff.Changes, after.Config)
	hasOtherFacts := f.Diff.Images != nil && len(f.Diff.Images.Facts) > 0
	f.Patches = patches
	f.OnlyPatches = len(patches) > 0 && len(otherChanges)+len(f.Diff.Marked) == 0 && !hasOtherFacts
}

// offerChanges reports a port that stops working, and bits without a key that change the firmware's own answers.
// An image that gives no answer counts too. Other changes of the offer fail by the category of their keys.
func offerChanges(diff *compare.Report) bool {
	hasDeadPort := func(side source.Summary) bool { return slices.ContainsFunc(side.Offer.Ports, offer.Port.Dead) }
	if hasDeadPort(diff.B) && !hasDeadPort(diff.A) {
		return true
	}
	if diff.Images == nil || diff.Images.Model == nil {
		return false
	}
	model := diff.Images.Model
	return len(model.Changes) > 0 || model.LacksAnswer()
}

// mentionImagesBeside adds a note if card.ini changes and card.bin does not, because a card never reads an INI.
func (r *reviewer) mentionImagesBeside(file *File, ini side) {
	stem := strings.TrimSuffix(ini.path, path.Ext(ini.path))
	for _, blob := range r.comparison.New.WithPrefix(stem) {
		name := withoutGzip(blob.Path)
		hasSameName := name == stem || strings.TrimSuffix(name, path.Ext(name)) == stem
		if !hasSameName || blob.Path == ini.path {
			continue
		}
		beside := entryAt(r.comparison.New, blob.Path)
		if r.changed[beside.path] || r.changed[beside.blob.Path] {
			continue
		}
		if slices.ContainsFunc(r.load(beside), ini.disagreesWithImage) {
			file.Notes = append(file.Notes, "The image beside it, "+blob.Path+", does not change. "+
				"A card runs the image, so this edit has no effect until the image is made again.")
		}
	}
}

func (s side) disagreesWithImage(image side) bool {
	if image.kind != Image {
		return false
	}
	return image.err != nil || len(inicfg.Diff(image.source.Config, s.source.Config)) > 0
}
