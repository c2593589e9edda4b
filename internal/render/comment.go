package render

import (
	"slices"

	"fwkit/internal/compare"
	"fwkit/internal/review"
)

// This file lays results out as pull-request comments.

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
