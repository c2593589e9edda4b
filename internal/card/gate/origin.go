package gate

import (
	"fmt"
	"slices"

	"fwkit/internal/card/backup"
	"fwkit/internal/finding"
	"fwkit/internal/identity"
	"fwkit/internal/offer"
)

// This file checks that there is a way back, and that the card ends up with its own identity.

func (c checker) checkBackup() {
	const noWayBack = "There would be no way back to the card's firmware and identity."
	// To restore a file onto a card that holds no image is to ask for its recovery.
	recovering := c.burn.Recover || (c.burn.Restore != nil && c.card.Erased())
	message := fmt.Sprintf("no backup could be saved: %v", c.burn.BackupErr)
	switch {
	case c.burn.BackedUp:
	case c.card.Unreadable() && recovering:
		c.note("The flash cannot be read (%v), so there is no backup.", c.burn.BackupErr)
	case c.card.Unreadable():
		c.refuse(NoBackup, message, noWayBack,
			"Try again. If the card is in flash recovery or stays unreadable, add --recover.")
	default:
		c.refuse(NoBackup, message, noWayBack)
	}
}

func (c checker) checkIdentity() {
	macs := c.burn.Identity.MACs
	_, isReadable := c.card.Identity()
	switch {
	case !isReadable && !c.burn.IdentityGiven:
		c.refuse(Unreadable, "the card's GUIDs and MACs cannot be read, or fail their CRC",
			"The card would lose them.", "Restore a backup, or add --recover and --mac with the MAC on the card's sticker.")
	case !macs[0].Valid() || !macs[1].Valid():
		c.refuse(BadMAC, fmt.Sprintf("the MACs %s and %s are not both unicast addresses", macs[0], macs[1]),
			"mstflint would refuse them.", "Give `fwkit flash` the MAC on the card's sticker with --mac.")
	}
}

// RestoresOwnBackup reports a file that the records show to have been read from this card.
func (b Burn) RestoresOwnBackup() bool { return b.Restore != nil && *b.Restore == backup.OwnBoard }

// excusedByOwnBackup lists the checks that a card's own backup passes without being allowed. The
// card has run it, but perhaps not with the settings that are stored now.
func (c checker) excusedByOwnBackup() []finding.Check {
	stillCounts := map[finding.Check]bool{InUse: true}
	for _, trap := range offer.Traps(c.image, offer.ByRules(c.image).WithStored(c.burn.Stored.Records)) {
		stillCounts[checkOfTrap[trap.Check]] = trap.Stored
	}
	return slices.DeleteFunc(Overridable(), func(check finding.Check) bool { return stillCounts[check] })
}

// checkOrigin keeps restore from giving a card another card's identity, or none.
func (c checker) checkOrigin() {
	if c.burn.Restore == nil {
		return
	}
	inFile := c.image.Image.Identity()
	onCard, _ := c.card.Identity()
	mac, hasOwnMAC := identity.OwnMAC(onCard)
	tie := *c.burn.Restore
	isVendorFile := tie == backup.Unrecorded && (identity.Placeholder(inFile) || inFile.Blank)
	switch {
	case tie == backup.OwnBoard:
		c.note("This is the card's own backup, so its differences from the card need no --allow.")
	case hasOwnMAC && (inFile.MACs[0] == mac || tie == backup.SameMAC):
		c.note("No record shows that this file was read from this card: two cards can have had one MAC. " +
			"So the whole gate applies.")
	case tie == backup.OtherBoard && !hasOwnMAC:
		c.refuse(OtherCard, "this is another card's backup: its record has another serial number or chip",
			"Two cards would have the same identity.", "Burn it with `fwkit flash`, and give the card's own MAC with --mac.")
	case isVendorFile:
		c.refuse(OtherCard, "this is a vendor's file with placeholder GUIDs or MACs, and not a backup",
			"The card would have no identity of its own.",
			"Burn it with `fwkit flash`. If the card is unreadable, add --recover and --mac.")
	case hasOwnMAC:
		message := fmt.Sprintf("this is another card's backup: it has the MAC %s, and the card has %s", inFile.MACs[0], mac)
		c.refuse(OtherCard, message, "Two cards would have the same identity.",
			"Burn it with `fwkit flash`, which keeps the card's own GUIDs and MACs.")
	default:
		c.note("The card has no MAC of its own to compare with the backup. It will get the MAC %s, "+
			"so make sure that this is the one on its sticker.", inFile.MACs[0])
	}
}
