package render

import (
	"fmt"

	"fwkit/internal/compare"
	"fwkit/internal/review"
)

// Review prints each file, the worst first, and ends with a table of them. With all set, nothing is folded.
func (p *Printer) Review(r *review.Report, policy compare.Policy, all bool) {
	for _, file := range r.Files {
		p.reviewedFile(file, all)
		p.Blank()
	}
	for _, file := range r.Skipped {
		p.hanging(span{faint, "Skipped "}, span{faint, file.Path + ": " + file.Reason})
	}
	if len(r.Skipped) > 0 {
		p.Blank()
	}
	p.reviewTable(r.Files)
	title, text := verdictPhrase(r, policy)
	p.hanging(span{toneOfVerdict(r.Verdict), title + ": "}, span{plain, text})
}

// reviewTable keeps to one screen, so that the worst files stay in sight.
func (p *Printer) reviewTable(files []review.File) {
	const verdictWidth, mostLines = 12, 19
	if len(files) == 0 {
		return
	}
	p.line(span{strong, pad("Verdict", verdictWidth) + "File, and what changes"})
	lines := 0
	for i, file := range files {
		row := reviewedName(file) + ": " + filePhrase(file)
		lines += len(wrap(row, p.width-verdictWidth))
		if i > 0 && lines > mostLines {
			p.line(span{faint, fmt.Sprintf("%s%d more, of which none is worse", pad("", verdictWidth), len(files)-i)})
			break
		}
		p.hanging(span{toneOfVerdict(file.Verdict), pad(string(file.Verdict), verdictWidth)}, span{plain, row})
	}
	p.Blank()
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
	p.sections(fileSections(file, !all), all)
}
