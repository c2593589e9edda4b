// Package gate decides whether an image may be burnt onto a card. It holds every check that
// stands before a burn. Check is its main call: it reports all findings at once, and touches
// nothing. Preview tells in advance which checks a user would have to allow.
package gate

import (
	"slices"

	"fwkit/fwimage"
	"fwkit/internal/card"
	"fwkit/internal/card/backup"
	"fwkit/internal/finding"
	"fwkit/internal/firmware"
	"fwkit/internal/stored"
)

// Burn is a burn that the user has asked for.
type Burn struct {
	Card  card.State
	Image *firmware.Firmware
	// Identity is what the card will have afterwards. IdentityGiven says that the user has
	// given enough of it that nothing must come from the card.
	Identity      fwimage.Identity
	IdentityGiven bool
	// BackedUp says that a backup of the card is on the disk. If not, BackupErr says why.
	BackedUp  bool
	BackupErr error
	// Recover says that the user accepts a burn without a backup if the flash is unreadable.
	Recover bool
	// Restore is nil unless the image is burnt as a backup, with its own identity. It says what ties
	// that backup to the card.
	Restore *backup.Tie
	Allow   []finding.Check
	// Stored is what the image will find on the flash, after all that goes with the burn.
	Stored stored.Settings
	// StoresSettings says that those are written with the burn.
	StoresSettings bool
	// KeepsImage says that the card holds the image already, so that only the settings are written.
	KeepsImage bool
}

func (b Burn) putsSettingsBack() bool { return b.StoresSettings && b.Restore != nil }

// checker gathers the verdict on one burn.
type checker struct {
	*Verdict
	burn  Burn
	card  card.State
	image *firmware.Firmware
}

func newChecker(burn Burn) checker {
	verdict := &Verdict{Findings: Findings{}, Notes: []string{}}
	return checker{Verdict: verdict, burn: burn, card: burn.Card, image: burn.Image}
}

// Check judges a burn.
func Check(burn Burn) *Verdict {
	c := newChecker(burn)
	c.checkSoundness()
	c.checkChip()
	c.checkROMChip()
	c.checkPCIDevice()
	c.checkFlashChip()
	c.checkBackup()
	c.checkIdentity()
	c.checkOrigin()
	if burn.KeepsImage {
		c.checkOffer()
	} else {
		c.checkSettingsOfBoard()
		c.checkFirmware()
		c.checkHost()
	}
	c.Allow(burn.Allow)
	if burn.RestoresOwnBackup() {
		c.Allow(c.excusedByOwnBackup())
	}
	return c.Verdict
}

// Preview returns the checks that a user would have to allow to burn image over current, as far
// as that can be told without the card. oldest is the card's oldest backup, or nil. If current
// or image is only a text, just the checks that compare settings are run.
func Preview(current, oldest, image *firmware.Firmware) []finding.Check {
	c := newChecker(Burn{Card: card.State{Firmware: current, Oldest: oldest}, Image: image})
	c.checkSettingsOfBoard()
	if current.Image != nil && image.Image != nil {
		c.checkFirmware()
	}
	return slices.DeleteFunc(c.Blocking(), func(check finding.Check) bool { return !CanOverride(check) })
}

// checkSettingsOfBoard runs the checks that also work on a text alone.
func (c checker) checkSettingsOfBoard() {
	c.checkPSID()
	c.checkBoard()
	c.checkVoltagePin()
}

// checkFirmware runs the other checks that the user may override.
func (c checker) checkFirmware() {
	c.checkVersion()
	c.checkCode()
	c.checkFailsafe()
	c.checkSettingsArea()
	c.checkROMLoss()
	c.checkText()
	c.checkOffer()
}
