package apply

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"fwkit/internal/card/flash"
	"fwkit/internal/finding"
	"fwkit/internal/prose"
)

// This file decides what a user must agree to, and what a yes covers.

// blocking lists the findings that are not allowed yet. Before the download, they are those that the plan expects.
func (j *Job) blocking() []finding.Check {
	if j.Change != nil {
		return j.Change.Blocking()
	}
	if !j.NeedsDownload() {
		return nil
	}
	return without(j.Plan.Work.Burn.Expected, slices.Concat(j.Allow, j.accepted))
}

func without(checks, others []finding.Check) []finding.Check {
	isOther := func(check finding.Check) bool { return slices.Contains(others, check) }
	return slices.DeleteFunc(slices.Clone(checks), isOther)
}

// ToAccept lists the findings that belong to the route itself. A person's yes to the question accepts them.
func (j *Job) ToAccept() []finding.Check {
	if j.Plan.Work.Burn == nil {
		return nil
	}
	isSurprise := func(check finding.Check) bool { return !slices.Contains(j.Plan.Work.Burn.Inherent, check) }
	return slices.DeleteFunc(slices.Clone(j.blocking()), isSurprise)
}

func (j *Job) lacksTrialName() bool {
	burn := j.Plan.Work.Burn
	return j.HasWork() && burn != nil && burn.Trial != "" && !strings.EqualFold(burn.Trial, j.Trial)
}

// Refusal says why the work may not go on, or returns nil. willAsk says that a person will be asked.
func (j *Job) Refusal(willAsk bool) error {
	if j.lacksTrialName() {
		cause := errors.New("the only route is a trial that nobody has made yet, and fwkit does not pick that by itself")
		return finding.WithSteps(cause, finding.Step{Text: "To make it all the same:", Command: j.Plan.Apply})
	}
	blocking := j.blocking()
	left := blocking
	if willAsk {
		left = without(blocking, j.ToAccept())
	}
	if len(left) == 0 {
		return nil
	}
	return &flash.RefusedError{Checks: blocking}
}

// NeedsAnswer reports work that the user has not agreed to yet.
func (j *Job) NeedsAnswer() bool {
	if !j.HasWork() {
		return false
	}
	if j.agreedTo == nil || len(j.ToAccept()) > 0 || !j.agreedTo.Burn.Equal(j.Plan.Work.Burn) {
		return true
	}
	settings := j.Plan.Work.Settings
	return !settings.IsEmpty() && !reflect.DeepEqual(j.agreedTo.Settings, settings)
}

// IsNews reports a plan that the user has not seen, or that has changed so that it needs an answer or is refused.
func (j *Job) IsNews() bool {
	return j.agreedTo == nil || j.NeedsAnswer() || len(j.blocking()) > 0 || j.Plan.Reached() != j.wasReached
}

// Agree records a yes to the work and to the findings in ToAccept.
func (j *Job) Agree() {
	j.agreedTo, j.wasReached = new(j.Plan.Work), j.Plan.Reached()
	j.accepted = append(j.accepted, j.ToAccept()...)
	if j.Change != nil {
		j.Change.Allow(j.accepted)
	}
}

// Question says what a yes means for these jobs, in words such as "change the card, and accept psid-change".
func Question(jobs []*Job) string {
	var checks []finding.Check
	cards, downloads := 0, false
	for _, j := range jobs {
		if j.HasWork() {
			cards++
		}
		downloads = downloads || j.NeedsDownload()
		checks = append(checks, without(j.ToAccept(), checks)...)
	}
	action := "change the card"
	if cards > 1 {
		action = fmt.Sprintf("change %d cards", cards)
	}
	if downloads {
		action = "download, " + action
	}
	if len(checks) > 0 {
		action += ", and accept " + strings.Join(prose.Words(checks), ", ")
	}
	return action
}
