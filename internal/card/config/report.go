package config

import (
	"fwkit/internal/card"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/finding"
	"fwkit/internal/offer"
	"fwkit/internal/stored"
)

// Report is the result of one run, as it is printed.
type Report struct {
	Device string `json:"device"`
	State  State  `json:"state"`
	// Settings are those of the next boot, as mstconfig spells them. They are nil if they are unknown.
	Settings mstflint.Settings `json:"settings"`
	// Stored is what the flash holds at the end of the run.
	Stored stored.Table `json:"stored"`
	Way    Way          `json:"written_by,omitempty"`
	Backup string       `json:"backup,omitempty"`
	// Offer is what the ports offer with the shown or planned settings, or nil if that is unknown.
	Offer   *offer.Offer   `json:"offer,omitempty"`
	Resets  bool           `json:"reset"`
	Changes []Change       `json:"changes"`
	Reason  string         `json:"reason,omitempty"` // of a refusal
	Notes   []string       `json:"notes"`
	Next    []finding.Step `json:"next"`
}

// NewReport describes the card as it is, with no State yet.
func NewReport(state card.State) Report {
	report := Report{Device: state.Device, Changes: []Change{}, Notes: []string{}, Next: []finding.Step{}}
	report.addSettings(state)
	if state.Firmware != nil && state.Stored.Seen() {
		report.Offer = new(state.Offer())
	}
	return report
}

func (r *Report) addSettings(state card.State) {
	r.Stored = state.Stored.Table(state.Defaults())
	r.Settings = nil
	values := state.NextBoot()
	if values == nil {
		return
	}
	r.Settings = mstflint.Settings{}
	shown := state.Mstconfig.Values()
	for name, value := range values {
		r.Settings[name] = name.Spell(value)
		if shown.Has(name) && shown[name] == value {
			r.Settings[name] = state.Mstconfig[name]
		}
	}
}

// AddRefusal records that the request was refused.
func (r *Report) AddRefusal(refusal *Refusal) {
	r.State = Refused
	r.Reason = refusal.Error()
	r.Next = append(r.Next, refusal.Next...)
}

// AddPlan records what is about to change.
func (r *Report) AddPlan(plan *Plan) {
	r.Offer = plan.Offer
	r.Resets = plan.Resets
	r.Way = plan.Way
	r.Changes = append(r.Changes, plan.Changes...)
	r.Notes = append(r.Notes, plan.Notes...)
}

// AddOutcome records how the plan ended.
func (r *Report) AddOutcome(plan *Plan, outcome Outcome) {
	r.State = outcome.State
	r.addSettings(outcome.Card)
	r.Next = append(r.Next, plan.NextSteps(outcome.State)...)
	if outcome.State == Partial {
		r.Notes = append([]string{}, plan.sideEffects(outcome.Card.NextBoot())...) // The plan's notes no longer hold.
	}
}
