package render

import (
	"fmt"
	"strings"

	"fwkit/internal/card/backup"
	"fwkit/internal/finding"
)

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

// Progress returns a function that draws a bar on a terminal, and otherwise prints a line for
// each quarter. Call it with -1 to end the display.
func (p *Printer) Progress(label string) func(percent int) {
	const quarter = 25
	last := -1
	return func(percent int) {
		switch {
		case percent < 0 && p.terminal:
			p.write("\n")
		case percent <= last:
		case p.terminal:
			p.progressBar(label, percent)
		case last < 0 || percent/quarter > last/quarter:
			p.line(span{plain, fmt.Sprintf("%s: %d%%", label, percent)})
		}
		last = max(last, percent)
	}
}

func (p *Printer) progressBar(label string, percent int) {
	const cells = 40
	filled := percent * cells / 100
	done := p.paint(span{good, strings.Repeat("#", filled)})
	rest := strings.Repeat(".", cells-filled)
	p.write(fmt.Sprintf("\r%s [%s%s] %3d%%", label, done, rest, percent))
}

// BackupList prints the backups that were found in a folder.
func (p *Printer) BackupList(folder string, backups []backup.Backup) {
	if len(backups) == 0 {
		p.Paragraph(fmt.Sprintf("No backup was found in %s. `fwkit backup -d DEV` saves one.", folder))
	}
	p.Backups(backups)
}

// Backups prints backups in the order given, each with its description and its path.
func (p *Printer) Backups(backups []backup.Backup) {
	for _, b := range backups {
		created := b.Created.Format("2006-01-02 15:04 MST")
		title := span{plain, fmt.Sprintf("%s  %s  %s  MAC %s", created, b.PSID, b.Firmware, b.Identity.MACs[0])}
		if b.Damage == "" {
			p.line(title)
		} else {
			p.line(title, span{danger, "  damaged"})
		}
		if b.Description != "" {
			p.hanging(span{plain, "    "}, span{plain, b.Description})
		}
		p.Command(b.Path)
	}
}
