package review

import (
	"bytes"
	"errors"
	"io/fs"
	"slices"

	"fwkit/internal/firmware"
)

// outputCheck is what was found out about a committed output while its recipe was reviewed.
type outputCheck struct {
	Output
	// wrong is the review of a file that is not what the recipe builds.
	wrong File
	// wasExact says that the old version, if there is one, was exactly the old recipe.
	wasExact bool
}

// checkOutput compares the output in git with the image that was built. applyOutputChecks uses the result later.
func (r *reviewer) checkOutput(earlier, later attempt, built *firmware.Firmware) *Output {
	check := outputCheck{Output: Output{
		Path:   later.recipe.OutputPath(),
		Recipe: later.recipe.Path,
		SHA256: later.result.SHA256(),
	}}
	committed, readErr := fs.ReadFile(filesOf(r.comparison.New), check.Path)
	if route, err := r.comparison.New.Follow(check.Path); err == nil {
		check.Path = route.End
	}
	switch {
	case errors.Is(readErr, fs.ErrNotExist):
		check.State = NotCommitted
		return &check.Output
	case readErr == nil && bytes.Equal(committed, later.result.Bytes()):
		check.State = Exact
		check.wasExact = r.wasExact(earlier, check.Path)
	default:
		check.State = Different
		check.wrong = r.judgeWrongOutput(check.Path, later, built)
	}
	r.outputChecks = append(r.outputChecks, check)
	return &check.Output
}

func (r *reviewer) wasExact(earlier attempt, output string) bool {
	old, err := fs.ReadFile(filesOf(r.comparison.Old), output)
	if errors.Is(err, fs.ErrNotExist) {
		return true
	}
	return err == nil && earlier.result != nil && bytes.Equal(old, earlier.result.Bytes())
}

// judgeWrongOutput shows what a committed file has that its recipe does not give.
func (r *reviewer) judgeWrongOutput(name string, later attempt, built *firmware.Firmware) File {
	committed := side{entry: entry{path: name}}
	if e := entryAt(r.comparison.New, name); e.blob.Exists() {
		committed = r.load(e)[0]
	}
	file := affectedFile(committed)
	file.Kind = Image
	file.Member = ""
	switch {
	case r.changed[name] && r.comparison.Old.Blob(name).Exists():
		file.Status = Modified
	case r.changed[name]:
		file.Status = Added
	}
	file.addConcern(WrongOutput)
	switch {
	case committed.kind == Image && committed.err != nil:
		file.unreadable(committed.cause())
	case committed.kind == Image:
		file.Against = "the image that " + later.recipe.Path + " builds"
		file.compare(built, r.sourceOf(later, name, committed.source.Image))
		// A wrong file that happens to hold a curated patch must not read as if that were the change.
		file.Patches = []string{}
	}
	return file
}

// applyOutputChecks corrects the reviews of the files that recipes write. A wrong output has the last word,
// in case two recipes write one file.
func (r *reviewer) applyOutputChecks() {
	for _, check := range r.outputChecks {
		if check.State == Exact {
			r.markExact(check)
		}
	}
	for _, check := range r.outputChecks {
		if check.State == Different {
			r.replaceWithWrongOutput(check)
		}
	}
}

func (r *reviewer) replaceWithWrongOutput(check outputCheck) {
	r.report.Files = slices.DeleteFunc(r.report.Files, func(file File) bool { return file.Path == check.Path })
	r.report.Skipped = slices.DeleteFunc(r.report.Skipped, func(file Skipped) bool { return file.Path == check.Path })
	file := check.wrong
	file.Output = &check.Output
	r.add(file)
}

// markExact lets the recipe's review stand for that of its output.
func (r *reviewer) markExact(check outputCheck) {
	file := r.report.fileAt(check.Path)
	if file == nil {
		return
	}
	file.Output = &check.Output
	// An image that recipes also read keeps its own review. Otherwise two recipes could vouch for each other.
	hasOwnHistory := !check.wasExact || file.Status == Renamed || r.catalog.isInput[check.Path]
	if hasOwnHistory || file.Verdict != Changed {
		return
	}
	own := *file
	*file = emptyFile(own.Path, own.Kind, own.Status)
	file.Output = own.Output
	if maker := r.report.fileAt(check.Recipe); maker != nil && maker.Diff != nil && maker.Diff.Differs {
		file.ShownUnder = []string{check.Recipe}
		file.Diff = maker.Diff
		file.Concerns = slices.Clone(maker.Concerns)
		file.Categories = maker.Categories
		file.Patches = maker.Patches
		file.OnlyPatches = maker.OnlyPatches
	}
}
