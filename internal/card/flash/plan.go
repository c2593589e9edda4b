// Package flash takes a card from its firmware to another.
package flash

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"fwkit/fwimage"
	"fwkit/internal/card"
	"fwkit/internal/card/backup"
	"fwkit/internal/card/gate"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/compare"
	"fwkit/internal/identity"
	"fwkit/internal/source"
)

// Order is what the user asked for.
type Order struct {
	Image    *source.Source
	Identity identity.Choice
	Allow    []gate.Name
	// Recover lets a card that cannot be read be burnt with no backup.
	Recover bool

	restore bool
}

// Plan is a burn that is ready to start, unless Done or the Verdict blocks it.
type Plan struct {
	Device string `json:"device"`
	Image  string `json:"image"`
	PSID   string `json:"psid"`
	// Done says that the card holds the image and the identity already.
	Done   bool   `json:"-"`
	Backup string `json:"backup,omitempty"`
	// Diff goes from the card to what it will hold. It is nil for an unreadable card.
	Diff *compare.Report `json:"diff,omitempty"`
	*gate.Verdict
	Identity fwimage.Identity `json:"identity"`
	Command  []string         `json:"command"`

	card     *card.Card
	image    *source.Source
	saved    backup.Backup
	burn     mstflint.Burn
	file     []byte
	expected []byte
}

// PlanImage reads and backs up the card, and has the gate judge the order.
func PlanImage(ctx context.Context, c *card.Card, order Order) (*Plan, error) {
	_ = c.Read(ctx) // the gate reports it
	return plan(ctx, c, order)
}

func plan(ctx context.Context, c *card.Card, order Order) (*Plan, error) {
	image := order.Image.Image
	p := &Plan{Device: c.Device, Image: order.Image.Name, PSID: image.Info().PSID, Verdict: &gate.Verdict{}, card: c, image: order.Image}
	var err error
	if p.Identity, err = chooseIdentity(c, order, p.Verdict); err != nil {
		return nil, err
	}
	facts := factsOf(c, p.Identity)
	if image.Damage() == nil {
		if err := p.prepare(order, facts); err != nil {
			return nil, err
		}
		if p.Done = bytes.Equal(c.Content, p.expected) || bytes.Equal(c.Content, image.Bytes()) && order.restore; p.Done {
			p.Findings, p.Command = []gate.Finding{}, nil
			return p, nil
		}
	}
	facts.BackupErr = p.backUp(ctx, order)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	verdict := gate.Check(facts, order.Image)
	verdict.Findings, verdict.Notes = append(verdict.Findings, p.Findings...), append(verdict.Notes, p.Notes...)
	p.Verdict = verdict
	p.Allow(order.Allow)
	return p, nil
}

func factsOf(c *card.Card, planned fwimage.Identity) gate.Card {
	id, known := c.Identity()
	if _, own := identity.OwnMAC(id); !known || !own {
		id = planned // the user has said which card this is
	}
	return gate.Card{
		Hardware: c.Hardware, HardwareErr: c.HardwareErr, PSID: c.Info().PSID, Version: c.Info().Version,
		Queried: c.QueryErr == nil, Image: c.Image, Oldest: c.Store.Oldest(id),
	}
}

// prepare works out the file, the command, and what the card must hold afterwards.
func (p *Plan) prepare(order Order, facts gate.Card) error {
	c, file := p.card, order.Image.Image.Repacked() // mstflint would burn trailing bytes, and trust a stale size
	own, known := c.Identity()
	vsd := c.Info().VSD
	if order.restore || !known {
		vsd = file.Info().VSD
	}
	p.Identity.HasMACs = p.Identity.HasMACs && file.Identity().HasMACs
	expected, err := file.WithIdentity(p.Identity)
	if err == nil {
		expected, err = expected.WithVSD(vsd)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", order.Image.Name, err)
	}
	p.burn = mstflint.Burn{
		Device: c.Device, File: filepath.Join(c.Dir, "image.bin"), NoFailsafe: gate.NeedsNoFailsafe(facts, file),
		AllowPSIDChange: facts.PSID != p.PSID || c.Info().ConfigPad != file.Info().ConfigPad,
		VSDFromFile:     !facts.Queried || vsd != c.Info().VSD,
	}
	if !facts.Queried || own.GUIDs != p.Identity.GUIDs {
		p.burn.GUIDs = &p.Identity.GUIDs
	}
	if p.Identity.HasMACs && (!facts.Queried || own.MACs != p.Identity.MACs) {
		p.burn.MACs = &p.Identity.MACs
	}
	// From a file with blank GUIDs mstflint leaves the full-image CRC blank.
	if p.burn.VSDFromFile || file.Identity().Blank {
		file = expected
	}
	p.file, p.expected, p.Command = file.Bytes(), expected.Bytes(), append([]string{c.Tool.Path}, p.burn.Args()...)
	if c.Image != nil {
		p.Diff = compare.Sources(c.Image, source.OfImage(order.Image.Name, expected))
	}
	return nil
}

func (p *Plan) backUp(ctx context.Context, order Order) error {
	c := p.card
	cause, failed := mstflint.CauseOf(c.ReadErr)
	unreadable := errors.Is(c.ReadErr, card.ErrReadsDiffer) || (failed && cause == mstflint.Refused)
	switch {
	case unreadable && order.Recover:
		p.Note("The flash cannot be read (%v), so there is no backup.", c.ReadErr)
		return nil
	case unreadable:
		return fmt.Errorf("%w. If the card is in flash recovery or stays unreadable, use --recover with --guid and --mac", c.ReadErr)
	case c.ReadErr != nil:
		return c.ReadErr
	}
	c.ReadSettings(ctx)
	record := c.Record()
	record.BeforeRestore = order.restore
	saved, err := c.Store.SaveOnce(c.Content, record)
	if err != nil {
		return err
	}
	if p.saved, p.Backup = saved, saved.Path; saved.Damage != "" {
		p.Note("The backup shows that on the card %s.", saved.Damage)
	}
	return nil
}

// writeCopy stores the checked bytes where only this run can reach them.
func (p *Plan) writeCopy() error {
	if err := os.WriteFile(p.burn.File, p.file, 0o600); err != nil {
		return err
	}
	if written, err := os.ReadFile(p.burn.File); err != nil || !bytes.Equal(written, p.file) {
		return errors.New("the private copy of the image read back differently from the disk")
	}
	return nil
}
