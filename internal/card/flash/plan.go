// Package flash takes a card from its firmware to another. It backs the card up, works out the
// burn, has the gate judge it, burns, and reads the card back.
//
// PlanImage and PlanRestore change nothing on the card. Plan.Run is the one call that does.
package flash

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"fwkit/fwimage"
	"fwkit/internal/card"
	"fwkit/internal/card/backup"
	"fwkit/internal/card/config"
	"fwkit/internal/card/gate"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/compare"
	"fwkit/internal/finding"
	"fwkit/internal/firmware"
	"fwkit/internal/identity"
)

// Request is what the user has asked for.
type Request struct {
	Image *firmware.Firmware
	// Notes say what the user should know about the image. They join those of the gate.
	Notes []string
	// MadeFromCard says that the image is the card's own, perhaps with changes.
	MadeFromCard bool
	Identity     identity.Choice
	Allow        []finding.Check
	// Recover lets a card that cannot be read be burnt without a backup.
	Recover bool
	// Settings are stored after the burn.
	Settings config.Request
	// KeepsImage says that Image is the card's own, and that nothing but the Settings is to be written.
	KeepsImage bool

	restore *backup.Tie
	// backTo is the backup that `restore --last` goes back to.
	backTo string
	// saved are the settings that are to be put back, or nil.
	saved *backup.Settings
}

// Plan is a burn that is ready to start, unless it is UpToDate or the Verdict blocks it.
type Plan struct {
	Device string `json:"device"`
	Image  string `json:"image"`
	PSID   string `json:"psid"`
	firmware.Origin
	Backup string `json:"backup,omitempty"`
	// Diff goes from the card to what it will hold. It is nil for an unreadable card.
	Diff *compare.Report `json:"diff,omitempty"`
	*gate.Verdict
	Identity fwimage.Identity `json:"identity"`
	Command  []string         `json:"command"`

	// Settings says what happens to the stored settings after the burn. It is nil if they stay.
	Settings *config.Report `json:"settings,omitempty"`

	// PutsSettingsBack says that those are a backup's.
	PutsSettingsBack bool `json:"-"`

	// UpToDate says that the card holds the image and the identity already.
	UpToDate bool `json:"-"`
	// Card is what was read, and Target is the image that was asked for.
	Card   *card.Session      `json:"-"`
	Target *firmware.Firmware `json:"-"`

	burn     mstflint.Burn
	composed *fwimage.Image // what mstflint is given, and what the card must hold afterwards
	backTo   string
	settings *config.Plan
}

// Read reads a card before a burn is planned. A failure is left for the gate to report.
func Read(ctx context.Context, c *card.Session) {
	_ = c.Read(ctx, card.ToBackUp)
	c.ReadSettings(ctx)
}

// OwnImage returns what a card holds, as the start of a burn that changes it. A wrong full-image
// CRC is put right if nothing else is wrong: the card has booted with it, and a burn writes it anew.
func OwnImage(c *card.Session) *firmware.Firmware {
	image := c.Firmware.Image
	if !image.Has(fwimage.BadImageCRC) || !c.Firmware.CanBoot() || image.Has(fwimage.StaleSize) {
		return c.Firmware // repacking would also wipe out a stale size word, which is a sign of an edit
	}
	return c.Firmware.WithImage(c.Firmware.Name, image.Repacked())
}

// PlanImage backs up a card that Read has read, and has the gate judge the request.
func PlanImage(ctx context.Context, c *card.Session, request Request) (*Plan, error) {
	id, notes, err := chooseIdentity(c, request)
	if err != nil {
		return nil, err
	}
	notes = append(notes, request.Notes...)
	p := &Plan{
		Device: c.Device, Image: request.Image.Name, PSID: request.Image.PSID(), Identity: id,
		Origin: request.Image.Origin(), Card: c, Target: request.Image, backTo: request.backTo,
	}
	burn := gate.Burn{
		Card: stateFor(c, id), Image: request.Image,
		Identity: id, IdentityGiven: request.Identity.Complete(),
		Recover: request.Recover, Restore: request.restore, Allow: request.Allow,
	}
	if burn.Damage() == nil {
		if err := p.compose(request); err != nil {
			return nil, fmt.Errorf("%s: %w", request.Image.Name, err)
		}
		p.UpToDate = request.KeepsImage || p.holdsAlready(request)
		if err := p.planSettings(ctx, request, &burn); err != nil {
			return nil, err
		}
	}
	if p.UpToDate {
		p.Command, p.Diff = nil, nil
		burn.KeepsImage = true
	}
	if p.Done() {
		p.Verdict = &gate.Verdict{Findings: gate.Findings{}, Notes: notes}
		return p, nil
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}

	burn.BackupErr = p.backUp(request)
	burn.BackedUp = burn.BackupErr == nil
	p.Verdict = gate.Check(burn)
	p.Notes = slices.Concat(p.Notes, notes, p.notesOnCard())
	if p.Diff != nil && p.Board != nil {
		p.Diff.JudgeBoard(*p.Board) // The card's oldest backup may have decided.
	}
	return p, nil
}

// Done reports a card on which there is nothing to change.
func (p *Plan) Done() bool { return p.UpToDate && p.settings == nil }

func (p *Plan) notesOnCard() []string {
	c := p.Card
	notes := []string{}
	if p.Backup != "" && c.Damage() != nil {
		notes = append(notes, fmt.Sprintf("The backup shows what is wrong on the card: %v.", c.Damage()))
	}
	if p.mustRetireFirst() {
		notes = append(notes, "That image hangs mstflint, so its first word is cleared before the burn.")
	}
	if c.TwoImages {
		notes = append(notes, "The flash holds two live images. The burn leaves one.")
	}
	for _, problem := range c.History.Problems {
		notes = append(notes, fmt.Sprintf("The card's oldest backup is not known, because %v.", problem))
	}
	if c.Tool.Filtered() {
		notes = append(notes, fmt.Sprintf("mstflint %s cannot reach a ConnectX-3 by itself, so fwkit makes it use the "+
			"way of the older releases. This has been tried on an emulated chip, and not on a card.", c.Release))
	}
	return notes
}

// mustRetireFirst reports a flash on which the burn itself would hang.
func (p *Plan) mustRetireFirst() bool { return p.Card.Hangs() && !p.Card.Firmware.CanBoot() }

func (p *Plan) holdsAlready(request Request) bool {
	// A backup with a wrong or blank CRC is not quite what a burn of it would leave.
	isThisBackup := request.restore != nil && bytes.Equal(p.Card.Content, request.Image.Image.Bytes())
	return !p.Card.TwoImages && (isThisBackup || bytes.Equal(p.Card.Content, p.composed.Bytes()))
}

// stateFor tells the gate what is known of a card that is to get the identity planned.
func stateFor(c *card.Session, planned fwimage.Identity) card.State {
	state := c.State
	// The user's word on which card this is counts only if the card cannot speak for itself.
	// Otherwise another card's backup could vouch for its own wiring.
	if state.Firmware == nil && state.Oldest == nil {
		named := backup.Record{Identity: planned, Serial: c.VPD.Serial, Hardware: c.Hardware.Hardware}
		state.Oldest = c.Store.HistoryOf(named).OldestByMAC(c.Loader)
	}
	return state
}

func (p *Plan) backUp(request Request) error {
	if p.Card.ReadErr != nil {
		return p.Card.ReadErr
	}
	record := p.Card.Record()
	record.BeforeRestore = request.restore != nil
	saved, err := p.Card.Store.SaveOnce(p.Card.Content, record)
	if err != nil {
		return err
	}
	p.Backup = saved.Path
	return nil
}
