package config

import (
	"errors"
	"fmt"

	"fwkit/internal/simulate"
	"fwkit/internal/stored"
)

// Way is the program that writes the settings.
type Way string

// The ways. The vendor's own comes first.
const (
	ByMstconfig Way = "mstconfig"
	ByMstflint  Way = "mstflint"
)

// Untried goes with every question about writing ByMstflint.
const Untried = "This way has not been tried on a card."

func (p *Plan) chooseWay() error {
	now := p.card.Stored
	// What was not seen may differ, and so a reset is made in any case.
	if p.Wanted.Equal(now.Records) && (now.Seen() || !p.wantsEveryRecord()) {
		return nil
	}
	whyNot := p.planMstconfig()
	if whyNot == nil {
		p.Way = ByMstconfig
		return nil
	}
	if err := p.checkWritable(); err != nil {
		return p.refuseWithOtherWays(fmt.Sprintf("the stored settings cannot be changed: %v. "+
			"fwkit does not write them by itself either, because %v", whyNot, err))
	}
	p.Way = ByMstflint
	p.note("fwkit writes the settings through mstflint, because %v. %s", whyNot, Untried)
	return nil
}

// wantsEveryRecord reports a plan that keeps nothing of what is stored now.
func (p *Plan) wantsEveryRecord() bool { return p.request.Reset || p.hasWholeBackup() }

func (p *Plan) hasWholeBackup() bool {
	if p.request.Saved == nil {
		return false
	}
	_, areWhole := p.request.Saved.Records()
	return areWhole
}

// planMstconfig finds the calls that leave exactly the wanted records, or says why there are none.
func (p *Plan) planMstconfig() (whyNot error) {
	c := p.card
	if c.MstconfigErr != nil {
		return c.MstconfigErr
	}
	if c.Stored.Status == stored.Corrupt && p.wantsEveryRecord() {
		return errors.New("the reset of mstconfig does not cure a corrupt area")
	}
	start, shown := c.Stored.Records, c.Mstconfig.Values()
	resets := !p.Wanted.Covers(start) || (p.wantsEveryRecord() && !c.Stored.Seen())
	if resets {
		start = stored.Records{}
		shown = only(shown.With(p.defaults), shown.Names()...)
	}
	// mstconfig fills a new record with the defaults of the running firmware.
	defaults := p.defaults.With(c.MstconfigDefaults())
	for name := range p.Wanted.Values() {
		if !shown.Has(name) && !defaults.Has(name) {
			defaults[name] = 0 // A new record has that, and mstconfig could not be told anything else.
		}
	}
	changes := start.ChangesTo(p.Wanted, defaults)
	for _, name := range changes.Names() {
		if !shown.Has(name) {
			return fmt.Errorf("the running firmware hides %s from mstconfig", name)
		}
	}
	for port := 1; port <= stored.MaxPorts; port++ {
		phyType := stored.PhyType.OfPort(port)
		if changes.Has(stored.LinkType.OfPort(port)) && shown.Has(phyType) && shown[phyType] == 0 {
			return errors.New("mstconfig takes no port type on this board (`illegal Phy Type value`)")
		}
	}
	calls, possible := orderCalls(shown, changes)
	if !possible || !start.With(changes, defaults).Equal(p.Wanted) {
		return errors.New("mstconfig cannot make these very records")
	}
	p.resetsFirst, p.calls = resets, calls
	return nil
}

// checkWritable lets fwkit write the area itself only where the firmware is shown to read it so.
func (p *Plan) checkWritable() error {
	c := p.card
	now := c.Stored
	switch {
	case now.Status != stored.Corrupt && !now.Seen(), !now.Seen() && !p.wantsEveryRecord():
		return errors.New(now.Remark())
	case c.Hardware.WriteProtection != "":
		return fmt.Errorf("the flash is write-protected (%s)", c.Hardware.WriteProtection)
	case c.Firmware.Image.Size() > c.Firmware.Image.Room(c.Hardware.FlashSize, c.Firmware.Image.Info()):
		return errors.New("the card's image reaches into their area")
	}
	steps, err := now.StepsTo(p.Wanted, c.Hardware.SectorSize)
	if err != nil || p.Wanted.Empty() {
		return err // To forget them needs no format.
	}
	next := stored.Settings{Status: stored.Present, Area: now.Area, Copies: now.After(steps)}
	if _, err := next.StepsTo(p.Wanted, c.Hardware.SectorSize); err != nil {
		p.note("This is the last change that fwkit can write by itself, apart from a reset: %v.", err)
	}
	err = simulate.CheckStored(c.Firmware.Image, c.Hardware.FlashSize, next.Area, next.Copies, p.Wanted)
	switch {
	case err == nil || errors.Is(err, simulate.ErrMisread):
		return err
	case now.ShowsFormat(), p.hasWholeBackup():
		return nil
	}
	return errors.New("nothing shows that this firmware has the format that fwkit knows: the card has stored " +
		"nothing so far, and the model does not run its image")
}
