package render

import (
	"cmp"
	"fmt"
	"slices"

	"fwkit/internal/apply"
	"fwkit/internal/card/flash"
	"fwkit/internal/finding"
)

// ApplyPlan prints a card's whole plan. It ends with what the user must weigh, so that this is on the screen
// with the question. willAsk says that a person's yes can accept findings.
func (p *Printer) ApplyPlan(job *apply.Job, willAsk bool) {
	plan := job.Plan
	p.plannedCard(plan)
	if !job.HasWork() {
		p.Notes(plan.Notes)
		p.Blank()
		return
	}
	steps := slices.Clone(plan.Steps)
	for i := range steps {
		if i == 0 && job.Change != nil && len(job.Change.Findings) > 0 {
			steps[i].Risk = steps[i].Level() // The gate says the rest.
		}
		steps[i].AllowDoubt = ""
	}
	p.Blank()
	p.line(span{strong, "What fwkit does:"})
	p.numberedSteps(steps[:plan.Work.Own], 1)
	if left := steps[plan.Work.Own:]; len(left) > 0 {
		p.Blank()
		p.line(span{strong, "What is then left to you:"})
		p.numberedSteps(left, plan.Work.Own+1)
	}
	p.Blank()
	p.Notes(plan.Notes)
	var toAccept []finding.Check
	if willAsk {
		toAccept = job.ToAccept()
	}
	switch {
	case job.Change != nil:
		p.GateVerdict(job.Change, toAccept)
	case job.NeedsDownload():
		p.Paragraph("The gate judges the image after the download. If it finds more than the --allow names above, " +
			"it says so before anything changes.")
		p.Blank()
	}
}

// Applied prints how each card has ended, and what is left to do. asTable is for all cards of a machine.
func (p *Printer) Applied(outcomes []apply.Outcome, asTable bool) {
	rows := [][]string{{"Device", "Board", "Firmware", "Result"}}
	var next []finding.Step
	for _, outcome := range outcomes {
		firmware := outcome.Plan.Firmware
		if outcome.State == flash.Burnt {
			firmware += " -> " + outcome.Change.Target.Version().String()
		}
		board := cmp.Or(outcome.Plan.Board.Name(), outcome.Plan.PSID)
		rows = append(rows, []string{outcome.Device, board, firmware, outcomePhrase(outcome)})
		// What all cards need is done once, after the steps of each.
		for _, step := range outcome.Next {
			next = slices.DeleteFunc(next, func(earlier finding.Step) bool { return fmt.Sprint(earlier) == fmt.Sprint(step) })
			next = append(next, step)
		}
	}
	switch first := outcomes[0]; {
	case asTable:
		p.columns(rows)
	case first.State.Began() || first.Verified || first.State == flash.DryRun:
		p.hanging(span{strong, first.Device + ": "}, span{choose(first.Verified, good, caution), outcomePhrase(first) + "."})
		if !first.Undo.IsZero() {
			p.Paragraph("`" + first.Undo.String() + "` undoes that.")
		}
	}
	if len(next) > 0 {
		p.NextSteps(next)
	}
}

func outcomePhrase(outcome apply.Outcome) string {
	switch state := outcome.State; {
	case state.Began() && !outcome.Verified:
		return "failed"
	case state == flash.Burnt && outcome.Change.Settings != nil:
		return "burnt, set and verified"
	case state == flash.Burnt:
		return "burnt and verified"
	case state == flash.SettingsOnly:
		return "set and verified"
	case state == flash.UpToDate:
		return "needs no change"
	case state == flash.DryRun:
		return "not changed, because this is a dry run"
	case state == apply.NoRoute:
		return "no known route"
	}
	return "not changed"
}
