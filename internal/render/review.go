package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fwkit/internal/compare"
	"fwkit/internal/prose"
	"fwkit/internal/review"
	"fwkit/internal/source"
)

// Review prints a verdict line, and then each file, the gravest first.
func (p *Printer) Review(r *review.Report, policy compare.Policy, all bool) {
	title, text := verdictPhrase(r, policy)
	p.hanging(span{toneOfVerdict(r.Verdict), title + ": "}, span{plain, text})
	for _, file := range r.Files {
		p.Blank()
		p.line(span{strong, "== " + nameOf(file)}, span{plain, " (" + statusPhrase(file) + ")"})
		p.hanging(span{}, span{toneOfVerdict(file.Verdict), filePhrase(file)})
		if file.Against != "" {
			p.field(labelWidth, "Against", file.Against)
		}
		p.answers(fileAnswers(file))
		p.remarks(fileNotes(file))
		if file.Diff != nil {
			p.changes(file.Diff, all)
		}
	}
	if len(r.Skipped) > 0 {
		p.Blank()
	}
	for _, file := range r.Skipped {
		p.hanging(span{faint, "Skipped "}, span{faint, file.Path + ": " + file.Reason})
	}
}

func toneOfVerdict(v review.Verdict) tone {
	return map[review.Verdict]tone{review.Unreadable: danger, review.Dangerous: danger, review.Changed: caution, review.Cosmetic: good, review.Nothing: good}[v]
}

func verdictPhrase(r *review.Report, policy compare.Policy) (title, text string) {
	counts := map[review.Verdict]int{}
	var failures []string
	for _, file := range r.Files {
		counts[file.Verdict]++
		for _, name := range file.Failures {
			if !slices.Contains(failures, name) {
				failures = append(failures, name)
			}
		}
	}
	var parts []string
	for _, verdict := range []review.Verdict{review.Unreadable, review.Dangerous, review.Changed, review.Cosmetic} {
		if counts[verdict] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[verdict], verdict))
		}
	}
	text = fmt.Sprintf("%s (%s).", prose.Plural(len(r.Files), "file"), strings.Join(parts, ", "))
	switch r.Verdict {
	case review.Nothing:
		text = "no image or INI changes."
	case review.Cosmetic:
		text += " Nothing changes on a card."
	default:
		text += " " + policyPhrase(failures, policy)
	}
	return strings.ToUpper(string(r.Verdict)), strings.TrimSpace(text)
}

func statusPhrase(file review.File) string {
	return string(file.Status) + choose(file.OldPath == "", "", " from "+file.OldPath)
}

func nameOf(file review.File) string {
	return file.Path + choose(file.Member == "", "", ":"+file.Member)
}

// filePhrase is the one sentence that a reviewer must read.
func filePhrase(file review.File) string {
	switch {
	case file.Error != "":
		return "Not reviewed: " + file.Error + "."
	case file.Status == review.Deleted:
		return "The file is deleted."
	case file.Verdict == review.Cosmetic && file.Diff.Cosmetic:
		return "Cosmetic: only order, spacing, comments or spelling change."
	case file.Verdict == review.Cosmetic && file.Member != "":
		return "Cosmetic: the image stays the same. Other files in an archive are not reviewed."
	case file.Verdict == review.Cosmetic:
		return "Cosmetic: the content stays the same."
	}
	var parts []string
	for _, concern := range file.Concerns {
		parts = append(parts, concernPhrase(concern))
	}
	patches := choose(len(file.Patches) == 1, "the curated patch ", "the curated patches ") + strings.Join(file.Patches, " and ")
	switch categories := strings.Join(prose.Words(file.Categories), ", "); {
	case file.OnlyPatches:
		parts = append(parts, patches+", and nothing else")
	case len(file.Patches) > 0:
		parts = append(parts, "changes in "+categories+", among them "+patches)
	case categories != "":
		parts = append(parts, "changes in "+categories)
	}
	if b := file.Diff.B; len(b.TextOnly) > 0 && b.Kind == source.Image {
		parts = append(parts, "the card will not act on "+prose.Plural(len(b.TextOnly), "text-only key"))
	}
	text := cmp.Or(strings.Join(parts, "; "), "no difference from what it is compared with")
	return strings.ToUpper(text[:1]) + text[1:] + "."
}

// fileAnswers leaves out the chip and the board where they stay the same.
func fileAnswers(file review.File) []answer {
	if file.Diff == nil || file.Verdict == review.Cosmetic {
		return nil
	}
	var kept []answer
	if file.Diff.SameChip == compare.No {
		kept = append(kept, answer{"Same chip?", chipAnswer(file.Diff)})
	}
	for _, row := range sideRows(file.Diff) {
		if row[1] != row[2] {
			kept = append(kept, answer{row[0], span{plain, row[1] + " -> " + row[2]}})
		}
	}
	if file.Diff.Images != nil {
		kept = append(kept, answer{"Same code?", codeAnswer(file.Diff.Images)})
	}
	return kept
}

func fileNotes(file review.File) []string {
	if file.Diff == nil || file.Verdict == review.Cosmetic {
		return file.Notes
	}
	return slices.Concat(file.Notes, reportCaveats(file.Diff, "The old side", "The new side"))
}

// ReviewGitHub annotates each file of a review.
func (p *Printer) ReviewGitHub(r *review.Report, policy compare.Policy) {
	title, text := verdictPhrase(r, policy)
	all := []annotation{{level: choose(r.OK, levelNotice, levelError), title: "fwkit review", message: title + ": " + text}}
	for _, file := range r.Files {
		summary := strings.Join(append([]string{filePhrase(file)}, fileNotes(file)...), " ")
		own := []annotation{{level: choose(file.Error == "", levelNotice, levelError), rank: rankUnreadable, title: strings.TrimSpace(file.Member + " " + string(file.Verdict)), message: summary}}
		own = append(own, concernAnnotations(file.Concerns, policy)...)
		if file.Diff != nil {
			own = append(own, changeAnnotations(file.Diff, policy)...)
		}
		all = append(all, inFile(file.Path, own)...)
	}
	p.annotations(all)
}
