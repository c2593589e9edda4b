package render

import (
	"fmt"

	"fwkit/internal/compare"
	"fwkit/internal/review"
)

// fewMapLines is how many of a map's changes are listed unless all are asked for.
const fewMapLines = 20

// Review prints a line with the verdict, and then each file, the worst first. With all set, nothing is folded.
func (p *Printer) Review(r *review.Report, policy compare.Policy, all bool) {
	title, text := verdictPhrase(r, policy)
	p.hanging(span{toneOfVerdict(r.Verdict), title + ": "}, span{plain, text})
	for _, file := range r.Files {
		p.Blank()
		p.reviewedFile(file, all)
	}
	if len(r.Skipped) > 0 {
		p.Blank()
	}
	for _, file := range r.Skipped {
		p.hanging(span{faint, "Skipped "}, span{faint, file.Path + ": " + file.Reason})
	}
}

func toneOfVerdict(verdict review.Verdict) tone {
	switch verdict {
	case review.Unreadable, review.Dangerous:
		return danger
	case review.Changed:
		return caution
	}
	return good
}

func (p *Printer) reviewedFile(file review.File, all bool) {
	p.line(span{strong, "== " + reviewedName(file)}, span{plain, " (" + statusPhrase(file) + ")"})
	p.hanging(span{}, span{toneOfVerdict(file.Verdict), filePhrase(file)})
	p.answers(fileAnswers(file))
	p.remarks(fileNotes(file))
	if command := fetchCommand(file); command != "" {
		p.Command(command)
	}
	if showsDiff(file) {
		p.changes(file.Diff, all)
	}
	if len(file.Properties) > 0 {
		title, remark := propertiesHeading(file)
		p.heading(strong, title, remark)
	}
	for _, change := range file.Properties {
		p.entry(signOf(change.Kind), change.Key, valuesPhrase(change))
	}
	if file.Map != nil {
		p.moves(file.Map.Moves, all)
		p.statements(statementsOf(file.Map), all)
	}
}

func (p *Printer) moves(moves []review.Move, all bool) {
	if len(moves) == 0 {
		return
	}
	p.heading(danger, movesTitle(moves), movesRemark)
	p.someLines(len(moves), all, func(i int) {
		move := moves[i]
		if len(move.Old) == 0 || len(move.New) == 0 {
			p.entry(signOf(kindOfMove(move)), move.Key, movePhrase(move))
		} else {
			p.twoSides(move.Key, mapPlacesPhrase(move.Old), mapPlacesPhrase(move.New))
		}
	})
}

func (p *Printer) statements(statements []mapStatement, all bool) {
	if len(statements) == 0 {
		return
	}
	p.heading(strong, statementsTitle(statements), statementsRemark)
	p.someLines(len(statements), all, func(i int) {
		sign := signOf(statements[i].kind)
		p.hanging(span{sign.tone, entryIndent + sign.text + " "}, span{plain, statements[i].text})
	})
}

// someLines prints the first few of n lines, or all of them, and counts the rest.
func (p *Printer) someLines(n int, all bool, printLine func(i int)) {
	shown := n
	if !all {
		shown = min(n, fewMapLines)
	}
	for i := range shown {
		printLine(i)
	}
	if shown < n {
		p.line(span{faint, fmt.Sprintf("%s%d more; --all lists them.", entryIndent, n-shown)})
	}
}
