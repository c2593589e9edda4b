package gate

import (
	"fmt"
	"slices"
	"strings"

	"fwkit/internal/finding"
	"fwkit/internal/firmware"
	"fwkit/internal/offer"
	"fwkit/internal/stored"
)

// This file checks what the card will offer, with the settings that stay stored on it.

// checkOfTrap names the check that stops each kind of trap. The others are stopped by the keys that make them.
var checkOfTrap = map[finding.Check]finding.Check{
	offer.VoltagePin: Clock, offer.NoProtocol: NoPort, offer.TooManyVFs: BARSize,
}

func (c checker) checkOffer() {
	c.Stored = c.burn.Stored.Records
	next := offer.Of(c.image, c.Stored)
	traps := offer.Traps(c.image, next)
	if next.ModelRuns() && next.Model == nil {
		c.judgeSilence(next)
	}
	for _, trap := range traps {
		if trap.Check == offer.NoProtocol {
			c.refuseDeadPort(trap, next)
		}
	}
	c.checkSizes(traps, next)
	if !c.burn.StoresSettings {
		c.noteStoredSettings()
	}
}

// judgeSilence blames the image only if the model can run the card's own firmware.
func (c checker) judgeSilence(next offer.Offer) {
	if current := c.card.Firmware; current != nil {
		sameCode := current.Image.CodeDigest() == c.image.Image.CodeDigest()
		if next.BlamesImage(sameCode) && offer.Of(current, c.Stored).Model != nil {
			c.refuse(NoAnswer, fmt.Sprintf("in a model, the card's firmware answers and the image does not: %v", next.Silence),
				"The card may not start with this image.")
			return
		}
	}
	c.note("In a model, the image gives no answer: %v. The model may be at fault. Make sure that the image is right.",
		next.Silence)
}

func (c checker) refuseDeadPort(trap offer.Trap, next offer.Offer) {
	consequence := "The port could not be used. This follows from the known rules of the firmware."
	if next.Model != nil {
		consequence = "The port could not be used. The image's own code says so in a model."
		consequence = strings.Join(slices.Insert(next.Model.Caveats(), 0, consequence), " ")
	}
	if !trap.Stored {
		c.refuse(NoPort, trap.Problem, consequence)
		return
	}
	if !next.Any(offer.Port.Dead) {
		consequence = "The port would lose the protocol that it has with this image."
	}
	remedy := "Change the port type first, with `fwkit config --port-type auto`."
	if c.burn.putsSettingsBack() {
		remedy = "These are the backup's settings. --keep-settings leaves the card's own."
	}
	c.refuse(NoPort, fmt.Sprintf("the card has stored %s, so %s", c.Stored.DescribePortTypes(), trap.Problem),
		consequence, remedy)
}

// checkSizes checks the memory space that the card will ask of its host.
func (c checker) checkSizes(traps []offer.Trap, next offer.Offer) {
	after := next.Sizes
	const consequence = "The machine may hang at boot for as long as the card is in it."
	var before offer.Offer
	if c.card.Firmware != nil {
		before = c.card.Offer()
		if before.Sizes.Assumed && next.Model != nil { // The model may know the size on both sides.
			before = offer.Of(c.card.Firmware, c.card.Stored.Records)
		}
		traps = offer.NewTraps(offer.Traps(c.card.Firmware, before), traps)
	}
	trap, isNew := offer.Find(traps, offer.TooManyVFs)
	switch {
	case isNew && trap.Stored:
		c.refuse(BARSize, "with the settings that are stored on the card, "+trap.Problem, consequence,
			"First store fewer VFs with `fwkit config --vfs`, or forget the settings with `fwkit config --reset`.")
	case isNew:
		c.refuse(BARSize, trap.Problem, consequence, "In the image, "+trap.Remedy+".")
	case c.burn.Stored.Err != nil && after.LogBAR > max(before.Sizes.LogBAR, stored.LeastLogBAR):
		message := fmt.Sprintf("the image has a BAR of %.0f MB, and the VFs that may be stored on the card "+
			"cannot be read: %v", after.BARMegabytes(), c.burn.Stored.Err)
		c.refuse(BARSize, message, consequence)
	}
}

func (c checker) noteStoredSettings() {
	const lead, next = "Stored settings will override the image. ", " `fwkit config` changes that."
	plain := offer.ByRules(c.image)
	withStored := plain.WithStored(c.Stored)
	if withStored.String() != plain.String() {
		c.note(lead+"The card has stored %s, so it will offer: %s."+next, c.Stored.DescribePortTypes(), withStored)
	}
	if withStored.Sizes.VFs != plain.Sizes.VFs {
		c.note(lead+"The card will have %d virtual functions, and not %d."+next, withStored.Sizes.VFs, plain.Sizes.VFs)
	}
	if c.burn.Stored.Err != nil {
		c.note("It is not known what the card has stored, because %s. If a port type is among it, "+
			"that port may not work with this image.", c.burn.Stored.Remark())
	}
}

func (c checker) checkVoltagePin() {
	offered := offer.ByRules(c.image)
	trap, found := offer.Find(offer.Traps(c.image, offered), offer.VoltagePin)
	if found && (offered.Voltage.Stated || !c.pinMayBeUnused(offered.Voltage)) {
		c.refuse(Clock, trap.Problem, "The card may not boot, or may be unstable.")
	}
}

// pinMayBeUnused is about a pin that the text does not name. Its number is read from a place that
// is only probable, so it stops no vendor's image, and no patch that leaves it as the card has it.
func (c checker) pinMayBeUnused(inImage offer.Voltage) bool {
	current := c.card.Firmware
	if current == nil || !firmware.SameLabel(current, c.image) {
		return c.image.MayBeVendors()
	}
	onCard := offer.ByRules(current).Voltage
	return onCard == inImage || (c.image.MayBeVendors() && onCard.Output != offer.Yes)
}
