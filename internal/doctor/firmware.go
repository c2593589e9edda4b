package doctor

import (
	"fmt"

	"fwkit/internal/advise"
	"fwkit/internal/card/config"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/finding"
	"fwkit/internal/identity"
	"fwkit/internal/offer"
	"fwkit/internal/stored"
)

func (e *examination) checkIdentity() {
	if e.Firmware == nil {
		return
	}
	id, isReadable := e.Identity()
	setGUIDs := e.Suggest("Give the card its own identity again. Replace GUID and MAC with those on its sticker:",
		"flash", "--guid", "GUID", "--mac", "MAC")
	if mac, isOwn := identity.OwnMAC(id); isOwn {
		nodeGUID := identity.GUIDsFromMAC(mac)[0]
		setGUIDs = e.Suggest("Give it the GUIDs that follow from its MAC:", "flash", "--guid", nodeGUID.String())
	}
	switch {
	case isReadable && (!id.HasMACs || !id.MACs[0].Valid() || !id.MACs[1].Valid()):
		e.add(problem(BadMAC, "The card's MACs are blank or not valid, so the driver makes no Ethernet port.",
			e.Suggest("Replace MAC with the one on its sticker:", "flash", "--mac", "MAC")))
	case identity.Placeholder(id):
		message := fmt.Sprintf("The card has the placeholder GUIDs or MACs of a vendor's file (%s, %s), as after a burn "+
			"with --use_image_guids. Two such cards collide on a network.", id.GUIDs[0], id.MACs[0])
		e.add(problem(PlaceholderGUIDs, message, setGUIDs))
	case identity.Unset(id) && offer.ByRules(e.Firmware).Any(offer.Port.OffersInfiniBand):
		e.add(problem(UnsetGUIDs, "The card's GUIDs are all ff. Two such cards collide on an InfiniBand network.", setGUIDs))
	}
}

func (e *examination) isTooOldForMstconfig() bool {
	return mstflint.TooOldToConfigure(e.runningVersion())
}

func (e *examination) checkVersion() {
	c := e.forAdvice()
	latest, isBehind := advise.Update(c)
	last, isBehindChip := advise.LastRelease(c)
	switch {
	case e.isTooOldForMstconfig():
		message := fmt.Sprintf("Firmware %s is too old to store port types or SR-IOV. That needs %s.",
			e.runningVersion(), mstflint.MinConfigurable)
		e.add(problem(FirmwareTooOld, message, advise.Hint(c, offer.Latest)))
	case isBehind:
		message := fmt.Sprintf("The card has firmware %s, and the latest that is known is %s.", c.Version, latest)
		e.add(note(FirmwareBehind, message, advise.Hint(c, offer.Latest)))
	case isBehindChip:
		message := fmt.Sprintf("The card has firmware %s. We know of none later for its board, "+
			"but other boards with this chip got %s.", c.Version, last)
		e.add(note(FirmwareBehind, message, advise.Hint(c, offer.Latest)))
	}
}

// checkOffer looks for the traps that keep a card or its host from starting.
func (e *examination) checkOffer() {
	if e.Firmware == nil {
		return
	}
	traps := offer.Traps(e.Firmware, e.Offer())
	switch trap, found := offer.Find(traps, offer.TooManyVFs); {
	case found && offer.ByRules(e.Firmware).Sizes.Problem() == "":
		e.add(problem(BARSize, "With the stored settings, "+trap.Problem+".",
			e.Suggest("Forget the stored settings before you reboot:", "config", "--reset")))
	case found:
		e.add(problem(BARSize, "With this firmware, "+trap.Problem+".",
			e.Suggest("Before you reboot, give it the usual sizes:", "flash",
				"--set", offer.VFsKey+"=8", "--set", offer.BARKey+"=3")))
	}
	if trap, found := offer.Find(traps, offer.NoProtocol); found && trap.Stored {
		e.add(problem(NoPort, "With the stored port types, "+trap.Problem+".",
			e.Suggest("Let the ports have what the image offers, and then reboot:", "config", "--port-type", "auto")))
	}
}

func (e *examination) checkStored() {
	switch {
	case e.Firmware == nil || e.isTooOldForMstconfig():
	case e.Stored.Status == stored.Corrupt && e.Mstconfig == nil:
		e.add(problem(SettingsCorrupt, fmt.Sprintf("The card cannot use its stored settings: %s.", e.Stored.Remark()),
			config.ResetStep(e.Target)))
	case e.Stored.Status == stored.Corrupt:
		e.add(note(SettingsUnknown, "mstconfig reads the stored settings and fwkit does not, so hidden ones are unknown.",
			e.Suggest("Please send us the output of this command:", "report"),
			e.Suggest("If a setting cannot be changed, erase them all:", "config", "--reset")))
	case !e.Stored.Seen():
		e.add(problem(SettingsUnknown, fmt.Sprintf("The card's port types are not checked, because %s.", e.Stored.Remark()),
			finding.Say("Try again. A backup does not hold the settings for as long as this lasts.")))
	case e.Stored.Status.WhyUnused() != "":
		e.add(note(NoStoredSettings, fmt.Sprintf("Nothing can be set on this card: %s.", e.Stored.Remark()),
			e.Suggest("A patch of the image can do most of that. This shows what is possible:", "plan")))
	}
}
