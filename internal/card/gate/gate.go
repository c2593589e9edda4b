// Package gate decides whether an image may be burnt onto a card. Check is its
// one call: it reports all its findings at once, and touches nothing.
package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/compare"
	"fwkit/internal/prose"
	"fwkit/internal/source"
	"fwkit/psid"
)

// Name is a check's stable name.
type Name string

// Checks that nothing overrides.
const (
	Damaged    Name = "damaged"
	Sample     Name = "sample"
	TooLarge   Name = "too-large"
	WrongChip  Name = "wrong-chip"
	NoBackup   Name = "no-backup"
	Unreadable Name = "unreadable"
	BadMAC     Name = "bad-mac"
	OtherCard  Name = "other-card"
)

// Checks that the user may override, each by its name.
const (
	PSIDChange   Name = "psid-change"
	Wiring       Name = "wiring"
	Clock        Name = "clock"
	Flash        Name = "flash"
	PortCount    Name = "port-count"
	Downgrade    Name = "downgrade"
	NonFailsafe  Name = "non-failsafe"
	ROMLoss      Name = "rom-loss"
	TextOnly     Name = "text-only"
	SettingsLoss Name = "settings-loss"
)

// Overridable lists the names that --allow takes.
func Overridable() []Name {
	return []Name{PSIDChange, Wiring, Clock, Flash, PortCount, Downgrade, NonFailsafe, ROMLoss, TextOnly, SettingsLoss}
}

// Card is what is known of a card. What could not be read is zero.
type Card struct {
	Hardware    mstflint.Hardware
	HardwareErr error
	PSID        string
	Version     fwimage.Version
	// Queried says that mstflint can query it, without which no burn is failsafe.
	Queried bool
	// Image is what its flash holds, and Oldest its oldest backup.
	Image, Oldest *source.Source
	BackupErr     error
}

// Finding is one reason not to burn.
type Finding struct {
	Check       Name   `json:"check"`
	Message     string `json:"message"`
	Consequence string `json:"consequence"`
	Overridable bool   `json:"overridable"`
	Allowed     bool   `json:"allowed"`
}

// Verdict is the outcome of Check.
type Verdict struct {
	Findings []Finding `json:"findings"`
	Notes    []string  `json:"notes"`
}

// Add records a finding.
func (v *Verdict) Add(check Name, message, consequence string) {
	v.Findings = append(v.Findings, Finding{check, message, consequence, slices.Contains(Overridable(), check), false})
}

// Note records something that the user should know, and that stops nothing.
func (v *Verdict) Note(format string, values ...any) {
	v.Notes = append(v.Notes, fmt.Sprintf(format, values...))
}

// Allow overrides the findings with these names, where they can be.
func (v *Verdict) Allow(names []Name) {
	for i, finding := range v.Findings {
		v.Findings[i].Allowed = finding.Overridable && slices.Contains(names, finding.Check)
	}
}

// Blocking returns the names of the findings that are not overridden.
func (v *Verdict) Blocking() []Name {
	var names []Name
	for _, finding := range v.Findings {
		if !finding.Allowed && !slices.Contains(names, finding.Check) {
			names = append(names, finding.Check)
		}
	}
	return names
}

// Check judges a burn of image onto card.
func Check(card Card, image *source.Source) *Verdict {
	c := checker{&Verdict{Findings: []Finding{}, Notes: []string{}}, card, image, image.Image.Info()}
	for _, check := range []func(){
		c.soundImage, c.chip, c.pciID, c.size, c.backup, c.psid, c.board, c.downgrade, c.failsafe, c.rom, c.textOnly, c.hiddenDrift,
	} {
		check()
	}
	return c.Verdict
}

type checker struct {
	*Verdict
	card  Card
	image *source.Source
	info  fwimage.Info
}

func (c checker) soundImage() {
	if err := c.image.Image.Damage(); err != nil {
		c.Add(Damaged, err.Error(), "The card would not boot it. Download or read it again.")
	}
	if c.info.Sample() {
		c.Add(Sample, "the image is a sample, with no firmware code", "The card would not boot it.")
	}
}

