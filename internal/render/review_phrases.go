package render

import (
	"fmt"
	"slices"
	"strings"

	"fwkit/internal/compare"
	"fwkit/internal/firmware"
	"fwkit/internal/prose"
	"fwkit/internal/review"
)

// This file words a review for every output format.

func verdictPhrase(r *review.Report, policy compare.Policy) (title, text string) {
	title = strings.ToUpper(string(r.Verdict))
	switch r.Verdict {
	case review.Nothing:
		return title, "no image, INI, recipe, patch or map changes."
	case review.Cosmetic:
		return title, countsOfVerdicts(r) + " Nothing changes on a card."
	}
	var failures []string
	for _, file := range r.Files {
		for _, name := range file.Failures {
			if !slices.Contains(failures, name) {
				failures = append(failures, name)
			}
		}
	}
	return title, strings.TrimSpace(countsOfVerdicts(r) + " " + policyPhrase(failures, policy))
}

func countsOfVerdicts(r *review.Report) string {
	counts := map[review.Verdict]int{}
	for _, file := range r.Files {
		counts[file.Verdict]++
	}
	var parts []string
	for _, verdict := range review.Verdicts() {
		if counts[verdict] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[verdict], verdict))
		}
	}
	return fmt.Sprintf("%s (%s).", prose.Plural(len(r.Files), "file"), strings.Join(parts, ", "))
}

func reviewedName(file review.File) string {
	if file.Member == "" {
		return file.Path
	}
	return file.Path + ":" + file.Member
}

// statusPhrase also gives the kind of file, where that is not an image or an INI.
func statusPhrase(file review.File) string {
	text := string(file.Status)
	if file.OldPath != "" {
		text += " from " + file.OldPath
	}
	switch file.Kind {
	case review.Recipe, review.Patch, review.Map, review.Submodule:
		return string(file.Kind) + ", " + text
	}
	return text
}

// filePhrase is what a reviewer must read about a file.
func filePhrase(file review.File) string {
	switch {
	case file.Error != "":
		return "This file was not reviewed: " + strings.TrimSuffix(file.Error, ".") + "."
	case file.Status == review.Deleted && file.Member != "":
		return "The image is no longer in the archive."
	case file.Status == review.Deleted:
		return "The file is deleted."
	}
	sentences := []string{outputPhrase(file)}
	switch {
	case file.Verdict == review.Cosmetic:
		sentences = append(sentences, cosmeticPhrase(file))
	case file.Output == nil || len(file.ShownUnder) == 0:
		sentences = append(sentences, changePhrase(file))
	}
	if len(file.ShownUnder) > 0 {
		sentences = append(sentences, "The effect is shown under "+prose.Some(file.ShownUnder, 3)+".")
	}
	return strings.Join(strings.Fields(strings.Join(sentences, " ")), " ")
}

// outputPhrase is empty for a file that is not the committed output of a recipe.
func outputPhrase(file review.File) string {
	switch {
	case file.Output == nil || file.Kind == review.Recipe:
		return ""
	case file.Output.State == review.Exact:
		return "This image is exactly its recipe, " + file.Output.Recipe + "."
	}
	return "This file is not what its recipe, " + file.Output.Recipe + ", builds. Run `fwkit build` on that recipe."
}

func cosmeticPhrase(file review.File) string {
	switch {
	case file.Kind == review.Recipe:
		return "Cosmetic: the image that it builds stays the same."
	case file.Kind == review.Map:
		return "Cosmetic: the map says the same as before."
	case file.Kind == review.Patch:
		return "Cosmetic: the patch sets the same keys as before."
	case file.Diff != nil && file.Diff.Cosmetic:
		return "Cosmetic: only order, spacing, comments or spelling change."
	case file.Member != "":
		return "Cosmetic: the image stays the same. Other files in an archive are not reviewed."
	}
	return "Cosmetic: the content stays the same."
}

func changePhrase(file review.File) string {
	clauses := slices.Concat(concernClauses(file), keyClauses(file))
	if len(clauses) > 0 {
		text := strings.Join(clauses, "; ")
		return strings.ToUpper(text[:1]) + text[1:] + "."
	}
	switch {
	case file.Maker == firmware.ByVendor:
		return "It is the vendor's image."
	case file.Against != "":
		return "It does not differ from what it is compared with."
	case file.Kind == review.Patch:
		return "The patch sets the same keys, but its [PATCH] section changes."
	case file.Kind == review.Recipe:
		return "The image stays the same, but it is written to another file."
	}
	return ""
}

func concernClauses(file review.File) []string {
	var clauses []string
	for _, concern := range file.Concerns {
		if concern != review.WrongOutput { // outputPhrase has said that.
			clauses = append(clauses, fileConcernPhrase(file, concern))
		}
	}
	return clauses
}

func fileConcernPhrase(file review.File, concern compare.Concern) string {
	switch {
	case concern == review.OfferChanged && hasNoAnswer(file.Diff):
		return "what the card offers may change, because the model gets no answer"
	case concern == review.OfferChanged:
		return "what the card offers changes"
	case concern == review.MapChanged:
		return "the map changes, and it decides which bits a patch writes"
	case concern == review.RefusedRecipe:
		return "a build would refuse this recipe"
	case concern == review.WrongOutput:
		return "the file is not what its recipe builds"
	case concern == compare.Unchecked && file.Kind == review.Submodule:
		return "the files in this submodule are not checked"
	case concern == compare.Unchecked && len(file.Missing) > 0 && file.Kind == review.Recipe:
		return "it could not be checked, because a stock image is missing"
	case concern == compare.Unchecked && file.Diff == nil && file.Map == nil:
		return "it could not be checked"
	}
	return concernPhrase(concern)
}

func hasNoAnswer(diff *compare.Report) bool {
	if diff.Images == nil || diff.Images.Model == nil {
		return false
	}
	return diff.Images.Model.LacksAnswer()
}

func keyClauses(file review.File) []string {
	var clauses []string
	patches := "the curated patches " + strings.Join(file.Patches, " and ")
	if len(file.Patches) == 1 {
		patches = "the curated patch " + file.Patches[0]
	}
	categories := strings.Join(prose.Words(file.Categories), ", ")
	switch {
	case file.OnlyPatches:
		clauses = append(clauses, "this is "+patches+", and nothing else")
	case len(file.Patches) > 0:
		clauses = append(clauses, "settings change ("+categories+"), and they include "+patches)
	case categories != "":
		clauses = append(clauses, "settings change ("+categories+")")
	}
	if file.Diff != nil && file.Diff.B.Kind == firmware.FromImage && len(file.Diff.B.TextOnly) > 0 {
		clauses = append(clauses, "the card will not act on "+prose.Plural(len(file.Diff.B.TextOnly), "text-only key"))
	}
	return clauses
}
