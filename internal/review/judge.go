package review

import (
	"errors"
	"fmt"
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/compare"
	"fwkit/internal/review/gitrepo"
)

// judge reviews one pair of sides, of which one may be missing.
func (r *reviewer) judge(before, after side) File {
	file := newFile(before, after)
	if note := typeNote(before.entry, after.entry); note != "" {
		file.Notes = append(file.Notes, note)
	}
	switch {
	case file.Status == Deleted && before.kind == Recipe:
		r.judgeDeletedRecipe(&file, before)
	case file.Status == Deleted:
	case after.kind == Submodule:
		file.unchecked(submoduleNote(before, after))
	case after.kind == Unknown && !before.isOurs():
		file.unchecked("This file may hold firmware, but " + after.cause() + ".")
	case after.err != nil:
		file.unreadable(after.cause())
	case errors.Is(before.err, gitrepo.ErrLFS):
		file.unreadable(before.cause())
	default:
		r.judgeContent(&file, comparableOldSide(&file, before, after), after)
	}
	return file
}

func (r *reviewer) judgeContent(file *File, before, after side) {
	switch after.kind {
	case Map:
		judgeMap(file, before, after)
	case Patch:
		judgePatch(file, before, after)
	case Recipe:
		r.judgeRecipe(file, before, after)
	default:
		r.judgeSource(file, before, after)
	}
}

// emptyFile has empty lists, not nil ones, so that they are lists in JSON too.
func emptyFile(path string, kind Kind, status Status) File {
	return File{
		Path:       path,
		Kind:       kind,
		Status:     status,
		Verdict:    Changed,
		Concerns:   []compare.Concern{},
		Categories: []inicfg.Category{},
		Patches:    []string{},
		Failures:   []string{},
		Notes:      []string{},
	}
}

func newFile(before, after side) File {
	latest := after
	if !after.exists() {
		latest = before
	}
	file := emptyFile(latest.path, latest.kind, statusOf(before, after))
	file.Member = latest.member
	if file.Kind == foreign {
		file.Kind = before.kind
	}
	if file.Status == Renamed {
		file.OldPath = before.path
	}
	return file
}

func statusOf(before, after side) Status {
	switch {
	case !before.exists():
		return Added
	case !after.exists():
		return Deleted
	case before.path != after.path:
		return Renamed
	}
	return Modified
}

// comparableOldSide returns the old side, or a zero one if the new side must be reviewed as a new file.
func comparableOldSide(file *File, before, after side) side {
	isConfiguration := func(s side) bool { return s.kind == INI || s.kind == Patch }
	switch {
	case !before.exists():
	case before.err != nil:
		file.unchecked("The old file cannot be compared: " + before.cause() + ".")
	case before.kind == after.kind, isConfiguration(before) && after.kind == Patch:
		return before
	default:
		file.unchecked(fmt.Sprintf("This was %s and is now %s, so the two cannot be compared.",
			before.kind.withArticle(), after.kind.withArticle()))
	}
	return side{}
}

func (k Kind) withArticle() string {
	switch k {
	case Image:
		return "an image"
	case INI:
		return "an INI file"
	}
	return "a " + string(k)
}

func submoduleNote(before, after side) string {
	const nextStep = " Its files are not reviewed here; run `fwkit review` inside it."
	switch {
	case after.blob.ID == "" || after.blob.ID == before.blob.ID:
		return "This is a submodule, or another repository, whose files may have changed." + nextStep
	case before.kind == Submodule:
		return fmt.Sprintf("This submodule moves from commit %.12s to %.12s.", before.blob.ID, after.blob.ID) + nextStep
	}
	return fmt.Sprintf("This is a new submodule, at commit %.12s.", after.blob.ID) + nextStep
}

func (f *File) unreadable(cause string) {
	f.Verdict = Unreadable
	f.Error = cause
}

func (f *File) addConcern(concern compare.Concern) {
	if !slices.Contains(f.Concerns, concern) {
		f.Concerns = append(f.Concerns, concern)
	}
}

// unchecked records that something could not be looked at, and why.
func (f *File) unchecked(why string) {
	f.Notes = append(f.Notes, why)
	f.addConcern(compare.Unchecked)
}

func (f *File) isDangerous() bool {
	return len(f.Concerns) > 0 || slices.ContainsFunc(f.Categories, inicfg.Category.Guarded)
}

// applyPolicy gives a file its final verdict and its failures. A concern outweighs a Cosmetic verdict.
func (f *File) applyPolicy(policy compare.Policy) {
	switch {
	case f.Verdict == Unreadable:
		f.Failures = []string{string(Unreadable)}
		return
	case f.isDangerous():
		f.Verdict = Dangerous
	case f.Verdict == Cosmetic:
		return
	}
	f.OnlyPatches = f.OnlyPatches && len(f.Concerns) == 0
	f.Failures = policy.Failures(f.Concerns, f.Categories)
	failsOnAnyChange := len(policy.FailOn) == 0
	if failsOnAnyChange && len(f.Concerns)+len(f.Categories) == 0 {
		f.Failures = []string{string(f.Status)}
	}
}
