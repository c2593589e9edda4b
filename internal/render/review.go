package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fwkit/internal/compare"
	"fwkit/internal/inspect"
	"fwkit/internal/inspect/lint"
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

// policyPhrase is empty where every difference fails, as it does unasked.
func policyPhrase(failures []string, policy compare.Policy) string {
	switch {
	case len(policy.FailOn)+len(policy.Allow) == 0:
		return ""
	case len(failures) == 0:
		return "The check passes."
	}
	return "The check fails on: " + strings.Join(failures, ", ") + "."
}

// Outcome says why a comparison passes or fails a policy that the user set.
func (p *Printer) Outcome(failures []string, policy compare.Policy) {
	if text := policyPhrase(failures, policy); text != "" {
		p.Blank()
		p.hanging(span{}, span{choose(len(failures) == 0, good, danger), text})
	}
}

func statusPhrase(file review.File) string {
	return string(file.Status) + choose(file.OldPath == "", "", " from "+file.OldPath)
}

func nameOf(file review.File) string {
	return file.Path + choose(file.Member == "", "", ":"+file.Member)
}

func concernPhrase(concern compare.Concern) string {
	return map[compare.Concern]string{
		compare.Damage:          "the image is damaged",
		compare.CodeChanged:     "firmware code or boot blocks change",
		compare.ROMChanged:      "the ROM changes",
		compare.HeaderChanged:   "header words or Image Info change",
		compare.UnexplainedBits: "bits change that the text does not explain",
		compare.Drift:           "text and compiled settings disagree",
		compare.Unchecked:       "part of it could not be checked",
	}[concern]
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

// Lint prints findings as compilers do, and counts them.
func (p *Printer) Lint(findings []lint.Finding, sources int) {
	for _, f := range findings {
		p.line(span{strong, fmt.Sprintf("%s:%d: ", f.File, f.Line)}, span{choose(f.Severity == inspect.Error, danger, caution), string(f.Severity)}, span{plain, ": " + string(f.Rule)})
		p.hanging(span{plain, "    "}, span{plain, f.Message})
	}
	if sources > 0 {
		p.Paragraph(lintPhrase(findings, sources))
	}
}

func lintPhrase(findings []lint.Finding, sources int) string {
	counts, inImage := map[inspect.Severity]int{}, false
	for _, f := range findings {
		counts[f.Severity]++
		inImage = inImage || f.InImage
	}
	if len(findings) == 0 {
		return "No finding in " + prose.Plural(sources, "source") + "."
	}
	return fmt.Sprintf("%s and %s in %s.", prose.Plural(counts[inspect.Error], "error"), prose.Plural(counts[inspect.Warning], "warning"), prose.Plural(sources, "source")) +
		choose(inImage, " An image's lines are those that fwkit ini prints.", "")
}
