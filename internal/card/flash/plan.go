// Package flash takes a card from its firmware to another. It backs the card up, works out the
// burn, has the gate judge it, burns, and reads the card back.
//
// PlanImage and PlanRestore change nothing on the card. Plan.Run is the one call that does.
package flash

import (
	"bytes"
	"context"
	"fmt"

	"fwkit/fwimage"
	"fwkit/internal/card"
	"fwkit/internal/card/backup"
	"fwkit/internal/card/gate"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/compare"
	"fwkit/internal/finding"
	"fwkit/internal/identity"
	"fwkit/internal/source"
)

// Request is what the user has asked for.
type Request struct {
	Image *source.Source
	// Notes say what the user should know about the image. They join those of the gate.
	Notes []string
	// MadeFromCard says that the image is the card's own, perhaps with changes.
	MadeFromCard bool
	Identity     identity.Choice
	Allow        []finding.Check
	// Recover lets a card that cannot be read be burnt without a backup.
	Recover bool

	restore *gate.Restore
}

// Plan is a burn that is ready to start, unless it is UpToDate or the Verdict blocks it.
type Plan struct {
	Device string `json:"device"`
	Image  string `json:"image"`
	PSID   string `json:"psid"`
	Backup string `json:"backup,omitempty"`
	// Diff goes from the card to what it will hold. It is nil for an unreadable card.
	Diff *compare.Report `json:"diff,omitempty"`
	*gate.Verdict
	Identity fwimage.Identity `json:"identity"`
	Command  []string         `json:"command"`

	// UpToDate says that the card holds the image and the identity already.
	UpToDate bool `json:"-"`
	// Card is what was read, and Target is the image that was asked for.
	Card   *card.Card     `json:"-"`
	Target *source.Source `json:"-"`

	saved    backup.Backup
	burn     mstflint.Burn
	file     []byte // what mstflint is given
	expected []byte // what the card must hold afterwards
}

// Read reads a card before a burn is planned. A failure is left for the gate to report. One bad
// read must not cost a card its backup, so a card that may be recovered is given a second chance.
func Read(ctx context.Context, c *card.Card, recovering bool) {
	_ = c.Read(ctx)
	if c.Empty() || (c.Unreadable() && recovering) {
		_ = c.Read(ctx)
	}
	if c.ReadErr == nil || c.QueryErr == nil {
		c.ReadSettings(ctx)
	}
}

// OwnImage returns what a card holds, as the start of a burn that changes it. A wrong full-image
// CRC is put right if nothing else is wrong: the card has booted with it, and a burn writes it anew.
func OwnImage(c *card.Card) *source.Source {
	image := c.Image.Image
	if !gate.HasOnlyWrongImageCRC(image) || image.Has(fwimage.StaleSize) {
		return c.Image // repacking would also wipe out a stale size word, which is a sign of an edit
	}
	return source.OfImage(c.Image.Name, image.Repacked(), c.Maps...)
}

// PlanImage backs up a card that Read has read, and has the gate judge the request.
func PlanImage(ctx context.Context, c *card.Card, request Request) (*Plan, error) {
	id, notes, err := chooseIdentity(c, request)
	if err != nil {
		return nil, err
	}
	notes = append(notes, request.Notes...)
	p := &Plan{
		Device: c.Device, Image: request.Image.Name, PSID: request.Image.PSID(), Identity: id,
		Card: c, Target: request.Image,
	}
	burn := gate.Burn{
		Card: factsOf(c, id), Image: request.Image,
		Identity: id, IdentityGiven: request.Identity.Complete(),
		Recover: request.Recover, Restore: request.restore, Allow: request.Allow,
	}
	if burn.Damage() == nil {
		if err := p.compose(request, burn.Card); err != nil {
			return nil, fmt.Errorf("%s: %w", request.Image.Name, err)
		}
		p.UpToDate = p.holdsAlready(request)
	}
	if p.UpToDate {
		p.Verdict = &gate.Verdict{Findings: gate.Findings{}, Notes: notes}
		p.Command = nil
		return p, nil
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}

	burn.BackupErr = p.backUp(request)
	burn.BackedUp = burn.BackupErr == nil
	if p.saved.Damage != "" {
		notes = append(notes, fmt.Sprintf("The backup shows that on the card, %s.", p.saved.Damage))
	}
	p.Verdict = gate.Check(burn)
	p.Notes = append(p.Notes, notes...)
	return p, nil
}

func (p *Plan) holdsAlready(request Request) bool {
	// A backup with a wrong or blank CRC is not quite what a burn of it would leave.
	isThisBackup := request.restore != nil && bytes.Equal(p.Card.Content, request.Image.Image.Bytes())
	return isThisBackup || bytes.Equal(p.Card.Content, p.expected)
}

// factsOf tells the gate what is known of a card that is to get the identity planned.
func factsOf(c *card.Card, planned fwimage.Identity) gate.Card {
	info := c.Info()
	facts := gate.Card{
		Hardware: c.Hardware, HardwareErr: c.HardwareErr, QueryErr: c.QueryErr,
		PSID: info.PSID, Version: info.Version, Image: c.Image,
		Unreadable: c.Unreadable(), Empty: c.Erased(), Settings: c.Settings,
	}
	id, known := c.Identity()
	if known {
		facts.Identity = &id
	}
	// The user's word on which card this is counts only if the card cannot speak for itself.
	// Otherwise another card's backup could vouch for its own wiring.
	if _, own := identity.OwnMAC(id); !own && c.Image == nil {
		id = planned
	}
	facts.Oldest = c.Store.Oldest(id, c.Maps...)
	return facts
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
	p.saved = saved
	p.Backup = saved.Path
	return nil
}
