// Package gate decides whether an image may be burnt onto a card. It holds every check that
// stands before a burn. Check is its main call: it reports all findings at once, and touches
// nothing. Preview tells in advance which checks a user would have to allow.
package gate

import (
	"slices"

	"fwkit/fwimage"
	"fwkit/internal/card/backup"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/finding"
	"fwkit/internal/source"
	"fwkit/internal/stored"
)

// Card is what is known of a card. What could not be read is zero.
type Card struct {
	Hardware    mstflint.Hardware
	HardwareErr error
	// QueryErr is set when mstflint cannot query the card. No burn is failsafe then.
	QueryErr error
	PSID     string
	Version  fwimage.Version
	// Identity is nil when the GUIDs and MACs cannot be read.
	Identity *fwimage.Identity
	// Image is what the flash holds.
	Image *source.Source
	// Unreadable says that the flash gives no content that can be backed up. Empty says that
	// it holds no image at all, as in flash recovery.
	Unreadable, Empty bool
	// Oldest is the card's oldest backup, which best describes its circuit board.
	Oldest *source.Source
	// Settings are those that mstconfig shows, or nil.
	Settings mstflint.Settings
	// Stored are the settings that the flash holds, unless StoredErr says why they are unknown.
	Stored    stored.Records
	StoredErr error
}

// Burn is a burn that the user has asked for.
type Burn struct {
	Card  Card
	Image *source.Source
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
}

// checker gathers the verdict on one burn.
type checker struct {
	*Verdict
	burn  Burn
	card  Card
	image *source.Source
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
	c.checkSettingsOfBoard()
	c.checkFirmware()
	c.allow(burn.Allow)
	if burn.RestoresOwnBackup() {
		c.allow(c.excusedByOwnBackup())
	}
	return c.Verdict
}

// Preview returns the checks that a user would have to allow to burn image over current, as far
// as that can be told without the card. oldest is the card's oldest backup, or nil. If current
// or image is only a text, just the checks that compare settings are run.
func Preview(current, oldest, image *source.Source) []finding.Check {
	card := Card{PSID: current.PSID(), Image: current, Oldest: oldest}
	card.Version, _ = fwimage.ParseVersion(current.Firmware())
	c := newChecker(Burn{Card: card, Image: image})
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
	c.checkTextAgainstCard()
	c.checkPorts()
	c.checkSizes()
}
