package apply

import (
	"slices"

	"fwkit/internal/advise"
	"fwkit/internal/card/flash"
	"fwkit/internal/finding"
)

// NoRoute is the state of a card for which a goal has no known route. The others are those of package flash.
const NoRoute flash.State = "no-route"

// Outcome is what became of one card.
type Outcome struct {
	Device string      `json:"device"`
	State  flash.State `json:"state"`
	// Verified says that the card has read back as planned, or needed no change.
	Verified bool        `json:"verified"`
	Plan     advise.Plan `json:"plan"`
	// Change has the backup, the gate's findings and the settings. It is nil if the gate was not asked.
	Change *flash.Plan     `json:"change,omitempty"`
	Undo   finding.Command `json:"undo,omitzero"`
	// Next is what is left to the user.
	Next []finding.Step `json:"next"`
}

// Untouched returns the outcome of a job that has not run. state counts only if there was work.
func (j *Job) Untouched(state flash.State) Outcome {
	outcome := Outcome{Device: j.Device, State: state, Plan: j.Plan, Change: j.Change, Next: []finding.Step{}}
	switch {
	case j.Plan.Goals == nil: // It was not read.
	case !j.Plan.Reached():
		outcome.State = NoRoute
	case !j.HasWork():
		outcome.State, outcome.Verified, outcome.Next = flash.UpToDate, true, j.stepsLeft()
	}
	return outcome
}

// Run makes a change that the user has agreed to. The outcome is valid with an error too.
func (j *Job) Run(options flash.Options) (Outcome, error) {
	result, err := j.Change.Run(options)
	outcome := j.Untouched(result.State)
	outcome.Verified, outcome.Next = result.Verified, result.Next
	if err == nil {
		outcome.Undo = j.Command("restore", "--last")
		outcome.Next = j.stepsLeft()
	}
	return outcome, err
}

func (j *Job) stepsLeft() []finding.Step {
	steps := []finding.Step{}
	for _, step := range j.Plan.Steps[j.Plan.Work.Own:] {
		steps = append(steps, step.Step)
	}
	storesLater := func(step finding.Step) bool { return step.Command.Name == "config" }
	again := finding.Step{Text: "The settings can be stored only after that. Then run this again:", Command: j.Plan.Apply}
	if at := slices.IndexFunc(steps, storesLater); at >= 0 {
		return append(steps[:at], again)
	}
	if j.isDeferred {
		return append(steps, again)
	}
	return steps
}
