// Package advise finds the safest route from a board to a goal: a setting before a reported
// cross-flash, and that before a patch. It changes nothing and never downloads.
//
// OfName, OfDevice and OfState describe a card. Overview and For make its plan.
// Hint, Update, Trials and AfterShortfall give other commands their advice.
package advise

import (
	"slices"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/finding"
	"fwkit/internal/offer"
	"fwkit/internal/prose"
	"fwkit/psid"
)

// Status says how a card stands to a goal.
type Status string

// The statuses.
const (
	Has     Status = "has"
	CanGet  Status = "can-get"
	CanTry  Status = "can-try" // there are steps, and nobody knows whether they help
	Cannot  Status = "cannot"
	Unknown Status = "unknown"
)

// Assessment is the answer for one goal.
type Assessment struct {
	Goal   offer.Goal `json:"goal"`
	Status Status     `json:"status"`
	// Reason says how the goal is reached, or why it is not.
	Reason string `json:"reason"`
}

// Reached reports a goal that the card has, or for which the plan has steps.
func (a Assessment) Reached() bool { return a.Status != Cannot && a.Status != Unknown }

// Step is one thing for the user to do.
type Step struct {
	finding.Step
	Risk     string `json:"risk,omitempty"`
	Evidence string `json:"evidence,omitempty"`
	// Allow lists the checks that a burn's command allows.
	Allow []finding.Check `json:"allow,omitempty"`
	// AllowDoubt says why the gate may ask for other names. It is empty if both images were at hand.
	AllowDoubt string `json:"allow_doubt,omitempty"`
}

// Level returns the first word of the Risk.
func (s Step) Level() string {
	level, _, hasMore := strings.Cut(s.Risk, ".")
	if hasMore {
		level += "."
	}
	return level
}

// Plan is what a card can become, and the way there.
type Plan struct {
	Board psid.Entry `json:"board"`
	// PSID and Firmware are those of the card's firmware. What is unknown is empty.
	PSID           string       `json:"psid"`
	CrossFlashed   bool         `json:"cross_flashed"`
	Firmware       string       `json:"firmware_version"`
	LatestFirmware string       `json:"latest_firmware"`
	Device         string       `json:"device"`
	Goals          []Assessment `json:"goals"`
	// Steps lead to all goals that can be reached together. An overview has none.
	Steps []Step `json:"steps"`
	// Otherwise is what to try if Steps, which are then a trial, do not help.
	Otherwise []Step   `json:"otherwise"`
	Notes     []string `json:"notes"`
	// Apply is the one command that does the Work. It is zero for a plan that starts from a file.
	Apply finding.Command `json:"apply,omitzero"`
	Work  Work            `json:"-"`
}

// Reached reports whether the steps lead to every goal.
func (p Plan) Reached() bool {
	return !slices.ContainsFunc(p.Goals, func(a Assessment) bool { return !a.Reached() })
}

// Overview assesses each goal by itself.
func Overview(card Subject) Plan {
	plan := card.emptyPlan()
	choices := card.firmwareChoices()
	for _, goal := range offer.Goals() {
		plan.Goals = append(plan.Goals, card.safestRoute(choices, []offer.Goal{goal}).assessments()...)
	}
	return plan
}

// For returns the steps that lead to the goals, with one burn at most.
func For(card Subject, goals ...offer.Goal) Plan {
	wanted := slices.DeleteFunc(offer.Goals(), func(goal offer.Goal) bool { return !slices.Contains(goals, goal) })
	route := card.safestRoute(card.firmwareChoices(), wanted)
	plan := card.emptyPlan()
	plan.Goals = route.assessments()
	steps, work := route.steps()
	plan.Steps, plan.Work = append(plan.Steps, steps...), work
	if route.canApply() {
		plan.Apply = route.applyCommand(work.Burn)
	}
	plan.Otherwise = append(plan.Otherwise, route.nextTrial()...)
	plan.Notes = append(plan.Notes, route.notes(plan.Steps)...)
	return plan
}

// canApply reports whether `fwkit apply` would do something, now or after the power cycle.
func (r route) canApply() bool {
	hasWork := r.burns() || !r.settings().IsEmpty()
	return r.card.File == "" && len(r.needed()) == len(r.ways) && hasWork
}

// applyCommand takes the route's burn, which may be nil, because that is costly to work out.
func (r route) applyCommand(burn *Burn) finding.Command {
	var goals []offer.Goal
	for _, w := range r.ways {
		goals = append(goals, w.goal)
	}
	command := r.card.Command("apply", "--want", strings.Join(prose.Words(goals), ","))
	if burn != nil {
		if burn.Trial != "" {
			command.Args = append(command.Args, "--trial", burn.Trial)
		}
		isInherent := func(check finding.Check) bool { return slices.Contains(burn.Inherent, check) }
		if allow := slices.DeleteFunc(slices.Clone(burn.Expected), isInherent); len(allow) > 0 {
			command.Args = append(command.Args, "--allow", strings.Join(prose.Words(allow), ","))
		}
	}
	command.AsRoot = true
	return command
}

func (c Subject) emptyPlan() Plan {
	plan := Plan{
		Board:        c.Board,
		PSID:         c.PSID,
		CrossFlashed: c.isCrossFlashed(),
		Device:       c.Device,
		Steps:        []Step{},
		Otherwise:    []Step{},
		Notes:        append([]string{}, c.Notes...),
	}
	if c.knowsVersion() {
		plan.Firmware = c.Version.String()
	}
	if latest := c.latestOfBoard(); c.isSupported() && latest != (fwimage.Version{}) {
		plan.LatestFirmware = latest.String()
	}
	return plan
}
