package render

import (
	"fmt"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"fwkit/internal/card/backup"
	"fwkit/internal/card/flash"
	"fwkit/internal/card/gate"
	"fwkit/internal/finding"
	"fwkit/internal/prose"
)

// Plan prints what a burn would change, and the gate's findings.
func (p *Printer) Plan(plan *flash.Plan) {
	if plan.Diff != nil {
		p.Diff(plan.Diff, false)
		p.Blank()
	}
	if plan.Backup != "" {
		p.line(span{strong, "Backup"})
		p.Command(plan.Backup)
	}
	if plan.Command != nil {
		p.line(span{strong, "Burn command"})
		p.Command(shellescape.QuoteCommand(plan.Command))
	}
	p.Blank()
	p.line(span{strong, "Safety gate: "}, choose(len(plan.Findings) == 0, span{good, "no finding"}, span{plain, prose.Plural(len(plan.Findings), "finding")}))
	for _, finding := range plan.Findings {
		p.finding(finding)
	}
	p.Notes(plan.Notes)
	p.Blank()
}

func (p *Printer) finding(f gate.Finding) {
	status := span{danger, "refused, with no override"}
	if f.Allowed {
		status = span{caution, "allowed"}
	} else if f.Overridable {
		status = span{danger, "refused without --allow " + string(f.Check)}
	}
	p.line(span{strong, "  " + string(f.Check) + ": "}, status)
	p.hanging(span{plain, "      "}, span{plain, strings.ToUpper(f.Message[:1]) + f.Message[1:] + "."})
	p.hanging(span{plain, "      "}, span{faint, f.Consequence})
}

// Notes prints remarks as a list.
func (p *Printer) Notes(notes []string) {
	for _, note := range notes {
		p.hanging(span{caution, "  note: "}, span{plain, note})
	}
}

// Steps prints what the user should do.
func (p *Printer) Steps(indent string, steps []finding.Step) {
	for _, step := range steps {
		p.hanging(span{plain, indent}, span{plain, step.Text})
		if step.Command != "" {
			p.Command(indent + step.Command)
		}
	}
}

// Prompt asks a question and stays on the line.
func (p *Printer) Prompt(question string) { p.write(p.paint(span{strong, question})) }

// Progress returns a function that draws a bar on a terminal, and otherwise prints
// a line for each quarter. Its argument -1 ends the display.
func (p *Printer) Progress(label string) func(percent int) {
	const cells = 40
	last := -1
	return func(percent int) {
		switch {
		case percent < 0 && p.terminal:
			p.write("\n")
		case percent <= last:
		case p.terminal:
			filled := percent * cells / 100
			p.write(fmt.Sprintf("\r%s [%s%s] %3d%%", label, p.paint(span{good, strings.Repeat("#", filled)}), strings.Repeat(".", cells-filled), percent))
		case last < 0 || percent/25 > last/25:
			p.line(span{plain, fmt.Sprintf("%s: %d%%", label, percent)})
		}
		last = max(last, percent)
	}
}

// Backups lists backups, one to two lines.
func (p *Printer) Backups(backups []backup.Backup) {
	for i, b := range backups {
		p.line(span{plain, fmt.Sprintf("%s  %s  %s  MAC %s", b.Created.Format("2006-01-02 15:04 MST"), b.PSID, b.Firmware, b.Identity.MACs[0])},
			span{danger, choose(b.Damage == "", "", "  damaged")}, span{plain, choose(i == 0 && len(backups) > 1, "  oldest", "")})
		p.Command(b.Path)
	}
}
