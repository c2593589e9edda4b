package render

import (
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/compare"
	"fwkit/internal/firmware"
	"fwkit/internal/source"
)

// The ranks of a comparison's annotations. Keys follow, in the order of their categories.
const (
	rankVerdict = iota
	rankUnreadable
	rankConcern
	rankFirstCategory
	rankLast = 100
)

// DiffGitHub annotates B with its changes. GitHub wants its name as fromTop writes it.
func (p *Printer) DiffGitHub(r *compare.Report, policy compare.Policy, fromTop func(name string) string) {
	file := fromTop(r.B.Name)
	if r.B.Kind == firmware.BuiltIn || r.B.Name == source.Stdin {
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

// changeAnnotations folds nothing in an INI file, where each key has a line of its own.
func changeAnnotations(r *compare.Report, policy compare.Policy, lineOf func(inicfg.Change) int) []annotation {
	return sectionAnnotations(diffSections(r, r.B.Kind != firmware.FromINI), policy, lineOf)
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
