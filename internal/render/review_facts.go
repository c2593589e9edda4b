package render

import (
	"slices"

	"fwkit/internal/finding"
	"fwkit/internal/firmware"
	"fwkit/internal/offer"
	"fwkit/internal/prose"
	"fwkit/internal/review"
)

// This file chooses what is listed under a reviewed file, for every output format.

// showsDiff is false where the differences are none, or are listed under a recipe.
func showsDiff(file review.File) bool {
	return file.Diff != nil && len(file.ShownUnder) == 0
}

// describesCards reports a comparison of two whole configurations that differ. A patch is only a part of one.
func describesCards(file review.File) bool {
	return showsDiff(file) && file.Verdict != review.Cosmetic && file.Kind != review.Patch
}

// fileAnswers lists the facts about a file. It leaves out the chip and the board where they stay the same.
func fileAnswers(file review.File) []answer {
	var facts []answer
	add := func(label, text string) { facts = append(facts, answer{label, span{plain, text}}) }
	if len(file.ChangedInputs) > 0 {
		add("Inputs", "Changed: "+prose.Some(file.ChangedInputs, 5))
	}
	if file.Kind == review.Recipe && file.Output != nil {
		facts = append(facts, answer{"Output", recipeOutputAnswer(file.Output)})
	}
	if file.Against != "" {
		add("Against", file.Against)
	}
	if !describesCards(file) {
		return facts
	}
	facts = append(facts, originAnswers("Origin", file.Origin)...)
	if file.Diff.SameChip == offer.No {
		facts = append(facts, answer{"Same chip?", chipAnswer(file.Diff)})
	}
	for _, row := range sideRows(file.Diff) {
		label, before, after := row[0], row[1], row[2]
		isOnlyOnBoards := label == "Firmware" && file.Diff.B.Kind == firmware.FromINI
		if before != after && !isOnlyOnBoards {
			add(label, before+" -> "+after)
		}
	}
	if file.Diff.Images != nil {
		before, after := file.Diff.A.Offer.String(), file.Diff.B.Offer.String()
		if before != after {
			add("Offers", before+" -> "+after)
		}
		facts = append(facts, answer{"Same code?", codeAnswer(file.Diff.Images)})
	}
	return facts
}

func recipeOutputAnswer(output *review.Output) span {
	switch output.State {
	case review.Exact:
		return span{good, output.Path + " is exactly its recipe."}
	case review.Different:
		return span{danger, output.Path + " is not what this recipe builds."}
	}
	return span{plain, output.Path + ", which is not in git."}
}

func fileNotes(file review.File) []string {
	notes := slices.Clone(file.Notes)
	if file.NeedsVendorImage && len(file.Missing) == 0 {
		notes = append(notes, "To check them, give the vendor's image with --against.")
	}
	if describesCards(file) {
		notes = append(notes, reportCaveats(file.Diff, "The old side", "The new side")...)
	}
	if len(file.Missing) > 0 {
		notes = append(notes, "Download what is missing, and review again:")
	}
	return notes
}

// fetchCommand downloads the stock images that the review lacks. It is empty if there are none.
func fetchCommand(file review.File) string {
	if len(file.Missing) == 0 {
		return ""
	}
	return finding.Fwkit("fetch", file.Missing...).String()
}
