package render

import (
	"fmt"

	"fwkit/internal/inspect"
	"fwkit/internal/inspect/lint"
	"fwkit/internal/prose"
)

// Lint prints findings as compilers do, and counts them.
func (p *Printer) Lint(findings []lint.Finding, sources int) {
	for _, f := range findings {
		p.line(span{strong, fmt.Sprintf("%s:%d: ", f.File, f.Line)}, span{choose(f.Severity == inspect.Error, danger, caution), string(f.Severity)}, span{plain, ": " + string(f.Rule)})
		p.hanging(span{plain, "    "}, span{plain, f.Message})
	}
	if sources > 0 {
		p.Paragraph(lintPhrase(findings, sources))
	}
}

func lintPhrase(findings []lint.Finding, sources int) string {
	counts, inImage := map[inspect.Severity]int{}, false
	for _, f := range findings {
		counts[f.Severity]++
		inImage = inImage || f.InImage
	}
	if len(findings) == 0 {
		return "No finding in " + prose.Plural(sources, "source") + "."
	}
	return fmt.Sprintf("%s and %s in %s.", prose.Plural(counts[inspect.Error], "error"), prose.Plural(counts[inspect.Warning], "warning"), prose.Plural(sources, "source")) +
		choose(inImage, " An image's lines are those that fwkit ini prints.", "")
}

// LintMarkdown prints findings as a comment.
func (p *Printer) LintMarkdown(findings []lint.Finding, sources int) {
	p.comment(func(m *markdown) {
		m.block("### " + lintPhrase(findings, sources))
		if len(findings) == 0 {
			return
		}
		m.group("Lint", prose.Plural(len(findings), "finding"), len(findings) <= 4*openRows, []string{"File", "Line", "Rule", "Finding"}, len(findings), func(i int) []string {
			f := findings[i]
			return []string{code(f.File), fmt.Sprint(f.Line), code(string(f.Rule)), string(f.Severity) + ": " + sentence(f.Message)}
		})
	})
}

// LintGitHub annotates each finding's line. An image has no lines to point at.
func (p *Printer) LintGitHub(findings []lint.Finding) {
	var all []annotation
	for _, f := range findings {
		a := annotation{level: level(f.Severity), file: f.File, title: string(f.Rule), message: f.Message}
		if !f.InImage {
			a.line = f.Line
		}
		all = append(all, a)
	}
	p.annotations(all)
}
