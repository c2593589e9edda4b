package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/card"
	"fwkit/internal/firmware"
	"fwkit/internal/stored"
	"fwkit/psid"
)

// This file compares the image with the firmware that the card has.

func (c checker) checkPSID() {
	from, to := c.card.Info().PSID, c.image.PSID()
	unknown := c.card.QueryErr != nil && c.card.Firmware == nil
	if unknown && c.card.Oldest != nil {
		from = c.card.Oldest.PSID()
	}
	if from == to || (unknown && c.card.Oldest == nil) {
		return
	}
	message := fmt.Sprintf("the PSID changes from %s to %s", withPart(from), withPart(to))
	c.refuse(PSIDChange, message, "Update tools would take the card for that board. "+c.crossFlashReport(from, to))
}

// crossFlashReport also looks under the card's first PSID, if it has been cross-flashed before.
func (c checker) crossFlashReport(from, to string) string {
	report, found := psid.Reported(from, to)
	if !found && c.card.Oldest != nil {
		from = c.card.Oldest.PSID()
		report, found = psid.Reported(from, to)
	}
	if !found {
		return "The catalog has no report of this cross-flash."
	}
	return fmt.Sprintf("The catalog's report from %s: %s", from, report.Report)
}

func withPart(id string) string {
	if entry, ok := psid.Lookup(id); ok && entry.Part != "" {
		return id + " (" + entry.Part + ")"
	}
	return cmp.Or(id, "none")
}

func (c checker) checkVersion() {
	version := c.image.Image.Info().Version
	if version.Compare(c.card.Info().Version) < 0 {
		c.refuse(Downgrade, fmt.Sprintf("the firmware goes back from %s to %s", c.card.Info().Version, version),
			"The fixes and features of the newer firmware would be lost.")
	}
}

// checkCode relies on the vendor building one code for one PSID and version. The library and our digests
// show best what that code is, and else the card and its oldest backup do.
func (c checker) checkCode() {
	const compareIt = "Compare the image with the vendor's download, using `fwkit diff`."
	origin := c.image.Origin()
	cardHasIt := c.card.Firmware != nil && firmware.SameCode(c.card.Firmware, c.image)
	if origin.Code == firmware.VendorsCode {
		return
	}
	if origin.Code == firmware.OtherCode && !cardHasIt {
		c.refuse(Code, fmt.Sprintf("the image's code is not that of the vendor's %s", c.image.Version()),
			"The card may not boot it.", compareIt)
	} else if known := c.withOtherCode(firmware.SameLabel); known != nil {
		message := fmt.Sprintf("the image's code differs from that of the card's own %s for %s",
			known.Version(), known.PSID())
		c.refuse(Code, message, "One of the two is not what the vendor built, and the card may not boot it.", compareIt)
	} else if known := c.withOtherCode(firmware.SameVersion); known != nil {
		c.note("The image's code differs from that of the card's own %s, though the boards of one release "+
			"usually share it. %s", known.Version(), compareIt)
	}
}

// withOtherCode returns firmware of the card that is related to the image, and yet has other code.
// It returns nil if any related firmware has the image's code.
func (c checker) withOtherCode(related func(a, b *firmware.Firmware) bool) *firmware.Firmware {
	var other *firmware.Firmware
	for _, known := range []*firmware.Firmware{c.card.Firmware, c.card.Oldest} {
		if known == nil || !related(known, c.image) || hasBrokenCode(known.Image) {
			continue
		}
		if firmware.SameCode(known, c.image) {
			return nil
		}
		other = known
	}
	return other
}

// hasBrokenCode reports an image that cannot show what the code of its release is.
func hasBrokenCode(image *fwimage.Image) bool {
	for _, problem := range image.Check() {
		inCode := func(s fwimage.Section) bool { return s.Type.IsCode() && s.Offset == problem.Offset }
		if problem.Kind == fwimage.BrokenChain || slices.ContainsFunc(image.Sections(), inCode) {
			return true
		}
	}
	return false
}

// NeedsNoFailsafe reports a burn that mstflint makes only with --nofs.
func NeedsNoFailsafe(state card.State, image *fwimage.Image) bool {
	otherLayout := state.Firmware != nil && state.Firmware.Image.ChunkSize() != image.ChunkSize()
	return state.QueryErr != nil || !image.Failsafe() || otherLayout
}

func (c checker) checkFailsafe() {
	nothingToLose := c.card.QueryErr != nil && c.card.Firmware == nil
	if nothingToLose || !NeedsNoFailsafe(c.card, c.image.Image) {
		return
	}
	reason := "the card's image is laid out differently on the flash"
	switch {
	case !c.image.Image.Failsafe():
		reason = "the image is not failsafe, which is true of some stock images too"
	case c.card.QueryErr != nil:
		reason = "mstflint cannot query the card's damaged image"
	}
	c.refuse(NonFailsafe, reason,
		"If the burn is cut short, no old image is left to boot, and the card needs flash recovery.")
}

func (c checker) checkSettingsArea() {
	now := c.card.Stored
	hasNothingToLose := c.card.Firmware == nil || (now.Seen() && now.Records.Empty())
	if hasNothingToLose || c.burn.putsSettingsBack() {
		return
	}
	if reason := whySettingsAreLost(c.card, c.image); reason != "" {
		c.refuse(SettingsLoss, reason, "The stored settings, such as the port type, would be lost.",
			"The backup holds them, and `fwkit config --from-backup` can put them back.")
	}
}

// whySettingsAreLost returns "" if the image will find what the card's firmware has stored.
func whySettingsAreLost(state card.State, image *firmware.Firmware) string {
	const usualFlashSize = 2 << 20 // for a card that was not asked
	flashSize := cmp.Or(state.Hardware.FlashSize, usualFlashSize)
	before, after := stored.AreaOf(state.Firmware, flashSize), stored.AreaOf(image, flashSize)
	switch {
	case !before.Exists():
		return ""
	case !after.Exists():
		return "the image has no area for stored settings, as is so with every image that is not failsafe"
	case before.Starts != after.Starts:
		return fmt.Sprintf("the area for stored settings moves from %#x to %#x", before.Starts[0], after.Starts[0])
	case ErasesSettings(state, image):
		return "the image reaches into the erase block that holds the stored settings"
	}
	return ""
}

// ErasesSettings reports a burn that erases a copy of the settings which the image would find.
func ErasesSettings(state card.State, f *firmware.Firmware) bool {
	image, flashSize := f.Image, state.Hardware.FlashSize
	return image.Size() <= image.Room(flashSize, image.Info()) && image.ErasesSettings(flashSize, image.Info())
}

func (c checker) checkROMLoss() {
	if c.card.Firmware == nil || c.card.Firmware.Image.ROM() == nil {
		return
	}
	kept := fwimage.ROMVersions(c.image.Image.ROM())
	var lost []string
	for _, program := range fwimage.ROMVersions(c.card.Firmware.Image.ROM()) {
		sameType := func(other fwimage.ROMVersion) bool { return other.Type == program.Type }
		if !slices.ContainsFunc(kept, sameType) && !slices.Contains(lost, program.Type) {
			lost = append(lost, program.Type)
		}
	}
	if lost == nil && c.image.Image.ROM() != nil {
		return
	}
	kinds := cmp.Or(strings.Join(lost, " and "), "boot")
	c.refuse(ROMLoss, fmt.Sprintf("the card has a %s ROM, and the image does not", kinds),
		"The machine could no longer boot through the card.",
		"If you want to keep it, `fwkit patch --rom-from BACKUP` copies it into an image.")
}
