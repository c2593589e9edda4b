package render

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"fwkit/internal/compare"
	"fwkit/internal/inspect/lint"
	"fwkit/internal/review"
	"fwkit/internal/source"
)

// This file prints GitHub Actions annotations, one to a line.

type level string

const (
	levelError   level = "error"
	levelWarning level = "warning"
	levelNotice  level = "notice"
)

// annotate leaves out an empty file and line 0. safe has spelt out line breaks.
func (p *Printer) annotate(l level, file string, line int, title, message string) {
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C").Replace
	var where string
	if file != "" {
		where = "file=" + property(safe(filepath.ToSlash(filepath.Clean(file)))) + ","
	}
	if file != "" && line > 0 {
		where += fmt.Sprintf("line=%d,", line)
	}
	p.write(fmt.Sprintf("::%s %stitle=%s::%s\n", l, where, property(safe(title)), strings.ReplaceAll(safe(message), "%", "%25")))
}

// DiffGitHub annotates B with its changes.
func (p *Printer) DiffGitHub(r *compare.Report, policy compare.Policy) {
	file := choose(r.B.Kind == source.Board || r.B.Name == source.Stdin, "", r.B.Name)
	if r.Differs {
		p.annotateChanges(file, r, r.Concerns(), policy)
	}
	for _, note := range reportCaveats(r, "A", "B") {
		p.annotate(levelNotice, file, 0, "note", note)
	}
}

// ReviewGitHub annotates each file of a review.
func (p *Printer) ReviewGitHub(r *review.Report, policy compare.Policy) {
	title, text := verdictPhrase(r, policy)
	p.annotate(choose(r.OK, levelNotice, levelError), "", 0, "fwkit review", title+": "+text)
	for _, file := range r.Files {
		summary := strings.Join(append([]string{filePhrase(file)}, fileNotes(file)...), " ")
		p.annotate(choose(file.Error == "", levelNotice, levelError), file.Path, 0, strings.TrimSpace(file.Member+" "+string(file.Verdict)), summary)
		if file.Diff != nil {
			p.annotateChanges(file.Path, file.Diff, file.Concerns, policy)
		}
	}
}

// annotateChanges makes an error of what is dangerous, or listed, and fails.
func (p *Printer) annotateChanges(file string, r *compare.Report, concerns []compare.Concern, policy compare.Policy) {
	for _, concern := range concerns {
		p.annotate(choose(slices.Contains(policy.Allow, concern), levelWarning, levelError), file, 0, string(concern), concernPhrase(concern))
	}
	for _, row := range compare.Rows(r.Changes, r.B.Kind != source.INI) {
		l := choose(row.Category.Guarded() || len(policy.FailOn) == 0, levelWarning, levelNotice)
		if policy.Stops(row.Category) && (row.Category.Guarded() || len(policy.FailOn) > 0) {
			l = levelError
		}
		p.annotate(l, file, r.LineOf(row.Change), fmt.Sprintf("%s key %s", row.Category, row.Kind),
			fmt.Sprintf("%s: %s (%s); %s", row.Label, valuesPhrase(row.Change), row.Meaning, categoryPhrase(row.Category)))
	}
	if r.Images == nil {
		return
	}
	for _, fact := range r.Images.Facts {
		before, after := factSides(fact)
		p.annotate(levelWarning, file, 0, fact.Name, before+" -> "+after)
	}
	for _, w := range r.Images.UnexplainedWords() {
		p.annotate(levelWarning, file, 0, "compiled word "+string(w.Kind), strings.TrimSpace(wordPlace(w)+": "+wordPhrase(w)+" "+wordCause(w, 2)))
	}
}

// LintGitHub annotates each finding's line. An image has no lines to point at.
func (p *Printer) LintGitHub(findings []lint.Finding) {
	for _, f := range findings {
		p.annotate(level(f.Severity), f.File, choose(f.InImage, 0, f.Line), string(f.Rule), f.Message)
	}
}
