// Package render prints fwkit's results for people. It holds all styling, and
// keeps text that came from a file from acting on a terminal.
//
// New makes a Printer for one stream; its methods each print one kind of result.
package render

import (
	"io"
	"os"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/mitchellh/go-wordwrap"
	"github.com/muesli/termenv"
	"golang.org/x/term"
)

// Widths of the output, in columns.
const (
	usualWidth = 80
	widest     = 110
	narrowest  = 60
)

// Printer writes to one stream, and remembers the first write error.
type Printer struct {
	out      io.Writer
	terminal bool
	width    int
	renderer *lipgloss.Renderer
	err      error
}

// New returns a Printer that uses colour only on a terminal, or under CLICOLOR_FORCE.
func New(out io.Writer) *Printer {
	p := &Printer{out: out, width: usualWidth, renderer: lipgloss.NewRenderer(out)}
	file, isFile := out.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) {
		return p
	}
	p.terminal = true
	if columns, _, err := term.GetSize(int(file.Fd())); err == nil && columns > 0 {
		p.width = min(max(columns, narrowest), widest)
	}
	return p
}

// Err returns the first write error.
func (p *Printer) Err() error { return p.err }

// tone is a role in the output. Only the basic ANSI colours are used: they suit
// dark and light themes, and need no query to the terminal.
type tone int

const (
	plain tone = iota
	strong
	faint
	good
	caution
	danger
)

const (
	red     = lipgloss.Color("1")
	green   = lipgloss.Color("2")
	magenta = lipgloss.Color("5")
)

// span is text in one tone.
type span struct {
	tone tone
	text string
}

func (p *Printer) paint(s span) string {
	text := safe(s.text)
	if s.tone == plain || text == "" || p.renderer.ColorProfile() == termenv.Ascii {
		return text
	}
	style := p.renderer.NewStyle()
	switch s.tone {
	case strong:
		style = style.Bold(true)
	case faint:
		style = style.Faint(true)
	case good:
		style = style.Foreground(green)
	case caution:
		style = style.Foreground(magenta) // Yellow is unreadable on white.
	case danger:
		style = style.Foreground(red)
	}
	return style.Render(text)
}

func (p *Printer) write(text string) {
	if _, err := io.WriteString(p.out, text); err != nil && p.err == nil {
		p.err = err
	}
}

func (p *Printer) line(spans ...span) {
	var text strings.Builder
	for _, s := range spans {
		text.WriteString(p.paint(s))
	}
	trimmed := strings.TrimRight(text.String(), " ")
	p.write(noRunnerCommand(trimmed) + "\n")
}

// hanging prints body after lead, wrapped, with later lines indented past lead.
func (p *Printer) hanging(lead, body span) {
	indent := columns(lead.text)
	for i, text := range wrap(body.text, p.width-indent) {
		if i > 0 {
			lead = span{plain, strings.Repeat(" ", indent)}
		}
		p.line(lead, span{body.tone, text})
	}
}

// field prints a labelled value, unless it is empty.
func (p *Printer) field(width int, label, value string) {
	if value != "" {
		p.hanging(span{strong, pad(label, width)}, span{plain, value})
	}
}

// Paragraph prints wrapped text.
func (p *Printer) Paragraph(text string) { p.hanging(span{}, span{plain, text}) }

// Blank prints an empty line.
func (p *Printer) Blank() { p.line() }

// Command prints a command line on its own and unwrapped, so that it can be copied.
func (p *Printer) Command(command string) { p.line(span{plain, "    "}, span{strong, command}) }

// Note prints a remark.
func (p *Printer) Note(text string) { p.message(span{faint, "note: "}, text) }

// Warning prints a warning.
func (p *Printer) Warning(text string) { p.message(span{caution, "warning: "}, text) }

// Error prints an error.
func (p *Printer) Error(text string) { p.message(span{danger, "fwkit: "}, text) }

// message wraps on a terminal. In a log it stays on one line, so that people can search for it.
func (p *Printer) message(lead span, text string) {
	if p.terminal {
		p.hanging(lead, span{plain, text})
	} else {
		p.line(lead, span{plain, text})
	}
}

// Raw prints a file's text: byte for byte into a pipe, made harmless on a terminal.
func (p *Printer) Raw(text []byte) {
	if !p.terminal {
		p.write(string(text))
		return
	}
	for line := range strings.Lines(string(text)) {
		line = strings.TrimRight(line, "\r\n")
		line = strings.ReplaceAll(line, "\t", "    ")
		p.write(safe(line) + "\n")
	}
}

func wrap(text string, width int) []string {
	const leastWidth = 20
	wrapped := wordwrap.WrapString(safe(text), uint(max(width, leastWidth)))
	return strings.Split(wrapped, "\n")
}

// columns returns how wide text is on a terminal.
func columns(text string) int { return lipgloss.Width(safe(text)) }

// pad fills text to width columns, and leaves at least one space after it.
func pad(text string, width int) string {
	return text + strings.Repeat(" ", max(1, width-columns(text)))
}