func (c checker) chip() {
	const dead = "The card would vanish from the bus until it is put into flash recovery."
	chip, own := c.info.Chip(), c.card.Hardware.Hardware
	switch {
	case !chip.Supported():
		c.Add(WrongChip, fmt.Sprintf("the image is for %s, which fwkit does not flash", chip), dead)
	case c.card.HardwareErr != nil:
		c.Add(Unreadable, "the card's chip and flash size cannot be read: "+c.card.HardwareErr.Error(), "Whether the image fits is unknown.")
	case own.Chip() != chip:
		c.Add(WrongChip, fmt.Sprintf("the image is for %s, and the card has %s", chip, own), dead)
	case len(c.info.Hardware) > 0 && !slices.Contains(c.info.Hardware, own) && !c.info.Sample():
		c.Add(WrongChip, fmt.Sprintf("the image is for the chip revision %s, and the card has %s", c.info.Hardware[0], own),
			"That is the silicon's revision; the one on the sticker is the board's. Look for an older release that lists it.")
	}
	for _, rom := range fwimage.ROMVersions(c.image.Image.ROM()) {
		if rom.DeviceID != 0 && fwimage.ChipOf(rom.DeviceID) != chip {
			c.Add(WrongChip, fmt.Sprintf("the image's %s ROM is for device %d, and its firmware for %d", rom.Type, rom.DeviceID, c.info.DeviceID),
				"The host may hang in the ROM. Remove it with `fwkit patch --remove-rom`.")
		}
	}
}

// pciID guards the way back: mstflint opens only the ids that it knows.
func (c checker) pciID() {
	const key = "hca_header_device_id"
	id, located := c.image.View.Read(key)
	if c.card.Image != nil {
		own, _ := c.card.Image.View.Read(key)
		located = located && own.Value != id.Value
	}
	if located && fwimage.ChipOf(uint16(id.Value)) != c.info.Chip() {
		c.Add(WrongChip, fmt.Sprintf("the image would give the card the PCI device id %#x, which is not that of a %s", id.Value, c.info.Chip()),
			"Neither the driver nor mstflint might open the card again.")
	}
}

func (c checker) size() {
	const lost = "mstconfig's settings, such as the port type, would be erased. The backup's record lists them."
	current := c.info
	if c.card.Image != nil {
		current = c.card.Image.Image.Info()
	}
	if current.ConfigPad != c.info.ConfigPad {
		c.Add(SettingsLoss, fmt.Sprintf("the settings area moves: its pad is %d sectors on the card and %d in the image", current.ConfigPad, c.info.ConfigPad), lost)
	}
	if c.card.HardwareErr != nil {
		return
	}
	size, room := c.image.Image.Size(), c.image.Image.Room(c.card.Hardware.FlashSize, current)
	switch {
	case size > room:
		c.Add(TooLarge, fmt.Sprintf("the image has %d bytes, and the card's flash has room for %d", size, max(room, 0)),
			"It does not fit. `fwkit patch --remove-rom` makes it smaller.")
	case c.card.Image != nil && c.image.Image.ErasesSettings(c.card.Hardware.FlashSize, current):
		c.Add(SettingsLoss, "the image reaches into the erase block that holds the settings area", lost)
	}
}

func (c checker) backup() {
	if c.card.BackupErr != nil {
		c.Add(NoBackup, "no backup could be saved: "+c.card.BackupErr.Error(), "There would be no way back to the card's firmware and identity.")
	}
}

func (c checker) psid() {
	from, to := c.card.PSID, c.info.PSID
	if from == to || (from == "" && !c.card.Queried && c.card.Image == nil) {
		return
	}
	consequence := "The card would run another board's firmware, and update tools would take it for that board."
	if c.card.Oldest != nil && c.card.Oldest.PSID() != to {
		if _, ok := psid.Reported(from, to); !ok {
			from = c.card.Oldest.PSID()
		}
	}
	if report, ok := psid.Reported(from, to); ok {
		consequence += fmt.Sprintf(" The catalog on %s to %s: %s", from, to, report.Report)
	} else {
		consequence += " The catalog has no report of this cross-flash."
	}
	c.Add(PSIDChange, fmt.Sprintf("the PSID changes from %s to %s", named(c.card.PSID), named(to)), consequence)
}

