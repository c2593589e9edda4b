package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/compare"
	"fwkit/internal/inspect/lint"
	"fwkit/internal/prose"
	"fwkit/internal/review"
)

// This file lays results out as pull-request comments.

// DiffMarkdown prints a comparison as a comment.
func (p *Printer) DiffMarkdown(r *compare.Report, policy compare.Policy, all bool) {
	p.comment(func(m *markdown) {
		rows := sideRows(r)
		m.table([]string{"", "A: " + code(r.A.Name), "B: " + code(r.B.Name)}, len(rows), len(rows), func(i int) []string {
			return []string{rows[i][0], sentence(rows[i][1]), sentence(rows[i][2])}
		})
		m.summary(answers(r), reportCaveats(r, "A", "B"))
		if text := choose(r.Differs, policyPhrase(policy.Judge(r), policy), "No difference."); text != "" {
			m.block("**" + text + "**")
		}
		m.changes(r, all)
	})
}

// ReviewMarkdown prints a review as a comment.
func (p *Printer) ReviewMarkdown(r *review.Report, policy compare.Policy, all bool) {
	// A file's summary is worth more than another's rows.
	const filesPerRow = 8
	p.comment(func(m *markdown) {
		title, text := verdictPhrase(r, policy)
		m.block("### " + title + ": " + text)
		listed := max(1, filesPerRow*m.limit)
		if len(r.Files) > 1 {
			m.table([]string{"File", "Verdict", "What changes"}, len(r.Files), listed, func(i int) []string {
				return []string{code(nameOf(r.Files[i])), string(r.Files[i].Verdict), sentence(filePhrase(r.Files[i]))}
			})
		}
		for _, file := range r.Files[:min(len(r.Files), listed)] {
			if file.Diff != nil && file.Verdict != review.Cosmetic || len(r.Files) == 1 {
				m.file(file, all)
			}
		}
		var skipped []string
		for _, file := range r.Skipped {
			skipped = append(skipped, "Skipped "+code(file.Path)+": "+sentence(file.Reason))
		}
		m.bullets(skipped)
	})
}

func (m *markdown) file(file review.File, all bool) {
	m.block("#### " + code(nameOf(file)) + " (" + sentence(statusPhrase(file)) + ")")
	m.block(sentence(filePhrase(file)))
	facts := fileAnswers(file)
	if file.Against != "" {
		facts = slices.Insert(facts, 0, answer{"Against", span{plain, file.Against}})
	}
	m.summary(facts, fileNotes(file))
	if file.Diff != nil {
		m.changes(file.Diff, all)
	}
}

func (m *markdown) summary(answers []answer, notes []string) {
	var items []string
	for _, a := range answers {
		items = append(items, "**"+a.question+"** "+sentence(a.text))
	}
	for _, note := range notes {
		items = append(items, "**Note** "+sentence(note))
	}
	m.bullets(items)
}

func (m *markdown) changes(r *compare.Report, all bool) {
	const openGuardedRows = 4 * openRows
	for _, category := range inicfg.Categories() {
		changes := compare.Of(r.Changes, category)
		if len(changes) == 0 {
			continue
		}
		rows := compare.Rows(changes, !all)
		open := category.Guarded() && len(rows) <= openGuardedRows
		m.group(categoryTitle(category, len(changes)), categoryPhrase(category), open, []string{"Key", "Old", "New", "Meaning"}, len(rows), func(i int) []string {
			row := rows[i]
			return []string{code(row.Label), cell(row.Old, row.Kind != inicfg.Added, row.OldTextOnly), cell(row.New, row.Kind != inicfg.Removed, row.NewTextOnly), sentence(row.Meaning)}
		})
	}
	if r.Images == nil {
		return
	}
	if facts := r.Images.Facts; len(facts) > 0 {
		m.group("IMAGE", factsRemark, false, []string{"Part", "Old", "New"}, len(facts), func(i int) []string {
			return []string{facts[i].Name, cmp.Or(code(facts[i].Old), "none"), cmp.Or(code(facts[i].New), "none")}
		})
	}
	// The unexplained words come first, so that they are the last to be left out.
	words := slices.SortedStableFunc(slices.Values(r.Images.Words), func(a, b compare.WordChange) int {
		return choose(a.Explained(), 1, 0) - choose(b.Explained(), 1, 0)
	})
	if len(words) > 0 {
		m.group(wordsTitle(r.Images), wordsPhrase(r.Images), false, []string{"Word", "Change", "Cause"}, len(words), func(i int) []string {
			w := words[i]
			return []string{wordPlace(w), choose(w.Kind == inicfg.Changed, "", string(w.Kind)+" ") + "`" + wordPhrase(w) + "`", sentence(wordCause(w, 2))}
		})
	}
}

func cell(value inicfg.Value, stated, textOnly bool) string {
	return strings.TrimSpace(choose(stated, code(string(value)), "not set") + choose(textOnly, " (text-only)", ""))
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
