package config

import (
	"fmt"
	"maps"

	"fwkit/internal/card"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/finding"
	"fwkit/internal/offer"
	"fwkit/internal/stored"
)

// Plan is a change of the stored settings that is ready to be made.
type Plan struct {
	Changes []Change
	// Resets says that all stored settings are forgotten first, the hidden ones too.
	Resets bool
	// Offer is what the ports will offer afterwards. It is nil if the image cannot be read.
	Offer *offer.Offer
	Notes []string

	card     target
	defaults func() (mstflint.Settings, error)
	request  Request
	// portTypes has the requested type of each port, or is nil.
	portTypes      []stored.PortType
	stored, wanted values
	calls          []call
	// erases says that mstflint makes the reset, because mstconfig cannot.
	erases bool
}

// Done reports a card that has the wanted settings already.
func (p *Plan) Done() bool { return !p.Resets && len(p.calls) == 0 }

func (p *Plan) note(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

// NewPlan works out how to carry out a request. defaults asks mstconfig for the firmware's own values.
// A request that cannot work, or would do harm, gives a *Refusal.
func NewPlan(state card.State, request Request, defaults func() (mstflint.Settings, error)) (*Plan, error) {
	c := target{state}
	portTypes, err := request.typesForEachPort(c.portCount())
	if err != nil {
		return nil, err
	}
	p := &Plan{card: c, request: request, portTypes: portTypes, stored: valuesOf(c.settings()), defaults: defaults}
	if err := p.checkCardBoots(); err != nil {
		return nil, err
	}
	if request.Reset && c.SettingsErr != nil && c.Firmware != nil {
		return p, p.planErasing()
	}
	if err := p.checkMstconfigWorks(); err != nil {
		return nil, err
	}
	if request.Reset {
		err = p.planReset()
	} else {
		err = p.planChanges()
	}
	if err != nil {
		return nil, err
	}
	for _, change := range p.stored.changesTo(p.wanted) {
		p.Changes = append(p.Changes, Change{Name: change.Name, Old: p.stored[change.Name], New: change.Value})
	}
	if err := p.checkPorts(); err != nil {
		return nil, err
	}
	if p.storesBAR() && len(p.Changes) == 0 {
		p.note("The BAR size is stored too, so that a later burn cannot make it larger.")
	}
	if p.addsVFs() {
		p.note("Some machines do not boot with many virtual functions. If yours does not, move the card " +
			"to another machine and reset its settings there.")
	}
	return p, nil
}

func (p *Plan) planReset() error {
	if err := p.startFromDefaults(); err != nil {
		return err
	}
	return p.checkSizes()
}

// startFromDefaults begins the plan with a reset.
func (p *Plan) startFromDefaults() error {
	defaults, err := p.defaults()
	if err != nil {
		return refuse(fmt.Sprintf("the firmware's own settings cannot be read: %v", err),
			finding.Say("Try again."))
	}
	p.Resets = true
	p.wanted = valuesOf(p.card.withTrueSizes(defaults, stored.Records{}, nil))
	return nil
}

// planErasing plans a reset through mstflint. Its own command for that crashes from release 4.30 on,
// so the user cannot be sent there.
func (p *Plan) planErasing() error {
	own := offer.ByRules(p.card.Firmware)
	if problem := own.Sizes.NewProblem(own.WithStored(p.card.Stored).Sizes); problem != "" {
		return refuseSizesOfImage(problem)
	}
	p.Resets = true
	p.erases = true
	p.Offer = &own
	p.note("mstconfig cannot be used (%v), so mstflint erases the settings.", p.card.SettingsErr)
	return nil
}

func (p *Plan) planChanges() error {
	p.wanted = maps.Clone(p.stored)
	p.wantSaved()
	for _, want := range []func() error{p.wantPortTypes, p.wantVFs, p.wantBootROM} {
		if err := want(); err != nil {
			return err
		}
	}
	if err := p.checkSizes(); err != nil {
		return err
	}
	calls, possible := orderCalls(p.asMstconfigSees(), p.wanted, p.storesBAR())
	if !possible {
		return p.planThroughReset()
	}
	p.calls = calls
	return nil
}

// planThroughReset reaches values that are over the BAR limit. mstconfig does not store them,
// but they are the defaults of some cards, and so stand in those cards' backups.
func (p *Plan) planThroughReset() error {
	wanted := p.wanted
	if err := p.startFromDefaults(); err != nil {
		return err
	}
	calls, possible := orderCalls(p.wanted, wanted, false)
	if !possible {
		reason := fmt.Sprintf("%d virtual functions with a BAR of %s would take %.0f MB, and mstconfig allows %d MB",
			wanted[vfsName], Meaning(barName, wanted[barName]), wanted.sizes().Megabytes(), offer.BARLimitMB)
		return refuse(reason, finding.Say("Repeat the command with --vfs, which makes the BAR small enough."))
	}
	p.wanted = wanted
	p.calls = calls
	return nil
}

// addsVFs reports a plan after which the card has more virtual functions than now.
func (p *Plan) addsVFs() bool {
	return !p.request.Reset && p.wanted.sizes().VFs > p.stored.sizes().VFs
}
