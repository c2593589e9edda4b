package review

import (
	"errors"
	"path"
	"slices"

	"fwkit/fwimage"
	"fwkit/internal/build"
	"fwkit/internal/build/recipe"
	"fwkit/internal/firmware"
	"fwkit/internal/library"
	"fwkit/internal/review/gitrepo"
	"fwkit/internal/source"
)

// recipeSection is the one section of a recipe.
const recipeSection = "BUILD"

// attempt is one version of a recipe, and what came of building it. It is zero where there is no recipe.
type attempt struct {
	// recipe is nil if it cannot be read, and result is nil if it cannot be built.
	recipe *recipe.Recipe
	result *build.Result
	err    error
	// unpinned is set if all that is wrong is the missing sha256 line. There is then a result, and no err.
	unpinned error
	// missing names the boards whose stock image the library does not have.
	missing []string
}

func (r *reviewer) tryToBuild(e entry) attempt {
	if !e.exists() {
		return attempt{}
	}
	parsed, err := readRecipe(e)
	if err != nil {
		return attempt{err: err}
	}
	result, err := parsed.Build(filesOf(e.tree), r.Loader)
	if errors.As(err, new(*library.MissingError)) {
		return attempt{recipe: parsed, err: err, missing: r.missingBoards(parsed)}
	}
	if errors.As(err, new(*recipe.UnpinnedError)) {
		return attempt{recipe: parsed, result: result, unpinned: err}
	}
	if err != nil {
		return attempt{recipe: parsed, err: err}
	}
	return attempt{recipe: parsed, result: result}
}

// readRecipe starts a recipe's paths from the folder that it really is in, as a build does.
func readRecipe(e entry) (*recipe.Recipe, error) {
	folder := realPath(e.tree, path.Dir(e.path))
	return recipe.Read(filesOf(e.tree), path.Join(folder, path.Base(e.path)))
}

// missingBoards asks for every stock image of a recipe, because a build stops at the first that is missing.
func (r *reviewer) missingBoards(parsed *recipe.Recipe) []string {
	var boards []string
	sources := []string{parsed.Base, parsed.INI, parsed.WiringFrom, parsed.Onto, parsed.IdentityFrom, parsed.ROMFrom}
	for _, name := range slices.Concat(sources, parsed.References) {
		board, isStock := source.StockBoard(name)
		if !isStock {
			continue
		}
		_, err := r.Loader.Stock(board)
		if missing, ok := errors.AsType[*library.MissingError](err); ok {
			boards = append(boards, missing.Stock.Board.Name())
		}
	}
	return boards
}

// judgeRecipe builds both versions of a recipe, and compares the images.
func (r *reviewer) judgeRecipe(file *File, before, after side) {
	earlier := r.tryToBuild(before.entry)
	later := r.tryToBuild(after.entry)
	file.Properties = propertyChanges(before.entry, after.entry, recipeSection)
	file.ChangedInputs = r.changedInputs(earlier.recipe, later.recipe)
	file.Missing = slices.Compact(slices.Sorted(slices.Values(slices.Concat(earlier.missing, later.missing))))
	r.noteRefusals(file, later)
	switch {
	case len(later.missing) > 0:
		file.unchecked("The recipe was not built, because it needs a stock image that is not in the library. " +
			"A review never downloads.")
		return
	case later.err != nil:
		file.unreadable("it cannot be built: " + later.err.Error())
		return
	case len(earlier.missing) > 0:
		file.unchecked("The old recipe was not built, because it needs a stock image that is not in the library.")
	case earlier.err != nil:
		file.unchecked("The old recipe cannot be built: " + earlier.err.Error() + ".")
	}
	built := r.imageOf(later)
	switch replaced := r.replacedImage(file, earlier, later); {
	case replaced != nil:
		file.compare(replaced, built)
	case earlier.result != nil:
		file.compare(r.imageOf(earlier), built)
	default:
		file.Against = "its base, " + later.recipe.Base
		file.compare(r.sourceOf(later, later.recipe.Base, later.result.Base.Image), built)
	}
	file.Notes = append(file.Notes, warningSentences(later.result.Warnings)...)
	if earlier.recipe != nil && earlier.recipe.OutputPath() != later.recipe.OutputPath() {
		file.Verdict = Changed
		r.mentionOrphan(file, earlier.recipe)
	}
	file.Output = r.checkOutput(earlier, later, built)
}

