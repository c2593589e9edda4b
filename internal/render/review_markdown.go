package render

import (
	"fwkit/inicfg"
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
	if showsDiff(file) {
		m.changes(file.Diff, all)
	}
	m.properties(file)
	if file.Map != nil {
		m.moves(file.Map.Moves)
		m.statements(statementsOf(file.Map))
	}
}

func (m *markdown) properties(file review.File) {
	changes := file.Properties
	if len(changes) == 0 {
		return
	}
	title, remark := propertiesHeading(file)
	m.group(title, remark, true, []string{"Key", "Old", "New"}, len(changes), func(i int) []string {
		change := changes[i]
		before := valueCell(change.Old, change.Kind != inicfg.Added, false)
		after := valueCell(change.New, change.Kind != inicfg.Removed, false)
		return []string{code(change.Key), before, after}
	})
}

func (m *markdown) moves(moves []review.Move) {
	if len(moves) == 0 {
		return
	}
	open := len(moves) <= fewMapLines
	m.group(movesTitle(moves), movesRemark, open, []string{"Key", "Old", "New"}, len(moves), func(i int) []string {
		move := moves[i]
		return []string{code(move.Key), shorten(mapPlacesPhrase(move.Old)), shorten(mapPlacesPhrase(move.New))}
	})
}

func (m *markdown) statements(statements []mapStatement) {
	if len(statements) == 0 {
		return
	}
	header := []string{"Change", "Line"}
	m.group(statementsTitle(statements), statementsRemark, false, header, len(statements), func(i int) []string {
		return []string{string(statements[i].kind), code(statements[i].text)}
	})
}
