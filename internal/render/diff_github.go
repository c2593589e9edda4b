package render

import (
	"fmt"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/compare"
	"fwkit/internal/source"
)

// The ranks of a comparison's annotations. Keys follow, in the order of their categories.
const (
	rankVerdict = iota
	rankUnreadable
	rankConcern
	rankFirstCategory
)

// DiffGitHub annotates B with its changes.
func (p *Printer) DiffGitHub(r *compare.Report, policy compare.Policy) {
	file := r.B.Name
	if r.B.Kind == source.Board || r.B.Name == source.Stdin {
		file = ""
	}
	var all []annotation
	if r.Differs {
		all = append(concernAnnotations(r.Concerns(), policy), changeAnnotations(r, policy, r.LineOf)...)
	}
	for _, note := range reportCaveats(r, "A", "B") {
		all = append(all, annotation{level: levelNotice, title: "note", message: note})
	}
	p.annotations(inFile(file, all))
}

// inFile attaches annotations to a file.
func inFile(file string, all []annotation) []annotation {
	for i := range all {
		all[i].file = file
	}
	return all
}

func concernAnnotations(concerns []compare.Concern, policy compare.Policy) []annotation {
	var all []annotation
	for _, concern := range concerns {
		a := annotation{level: levelError, rank: rankConcern, title: string(concern), message: concernPhrase(concern)}
		if slices.Contains(policy.Allow, concern) {
			a.level = levelWarning
		}
		all = append(all, a)
	}
	return all
}

func changeAnnotations(r *compare.Report, policy compare.Policy, lineOf func(inicfg.Change) int) []annotation {
	var all []annotation
	categories := inicfg.Categories()
	hasLines := r.B.Kind == source.INI
	for _, row := range compare.Rows(r.Changes, !hasLines) {
		values := valuesPhrase(row.Change)
		all = append(all, annotation{
			level:   levelOfCategory(row.Category, policy),
			rank:    rankFirstCategory + slices.Index(categories, row.Category),
			line:    lineOf(row.Change),
			title:   fmt.Sprintf("%s key %s", row.Category, row.Kind),
			message: fmt.Sprintf("%s: %s (%s); %s", row.Label, values, row.Meaning, categoryPhrase(row.Category)),
		})
	}
	if r.Images == nil {
		return all
	}
	if model := r.Images.Model; model != nil {
		for _, change := range model.Changes {
			message := change.Label() + ": " + change.Old + " -> " + change.New
			all = append(all, annotation{level: levelWarning, rank: rankConcern, title: "offer", message: message})
		}
	}
	lastRank := rankFirstCategory + len(categories)
	warn := func(title, message string) {
		all = append(all, annotation{level: levelWarning, rank: lastRank, title: title, message: message})
	}
	for _, fact := range r.Images.Facts {
		before, after := factSides(fact)
		warn(fact.Name, before+" -> "+after)
	}
	for _, w := range r.Images.UnexplainedWords() {
		warn("compiled word "+string(w.Kind), strings.TrimSpace(wordPlace(w)+": "+wordPhrase(w)+" "+wordCause(w, 2)))
	}
	return all
}

// levelOfCategory makes an error of a key that fails the check, if it is dangerous or the user listed its category.
func levelOfCategory(category inicfg.Category, policy compare.Policy) level {
	userListedCategories := len(policy.FailOn) > 0
	switch {
	case policy.Stops(category) && (category.Guarded() || userListedCategories):
		return levelError
	case category.Guarded() || !userListedCategories:
		return levelWarning
	}
	return levelNotice
}