func (r *reviewer) imageOf(built attempt) *firmware.Firmware {
	return r.sourceOf(built, built.recipe.OutputPath(), built.result.Image)
}

// sourceOf lets the maps and references of a recipe explain the bits of an image, as well as the user's.
func (r *reviewer) sourceOf(built attempt, name string, image *fwimage.Image) *firmware.Firmware {
	made := firmware.OfImage(name, image, slices.Concat(built.result.Maps(), r.Loader.Maps)...)
	made.Vendor = r.Loader.Vendor
	return made
}

func warningSentences(warnings []string) []string {
	var sentences []string
	for _, warning := range warnings {
		sentences = append(sentences, "The build warns: "+warning)
	}
	return sentences
}

// changedInputs lists the changed files that either version of a recipe reads, except the recipe itself.
func (r *reviewer) changedInputs(before, after *recipe.Recipe) []string {
	var changed []string
	add := func(tree *gitrepo.Tree, version *recipe.Recipe) {
		if version == nil {
			return
		}
		for _, name := range inputsOf(tree, version) {
			if r.changed[name] && name != version.Path {
				changed = append(changed, name)
			}
		}
	}
	add(r.comparison.Old, before)
	add(r.comparison.New, after)
	slices.Sort(changed)
	return slices.Compact(changed)
}

// reviewAffectedRecipes reviews the recipes that were not among the changed files, if an input or the output changes.
func (r *reviewer) reviewAffectedRecipes() {
	reviewed := map[string]bool{}
	for _, file := range r.report.Files {
		reviewed[file.Path] = true
	}
	for _, known := range r.catalog.recipes {
		if reviewed[known.Path] || !r.isAffected(known) && !r.clashesWithAffected(known) {
			continue
		}
		before := side{entry: entryAt(r.comparison.Old, known.Path), kind: Recipe}
		after := side{entry: entryAt(r.comparison.New, known.Path), kind: Recipe}
		if !before.blob.Exists() {
			before = side{}
		}
		file := newFile(before, after)
		if !r.changed[known.Path] {
			file.Status = Affected
		}
		r.judgeRecipe(&file, before, after)
		onlyOutputChanges := file.Verdict == Cosmetic && len(file.ChangedInputs)+len(file.Concerns) == 0
		if !onlyOutputChanges {
			r.add(file)
		}
	}
}

// isAffected counts every change if the range's paths name the recipe, and otherwise those that they name.
func (r *reviewer) isAffected(known *recipe.Recipe) bool {
	output := stepsTo(r.comparison.New, known.OutputPath())
	paths := slices.Concat([]string{known.Path}, r.changedInputs(known, known), output)
	isChanged := func(name string) bool { return r.changed[name] }
	return slices.ContainsFunc(paths, isChanged) && slices.ContainsFunc(paths, r.comparison.Selects)
}

// mentionOrphan tells of an image that stays in git after its recipe has stopped building it.
func (r *reviewer) mentionOrphan(file *File, old *recipe.Recipe) {
	output := old.OutputPath()
	isStillBuilt := slices.ContainsFunc(r.catalog.recipes, func(known *recipe.Recipe) bool {
		return known.OutputPath() == output
	})
	if r.comparison.New.Blob(output).Exists() && !isStillBuilt {
		file.Notes = append(file.Notes, "Its old output, "+output+", stays in git, and no recipe checks it any more.")
	}
}

func (r *reviewer) judgeDeletedRecipe(file *File, before side) {
	if old, err := readRecipe(before.entry); err == nil {
		r.mentionOrphan(file, old)
	}
}

// pointPatchesAtRecipes spares the reader the keys of a patch whose effect a recipe already shows.
func (r *reviewer) pointPatchesAtRecipes() {
	shownUnder := map[string][]string{}
	for _, file := range r.report.Files {
		if file.Kind == Recipe && file.Diff != nil && file.Diff.Differs {
			for _, input := range file.ChangedInputs {
				shownUnder[input] = append(shownUnder[input], file.Path)
			}
		}
	}
	for i, file := range r.report.Files {
		// A dangerous key is always listed, even if today's bases have its value already.
		if file.Kind == Patch && file.Verdict == Changed && !file.isDangerous() {
			r.report.Files[i].ShownUnder = shownUnder[file.Path]
		}
	}
}
