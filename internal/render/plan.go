package render

import (
	"cmp"
	"fmt"

	"fwkit/internal/advise"
	"fwkit/internal/finding"
	"fwkit/internal/system"
)

// Overview prints what a card is, and how it stands to each goal. again is the command that was run.
func (p *Printer) Overview(plan advise.Plan, again finding.Command) {
	p.plannedCard(plan)
	p.Notes(plan.Notes)
	p.Blank()
	p.line(span{plain, "For the commands: "}, span{strong, again.String() + " --want GOAL"})
}

// Route prints a card, its goals, and the steps that lead to them.
func (p *Printer) Route(plan advise.Plan) {
	p.plannedCard(plan)
	if len(plan.Steps) > 0 {
		p.Blank()
		p.line(
			span{strong, "Steps"},
			span{
				plain,
				", with the commands run " + choose(system.Current() == system.Windows, "as administrator:", "as root:"),
			},
		)
		p.numberedSteps(plan.Steps, 1)
	} else if plan.Reached() {
		p.Blank()
		p.Paragraph("There is nothing to do.")
	}
	if len(plan.Otherwise) > 0 {
		p.Blank()
		p.line(span{strong, "Only if the ports still stay Polling:"})
		p.numberedSteps(plan.Otherwise, len(plan.Steps)+1)
	}
	if len(plan.Notes) > 0 {
		p.Blank()
		p.Notes(plan.Notes)
	}
	if !plan.Apply.IsZero() {
		p.Blank()
		p.Steps("", []finding.Step{{Text: "One command takes the steps on the card, and asks first:", Command: plan.Apply}})
	}
}

func (p *Printer) plannedCard(plan advise.Plan) {
	const width = 12
	board := plan.Board
	board.LatestFirmware = "" // It has a line of its own.
	p.field(width, "Board", board.String()+choose(plan.Device == "", "", ", at "+plan.Device))
	p.hanging(span{plain, pad("", width)}, span{faint, entryPhrase(board)})
	p.field(width, "PSID", cmp.Or(plan.PSID, "unknown")+choose(plan.CrossFlashed, ", after a cross-flash", ""))
	p.field(width, "Firmware", firmwareAgePhrase(plan))
	p.Blank()
	for _, goal := range plan.Goals {
		status := statusWord(goal.Status)
		name := pad(string(goal.Goal), width)
		const statusWidth = 9
		for i, text := range wrap(goal.Reason, p.width-width-statusWidth) {
			if i > 0 {
				p.line(span{plain, pad("", width+statusWidth) + text})
				continue
			}
			p.line(span{strong, name}, span{status.tone, pad(status.text, statusWidth)}, span{plain, text})
		}
	}
}

func firmwareAgePhrase(plan advise.Plan) string {
	switch {
	case plan.LatestFirmware == "":
		return cmp.Or(plan.Firmware, "unknown")
	case plan.Firmware == "":
		return "unknown; the latest known for this board is " + plan.LatestFirmware
	case plan.Firmware == plan.LatestFirmware:
		return plan.Firmware + ", which is the latest known for this board"
	}
	return plan.Firmware + "; the latest known for this board is " + plan.LatestFirmware
}

func statusWord(status advise.Status) span {
	switch status {
	case advise.Has:
		return span{good, "has it"}
	case advise.CanGet:
		return span{strong, "can get"}
	case advise.CanTry:
		return span{caution, "can try"}
	case advise.Cannot:
		return span{danger, "cannot"}
	default:
		return span{caution, "unknown"}
	}
}

func (p *Printer) numberedSteps(steps []advise.Step, first int) {
	for i, step := range steps {
		p.Blank()
		p.hanging(span{strong, fmt.Sprintf("%2d. ", first+i)}, span{plain, step.Text})
		if !step.Command.IsZero() {
			p.Command("  " + step.Command.String())
		}
		p.stepDetail("Risk:", step.Risk)
		p.stepDetail("Evidence:", step.Evidence)
		p.stepDetail("Note:", step.AllowDoubt)
	}
}

func (p *Printer) stepDetail(label, text string) {
	if text != "" {
		p.hanging(span{faint, "    " + pad(label, 10)}, span{faint, text})
	}
}
