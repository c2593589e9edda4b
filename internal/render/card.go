package render

import (
	"fmt"
	"strings"
	"sync"
	"time"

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
		if !step.Command.IsZero() {
			p.Command(indent + step.Command.String())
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

// Waiting shows that something takes its time, from delay on, until done is called. A terminal gets
// one line that counts the seconds, and a log gets a line now and then.
func (p *Printer) Waiting(label string, delay time.Duration) (done func()) {
	interval := 10 * time.Second
	if p.terminal {
		interval = time.Second
	}
	start := time.Now()
	stop := make(chan struct{})
	var shower sync.WaitGroup
	shower.Go(func() {
		for pause := delay; ; pause = interval {
			select {
			case <-stop:
				return
			case <-time.After(pause):
				p.waitingLine(label + "..." + secondsSince(start))
			}
		}
	})
	return func() {
		close(stop)
		shower.Wait()
		if p.terminal && time.Since(start) >= delay {
			p.waitingLine("")
		}
	}
}

func secondsSince(start time.Time) string {
	if seconds := int(time.Since(start).Seconds()); seconds > 0 {
		return fmt.Sprintf(" %d s", seconds)
	}
	return ""
}

// waitingLine leaves the cursor of a terminal at the start of the line, so that the next one covers it.
func (p *Printer) waitingLine(text string) {
	if p.terminal {
		p.write(pad(text, p.width-1) + "\r")
	} else {
		p.line(span{plain, text})
	}
}

// BackupList prints the backups that were found in a folder. isWhole says that all its files could be read.
func (p *Printer) BackupList(folder string, backups []backup.Backup, isWhole bool) {
	if len(backups) == 0 && isWhole {
		p.Paragraph(fmt.Sprintf("No backup was found in %s. `fwkit backup -d DEV` saves one.", folder))
	}
	p.Backups(backups)
}

// Backups prints backups in the order given, each with its description and its path.
func (p *Printer) Backups(backups []backup.Backup) {
	for _, b := range backups {
		created := b.Created.Format("2006-01-02 15:04 MST")
		title := span{plain, fmt.Sprintf("%s  %s  %s  MAC %s", created, b.PSID, b.Firmware, b.Identity.MACs[0])}
		switch {
		case b.Damage != "":
			p.line(title, span{danger, "  damaged"})
		case b.Own:
			p.line(title, span{good, "  own"})
		default:
			p.line(title)
		}
		if b.Description != "" {
			p.hanging(span{plain, "    "}, span{plain, b.Description})
		}
		p.Command(b.Path)
	}
}
