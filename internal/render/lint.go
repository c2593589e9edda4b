package render

import (
	"fmt"
	"slices"

	"fwkit/internal/finding"
	"fwkit/internal/inspect/lint"
	"fwkit/internal/prose"
)

// Lint prints findings as compilers do, and counts them.
func (p *Printer) Lint(findings lint.Findings, sources int) {
	for _, f := range findings {
		where := span{strong, fmt.Sprintf("%s:%d: ", f.Where.File, f.Where.Line)}
		p.line(where, span{toneOfSeverity(f.Severity), string(f.Severity)}, span{plain, ": " + string(f.Check)})
		p.hanging(span{plain, "    "}, span{plain, f.Message})
	}
	if sources > 0 {
		p.Paragraph(lintPhrase(findings, sources))
	}
}

func lintPhrase(findings lint.Findings, sources int) string {
	if len(findings) == 0 {
		return "No problem found in " + prose.Plural(sources, "source") + "."
	}
	errors := prose.Plural(countSeverity(findings, finding.Error), "error")
	warnings := prose.Plural(countSeverity(findings, finding.Warning), "warning")
	text := fmt.Sprintf("%s and %s in %s.", errors, warnings, prose.Plural(sources, "source"))
	if slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Where.InImage }) {
		text += " For an image, the line numbers are those of the text that `fwkit ini` prints."
	}
	return text
}

// LintMarkdown prints findings as a comment.
func (p *Printer) LintMarkdown(findings lint.Findings, sources int) {
	p.comment(func(m *markdown) {
		m.block("### " + lintPhrase(findings, sources))
		if len(findings) == 0 {
			return
		}
		header := []string{"File", "Line", "Rule", "Finding"}
		open := len(findings) <= 4*openRows
		m.group("Lint", prose.Plural(len(findings), "finding"), open, header, len(findings), func(i int) []string {
			f := findings[i]
			message := string(f.Severity) + ": " + sentence(f.Message)
			return []string{code(f.Where.File), fmt.Sprint(f.Where.Line), code(string(f.Check)), message}
		})
	})
}

// LintGitHub annotates each finding's line. An image has no lines to point at.
func (p *Printer) LintGitHub(findings lint.Findings, fromTop func(name string) string) {
	var all []annotation
	for _, f := range findings {
		a := annotation{level: level(f.Severity), file: fromTop(f.Where.File), title: string(f.Check), message: f.Message}
		if !f.Where.InImage {
			a.line = f.Where.Line
		}
		all = append(all, a)
	}
	p.annotations(all)
}
