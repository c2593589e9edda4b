package flash

import (
	"context"
	"errors"
	"fmt"

	"fwkit/internal/card"
	"fwkit/internal/card/config"
	"fwkit/internal/card/gate"
	"fwkit/internal/finding"
	"fwkit/internal/stored"
)

// This file has the part of a burn that concerns the stored settings.

// planSettings tells the gate what the new image will find on the flash, and plans to store other settings.
func (p *Plan) planSettings(ctx context.Context, request Request, burn *gate.Burn) error {
	c := p.Card
	after := c.State
	if request.saved != nil || !request.Settings.IsEmpty() || c.Firmware == nil ||
		c.AreaOf(c.Firmware) != c.AreaOf(request.Image) {
		after = c.AsIfItHeld(ctx, request.Image)
	}
	if !p.UpToDate && gate.ErasesSettings(c.State, request.Image) {
		after.Stored = after.Stored.Erased()
		after.Mstconfig, after.MstconfigErr = nil, errors.New("the burn erases the settings under the running firmware")
	}
	burn.Stored = after.Stored
	plan, err := request.settingsPlan(after)
	if plan == nil {
		return err
	}
	if !plan.Done() {
		burn.Stored = stored.Settings{Status: stored.Present, Records: plan.Wanted}
		burn.StoresSettings = true
		p.PutsSettingsBack = request.saved != nil
		p.settings = plan
		p.Settings = new(config.NewReport(after))
		p.Settings.AddPlan(plan)
	}
	return nil
}

// settingsPlan is nil if no settings are asked for.
func (r Request) settingsPlan(after card.State) (*config.Plan, error) {
	switch {
	case r.saved != nil:
		plan, err := config.PlanRestore(after, *r.saved)
		if err != nil {
			return nil, finding.WithSteps(fmt.Errorf("%w: %w", ErrSettings, err),
				finding.Say("To restore the image alone, add --keep-settings."))
		}
		return plan, nil
	case r.Settings.IsEmpty():
		return nil, nil
	}
	plan, err := config.NewPlan(after, r.Settings)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrSettings, err)
	}
	return plan, nil
}

// ErrSettings marks a failure that concerns the stored settings, and not the image.
var ErrSettings = errors.New("the settings cannot be stored")

// storeSettings comes after the burn, which may erase them.
func (p *Plan) storeSettings() error {
	if p.settings == nil {
		return nil
	}
	outcome := p.settings.Apply(p.Card)
	p.Settings.AddOutcome(p.settings, outcome)
	if outcome.Failure != nil {
		return fmt.Errorf("the card holds the image, but %w: %w", ErrSettings, outcome.Failure)
	}
	return nil
}
