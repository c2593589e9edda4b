package config

import (
	"fmt"

	"fwkit/internal/card"
	"fwkit/internal/card/backup"
	"fwkit/internal/offer"
	"fwkit/internal/stored"
)

// Plan is a change of the stored settings that is ready to be made.
type Plan struct {
	Changes []Change
	// Resets says that no record is left.
	Resets bool
	// Way is empty if there is nothing to do.
	Way Way
	// Wanted is what will be stored.
	Wanted stored.Records
	// Offer is what the ports will offer afterwards. It is nil if the image cannot be read.
	Offer *offer.Offer
	Notes []string

	card    target
	request Request
	// portTypes has the requested type of each port, or is nil.
	portTypes []stored.PortType
	defaults  stored.Values
	// The calls of mstconfig come after its reset, if it must make one.
	resetsFirst bool
	calls       []stored.Values
}

// Change is one setting that a plan changes. A value that is not known is nil.
type Change struct {
	Name stored.Name `json:"name"`
	Old  *int        `json:"old"`
	New  *int        `json:"new"`
}

// Done reports a card that has the wanted settings already.
func (p *Plan) Done() bool { return p.Way == "" }

func (p *Plan) note(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

func newPlan(state card.State, request Request) *Plan {
	return &Plan{card: target{state}, request: request, Wanted: state.Stored.Records, defaults: state.Defaults()}
}

// NewPlan works out how to carry out a request. One that cannot work, or would do harm, gives a *Refusal.
func NewPlan(state card.State, request Request) (*Plan, error) {
	p := newPlan(state, request)
	var err error
	p.portTypes, err = request.typesForEachPort(p.card.portCount())
	if err != nil {
		return nil, err
	}
	steps := []func() error{
		p.checkCardBoots, p.checkImageOffersTypes, p.checkCardTakesSettings,
		p.wantReset, p.wantSaved, p.wantPortTypes, p.wantVFs, p.wantBootROM,
		p.checkSizes, p.checkPorts, p.chooseWay,
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return nil, err
		}
	}
	p.describe()
	if !request.Reset && sizesOf(p.after()).VFs > sizesOf(p.before()).VFs {
		p.note("Some machines do not boot with many virtual functions. If yours does not, move the card " +
			"to another machine and reset its settings there.")
	}
	return p, nil
}

// PlanRestore plans to put the settings of a backup back. The state has the backup's firmware. What the
// settings would do to it is for the gate to judge.
func PlanRestore(state card.State, saved backup.Settings) (*Plan, error) {
	p := newPlan(state, Request{Saved: &saved})
	if !state.AreaOf(state.Firmware).Exists() {
		return p, nil
	}
	if err := p.wantSaved(); err != nil {
		return nil, err
	}
	if err := p.chooseWay(); err != nil {
		return nil, err
	}
	p.describe()
	return p, nil
}

// before and after return the settings in force.
func (p *Plan) before() stored.Values { return p.defaults.With(p.card.Stored.Records.InForce()) }
func (p *Plan) after() stored.Values  { return p.defaults.With(p.Wanted.InForce()) }

// want changes the wanted records.
func (p *Plan) want(values stored.Values) { p.Wanted = p.Wanted.With(values, p.defaults) }

func (p *Plan) describe() {
	p.Resets = p.Wanted.Empty() && !p.Done()
	if p.card.Firmware != nil {
		p.Offer = new(offer.ByRules(p.card.Firmware).WithStored(p.Wanted))
	}
	// Without a record, a port has whatever the image offers.
	unset := stored.Records{}.With(stored.LinkTypes(stored.Auto), nil).Values()
	before, after := unset.With(p.before()), unset.With(p.after())
	for _, name := range before.Beyond(after).With(after.Beyond(before)).Names() {
		p.Changes = append(p.Changes, Change{Name: name, Old: valueIn(before, name), New: valueIn(after, name)})
	}
	if p.Changes == nil && !p.Done() && !p.Resets {
		p.note("No value changes. But what is stored stays so when other firmware is burnt.")
	}
}

func valueIn(values stored.Values, name stored.Name) *int {
	if !values.Has(name) {
		return nil
	}
	return new(values[name])
}
