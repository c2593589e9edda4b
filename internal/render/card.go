package render

import (
	"cmp"
	"fmt"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"fwkit/internal/card"
	"fwkit/internal/card/backup"
	"fwkit/internal/card/doctor"
	"fwkit/internal/card/flash"
	"fwkit/internal/card/gate"
	"fwkit/internal/compare"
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

// Adapters lists the machine's adapters.
func (p *Printer) Adapters(adapters []card.Adapter) {
	const width = 14
	if len(adapters) == 0 {
		p.Paragraph("No adapter shows in sysfs, which only Linux has. -d takes any name that mstflint does.")
	}
	for _, a := range adapters {
		title := a.Kind + choose(a.Name != "" && a.Address != "", " ("+a.Name+")", "")
		if !a.Ours {
			p.hanging(span{faint, pad(cmp.Or(a.Address, a.Name), width)}, span{faint, title + ": not ours, never touched"})
			continue
		}
		p.line(span{strong, pad(a.Address, width)}, span{strong, title}, span{danger, choose(a.Recovery, ", in flash recovery; see `fwkit doctor`", "")})
		if !a.Recovery {
			p.field(width, "", choose(a.PSID == "", "PSID unknown; run as root, with mstflint installed", a.PSID+", "+cmp.Or(a.Board, "not in the catalog")))
			p.field(width, "", choose(a.Firmware == "", "", "firmware "+a.Firmware))
		}
		for _, port := range a.Ports {
			p.field(width, "", fmt.Sprintf("port %d: %s, %s, %s%s", port.Number, port.LinkLayer, port.State, port.Physical, choose(port.Physical == "LinkUp", ", "+port.Rate, "")))
		}
	}
}

// Diagnosis prints the doctor's findings.
func (p *Printer) Diagnosis(r doctor.Report) {
	p.Paragraph(fmt.Sprintf("mstflint %s; %s", cmp.Or(r.Release, "not found"), cmp.Or(strings.Join(r.Devices, ", "), "no card")))
	for _, f := range r.Findings {
		p.Blank()
		p.line(choose(f.Problem, span{danger, "problem "}, span{caution, "note "}), span{strong, f.Name}, span{plain, choose(f.Device == "", "", " on "+f.Device)})
		p.hanging(span{plain, "  "}, span{plain, f.Cause})
		if len(f.Suspects) > 0 {
			p.line(span{faint, "    " + pad("key", keyWidth) + "board -> firmware"})
		}
		for _, row := range compare.Rows(f.Suspects, true) {
			p.line(span{plain, "    " + pad(row.Label, keyWidth) + shown(row.Old) + " -> " + shown(row.New)})
		}
		p.Steps("  ", f.Fix)
	}
	if r.OK {
		p.Blank()
		p.line(span{good, "No problem found."})
	}
}
