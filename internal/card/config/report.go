package config

import (
	"fwkit/internal/card"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/finding"
	"fwkit/internal/offer"
)

// Report is the result of one run, as it is printed.
type Report struct {
	Device string `json:"device"`
	State  State  `json:"state"`
	// Settings are what the card holds at the end of the run, or nil if that is unknown.
	Settings mstflint.Settings `json:"settings"`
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
	c := target{state}
	report := Report{
		Device:   c.Device,
		Settings: c.settings(),
		Changes:  []Change{},
		Notes:    []string{},
		Next:     []finding.Step{},
	}
	if c.Firmware != nil && c.StoredErr == nil {
		report.Offer = new(c.Offer())
	}
	return report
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
	r.Changes = append(r.Changes, plan.Changes...)
	r.Notes = append(r.Notes, plan.Notes...)
}

// AddOutcome records how the plan ended.
func (r *Report) AddOutcome(plan *Plan, outcome Outcome) {
	r.State = outcome.State
	r.Settings = outcome.Settings
	r.Next = append(r.Next, plan.NextSteps(outcome.State)...)
	if outcome.State == Partial {
		r.Notes = append([]string{}, plan.sideEffects(outcome.Settings)...) // The plan's notes no longer hold.
	}
}
