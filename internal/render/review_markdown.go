package render

import (
	"fwkit/internal/compare"
	"fwkit/internal/review"
)

// ReviewMarkdown prints a review as a pull-request comment.
func (p *Printer) ReviewMarkdown(r *review.Report, policy compare.Policy, all bool) {
	// When room is short, the summaries of many files are worth more than the details of a few.
	const filesPerRow = 8
	title, text := verdictPhrase(r, policy)
	var skipped []string
	for _, file := range r.Skipped {
		skipped = append(skipped, "Skipped "+code(file.Path)+": "+sentence(file.Reason))
	}
	p.comment(func(m *markdown) {
		m.block("### " + title + ": " + text)
		listed := max(1, filesPerRow*m.limit)
		if len(r.Files) > 1 {
			m.table([]string{"File", "Verdict", "What changes"}, len(r.Files), listed, func(i int) []string {
				file := r.Files[i]
				return []string{code(reviewedName(file)), string(file.Verdict), sentence(filePhrase(file))}
			})
		}
		for _, file := range r.Files[:min(len(r.Files), listed)] {
			if m.isFull() {
				return
			}
			if hasDetails(file) || len(r.Files) == 1 {
				m.reviewedFile(file, all)
			}
		}
		m.bullets(skipped)
	})
}

// hasDetails reports a file about which there is more to say than its row in the table.
func hasDetails(file review.File) bool {
	hasChanges := showsDiff(file) && file.Verdict != review.Cosmetic
	return hasChanges || file.Map != nil || len(file.Properties)+len(fileAnswers(file))+len(fileNotes(file)) > 0
}

func (m *markdown) reviewedFile(file review.File, all bool) {
	m.block("#### " + code(reviewedName(file)) + " (" + sentence(statusPhrase(file)) + ")")
	m.block(sentence(filePhrase(file)))
	m.summary(fileAnswers(file), fileNotes(file))
	if command := fetchCommand(file); command != "" {
		m.block(code(command))
	}
	m.sections(fileSections(file, !all))
}
