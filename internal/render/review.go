package render

import (
	"fwkit/internal/compare"
	"fwkit/internal/review"
)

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
	p.sections(fileSections(file, !all), all)
}