func named(id string) string {
	if entry, ok := psid.Lookup(id); ok && entry.Part != "" {
		return id + " (" + entry.Part + ")"
	}
	return cmp.Or(id, "none")
}

func (c checker) downgrade() {
	if c.info.Version.Compare(c.card.Version) < 0 {
		c.Add(Downgrade, fmt.Sprintf("the firmware goes back from %s to %s", c.card.Version, c.info.Version), "Fixes and features of the newer one would be lost.")
	}
}

// NeedsNoFailsafe reports a burn that mstflint makes only with --nofs.
func NeedsNoFailsafe(card Card, image *fwimage.Image) bool {
	return !card.Queried || !image.Failsafe() || (card.Image != nil && card.Image.Image.ChunkSize() != image.ChunkSize())
}

func (c checker) failsafe() {
	if !NeedsNoFailsafe(c.card, c.image.Image) || (!c.card.Queried && c.card.Image == nil) {
		return // an unreadable card has nothing to fall back on
	}
	reason := "the card's image is laid out differently on the flash"
	switch {
	case !c.image.Image.Failsafe():
		reason = "the image is not failsafe, as some stock ones are not"
	case !c.card.Queried:
		reason = "mstflint cannot query the card's damaged image"
	}
	c.Add(NonFailsafe, reason, "If the burn is cut short, no old image is left to boot, and the card needs flash recovery.")
}

func (c checker) rom() {
	if c.card.Image == nil || c.card.Image.Image.ROM() == nil {
		return
	}
	var lost []string
	kept := fwimage.ROMVersions(c.image.Image.ROM())
	for _, rom := range fwimage.ROMVersions(c.card.Image.Image.ROM()) {
		if !slices.ContainsFunc(kept, func(other fwimage.ROMVersion) bool { return other.Type == rom.Type }) {
			lost = append(lost, rom.Type)
		}
	}
	if lost != nil || c.image.Image.ROM() == nil {
		c.Add(ROMLoss, "the image lacks the card's "+cmp.Or(strings.Join(lost, " and "), "boot")+" ROM",
			"The host could no longer boot through it. `fwkit patch --rom-from BACKUP` carries it over.")
	}
}

func (c checker) textOnly() {
	const consequence = "The card would not do what the image's text says."
	if keys := c.image.TextOnlyKeys(); len(keys) > 0 {
		c.Add(TextOnly, "the image has text-only keys: "+some(keys), consequence)
	}
	if drift := c.image.View.Drift(); len(drift) > 0 {
		c.Add(TextOnly, fmt.Sprintf("the image has drift in %d of its keys: %s", len(drift), drift[0]), consequence)
	}
	if c.image.Image.Has(fwimage.StaleSize) {
		c.Note("The image's size word is stale, as after an edit of the text alone, on which a card does not act. The copy to burn has it corrected.")
	}
}

// hiddenDrift finds what no map shows, with the card's image as the witness.
func (c checker) hiddenDrift() {
	card := c.card.Image
	if card == nil || card.PSID() != c.info.PSID || !sameRelease(card, c.image) {
		return
	}
	// A doctored card is no witness, and the way back to stock must stay open.
	if card.Image.Damage() != nil || card.Image.Has(fwimage.StaleSize) || len(card.View.Drift()) > 0 {
		return
	}
	images := compare.Sources(card, c.image).Images
	if len(images.Inert) > 0 {
		c.Add(TextOnly, "the text differs from the card's in "+some(images.Inert)+", and no compiled bit does", "The card would behave as it does now.")
	}
	if images.Unprompted && len(c.image.View.Drift()) == 0 {
		c.Add(TextOnly, "the image differs from the card in "+prose.Plural(len(images.UnexplainedWords()), "compiled word")+" that no key accounts for",
			"One of the two was edited by hand, and the card would not do what the text says. The bits may be wiring.")
	}
}

func some(names []string) string { return prose.Some(names, 6) }
