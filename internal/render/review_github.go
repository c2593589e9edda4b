package render

import (
	"math"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/compare"
	"fwkit/internal/firmware"
	"fwkit/internal/review"
)

// ReviewGitHub annotates the files of a review.
func (p *Printer) ReviewGitHub(r *review.Report, policy compare.Policy) {
	title, text := verdictPhrase(r, policy)
	verdict := annotation{level: levelNotice, rank: rankVerdict, title: "fwkit review", message: title + ": " + text}
	if !r.OK {
		verdict.level = levelError
	}
	var worst worstAnnotations
	worst.add(verdict)
	for _, file := range r.Files {
		worst.add(inFile(file.Path, fileAnnotations(file, policy))...)
	}
	for _, file := range r.Skipped {
		worst.add(annotation{
			level: levelNotice, rank: math.MaxInt, file: file.Path, title: "skipped", message: file.Reason,
		})
	}
	worst.print(p)
}

func fileAnnotations(file review.File, policy compare.Policy) []annotation {
	all := []annotation{summaryAnnotation(file)}
	for i, a := range concernAnnotations(file.Concerns, policy) {
		a.message = fileConcernPhrase(file, file.Concerns[i])
		if file.Concerns[i] == compare.Unchecked {
			// What is known to be dangerous comes before what may be.
			a.rank = rankFirstCategory + slices.IndexFunc(inicfg.Categories(), isUnguarded)
		}
		if file.Concerns[i] == compare.Unchecked || file.Concerns[i] == review.RefusedRecipe {
			sentence := strings.ToUpper(a.message[:1]) + a.message[1:] + "."
			a.message = strings.Join(slices.Concat([]string{sentence}, file.Notes), " ")
		}
		all = append(all, a)
	}
	hasLines := file.Diff != nil && file.Diff.B.Kind == firmware.FromINI
	return append(all, sectionAnnotations(fileSections(file, !hasLines), policy, file.LineOf)...)
}

func isUnguarded(category inicfg.Category) bool { return !category.Guarded() }

func summaryAnnotation(file review.File) annotation {
	sentences := []string{filePhrase(file)}
	for _, fact := range fileAnswers(file) {
		label := fact.question
		if !strings.HasSuffix(label, "?") {
			label += ":"
		}
		sentences = append(sentences, label+" "+strings.TrimSuffix(fact.text, ".")+".")
	}
	sentences = append(sentences, fileNotes(file)...)
	sentences = append(sentences, fetchCommand(file))
	summary := annotation{
		level:   levelNotice,
		rank:    rankUnreadable,
		title:   strings.TrimSpace(file.Member + " " + string(file.Verdict)),
		message: strings.TrimSpace(strings.Join(sentences, " ")),
	}
	if file.Verdict == review.Unreadable {
		summary.level = levelError
	}
	return summary
}
