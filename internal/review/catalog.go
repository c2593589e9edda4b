package review

import (
	"io/fs"
	"path"
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/build/recipe"
	"fwkit/internal/review/gitrepo"
	"fwkit/internal/source"
	"fwkit/profiles"
)

// catalog knows how the files at the new end of the range depend on each other.
type catalog struct {
	recipes []*recipe.Recipe
	// isPatch has the files that are used as a patch. One without a [PATCH] section is known only from here.
	isPatch map[string]bool
	// isInput has the files that any recipe reads.
	isInput map[string]bool
	// claimOf has the claim of each recipe in claims, by the recipe's path.
	claims  recipe.Claims
	claimOf map[string]*recipe.Claim
}

// catalogOf reads every small file, because a recipe that does not change may be built from one that does.
func catalogOf(tree *gitrepo.Tree) catalog {
	c := catalog{isPatch: map[string]bool{}, isInput: map[string]bool{}, claimOf: map[string]*recipe.Claim{}}
	for _, blob := range tree.Below(".") {
		e := entryAt(tree, blob.Path)
		if e.brokenLink != nil || e.blob.Mode == gitrepo.Submodule {
			continue
		}
		// A file that cannot be read is reported if it changes. If it does not, nothing can be built from it.
		text, err := tree.Read(e.blob, inicfg.MaxSize)
		if err != nil {
			continue
		}
		switch kindOfText(e, text) {
		case Patch:
			c.addPatch(tree, e.path)
		case Recipe:
			if parsed, err := recipe.Parse(e.path, text); err == nil {
				c.addRecipe(tree, parsed)
			}
		}
	}
	return c
}

func (c *catalog) addRecipe(tree *gitrepo.Tree, r *recipe.Recipe) {
	c.recipes = append(c.recipes, r)
	c.claimOf[r.Path] = c.claims.Add(r.Path, r, filesOf(tree), func(name string) string { return realPath(tree, name) })
	for _, name := range inputsOf(tree, r) {
		c.isInput[name] = true
	}
	for _, name := range r.Patches {
		if _, isCurated := profiles.LookupPatch(name); !isCurated {
			c.addPatch(tree, path.Join(path.Dir(r.Path), name))
		}
	}
}

// addPatch records a patch and all that it includes.
func (c *catalog) addPatch(tree *gitrepo.Tree, name string) {
	if c.isPatch[name] {
		return
	}
	record := func(opened string) {
		for _, step := range stepsTo(tree, opened) {
			c.isPatch[step] = true
		}
	}
	_, _ = recipe.LoadPatch(recordingFS{filesOf(tree), record}, name) // A fault shows when the patch is reviewed.
}

// recordingFS tells of each file that is opened.
type recordingFS struct {
	files  fs.FS
	record func(name string)
}

func (r recordingFS) Open(name string) (fs.File, error) {
	r.record(name)
	return r.files.Open(name)
}

func filesOf(tree *gitrepo.Tree) fs.FS { return tree.FS(source.MaxSize) }

// inputsOf lists the paths that decide a recipe's image, with the symbolic links on the way to them.
func inputsOf(tree *gitrepo.Tree, r *recipe.Recipe) []string {
	var inputs []string
	for _, name := range r.Inputs(filesOf(tree)) {
		inputs = append(inputs, stepsTo(tree, name)...)
	}
	slices.Sort(inputs)
	return slices.Compact(inputs)
}

// stepsTo returns a path, the links that it passes, and where it ends. It need not lead to a file.
func stepsTo(tree *gitrepo.Tree, name string) []string {
	route, _ := tree.Follow(name)
	return append(route.Links, name, route.End)
}

// realPath resolves the symbolic links in a path, as far as the path exists.
func realPath(tree *gitrepo.Tree, name string) string {
	route, err := tree.Follow(name)
	switch {
	case err == nil:
		return route.End
	case len(route.Links) == 0:
		return name
	}
	return path.Join(realPath(tree, path.Dir(name)), path.Base(name))
}
