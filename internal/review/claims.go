package review

import (
	"errors"
	"path"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/build/recipe"
	"fwkit/internal/firmware"
	"fwkit/internal/review/gitrepo"
)

// This file follows an output by its name, because the name is what people burn.

// noteRefusals fails a recipe that a build would refuse, although its image can be shown.
func (r *reviewer) noteRefusals(file *File, later attempt) {
	if later.recipe == nil {
		return
	}
	refuse := func(reason string) {
		file.addConcern(RefusedRecipe)
		file.Notes = append(file.Notes, "It is refused for this reason: "+reason)
	}
	switch {
	case later.unpinned != nil:
		refuse(later.unpinned.Error())
	case later.recipe.SHA256 == "" && len(later.missing) > 0:
		refuse("it has no sha256 line. Build it once, and the message gives the line to add.")
	}
	output := later.recipe.OutputPath()
	written := path.Join(realPath(r.comparison.New, path.Dir(output)), path.Base(output))
	if r.comparison.New.Blob(written).Mode == gitrepo.Link {
		refuse("its output, " + output + ", is a symbolic link; name a plain file.")
	}
	if err := r.catalog.checkClaims(later.recipe); err != nil {
		refuse(err.Error() + ".")
	}
}

// checkClaims leaves out a base that another recipe writes. That shows as a wrong output or a wrong SHA-256.
func (c *catalog) checkClaims(known *recipe.Recipe) error {
	claim := c.claimOf[known.Path]
	if claim == nil {
		return nil
	}
	if err := c.claims.CheckWriters(claim); err != nil {
		return err
	}
	return c.claims.CheckReaders(claim, "")
}

// clashesWithAffected reports a recipe whose output a changed recipe reads or writes.
func (r *reviewer) clashesWithAffected(known *recipe.Recipe) bool {
	clash, isClash := errors.AsType[*recipe.ClashError](r.catalog.checkClaims(known))
	return isClash && r.isAffected(clash.Other)
}

// replacedImage returns the image that had the name of a recipe's output before, unless this recipe made it.
// That is the output of another recipe, or a file that is now deleted. It returns nil if there is none.
func (r *reviewer) replacedImage(file *File, earlier, later attempt) *firmware.Firmware {
	output := later.recipe.OutputPath()
	key := outputKey(r.comparison.New, later.recipe)
	if earlier.recipe != nil && outputKey(r.comparison.Old, earlier.recipe) == key {
		return nil
	}
	if writer := r.oldWriterOf(key); writer.exists() {
		old := r.tryToBuild(writer)
		file.Missing = slices.Compact(slices.Sorted(slices.Values(slices.Concat(file.Missing, old.missing))))
		if old.result == nil {
			file.unchecked("Before, " + writer.path + " wrote " + output + ", and that recipe cannot be built.")
			return nil
		}
		file.Against = "the old " + output + ", which " + writer.path + " built"
		return r.imageOf(old)
	}
	name := realPath(r.comparison.New, output)
	deleted := entryAt(r.comparison.Old, name)
	if !deleted.blob.Exists() || r.comparison.New.Blob(name).Exists() {
		return nil
	}
	old := r.load(deleted)[0]
	if old.kind != Image || old.err != nil {
		file.unchecked("The output takes the place of the deleted file " + name + ", which cannot be compared.")
		return nil
	}
	file.Against = "the old " + name + ", which was in git"
	return r.sourceOf(later, name, old.source.Image)
}

func outputKey(tree *gitrepo.Tree, r *recipe.Recipe) string {
	return strings.ToLower(realPath(tree, r.OutputPath()))
}

// oldWriterOf looks only among the changed files. A recipe that stays as it is still writes its output.
func (r *reviewer) oldWriterOf(key string) entry {
	if r.oldWriters != nil {
		return r.oldWriters[key]
	}
	r.oldWriters = map[string]entry{}
	for _, change := range r.comparison.Changes {
		for _, e := range entriesOf(r.comparison.Old, change.Old) {
			if text, err := e.tree.Read(e.blob, inicfg.MaxSize); err != nil || !recipe.Is(text) {
				continue
			}
			if old, err := readRecipe(e); err == nil {
				r.oldWriters[outputKey(e.tree, old)] = e
			}
		}
	}
	return r.oldWriters[key]
}

// checkMovedLinks finds a link that now leads to another folder, in which a recipe writes an image that is not
// in git. The files that are in git are compared like any others.
func (r *reviewer) checkMovedLinks() {
	for _, change := range r.comparison.Changes {
		link := change.New.Path
		if change.Old.Mode != gitrepo.Link || change.New.Mode != gitrepo.Link || !r.comparison.Selects(link) {
			continue
		}
		folder := realPath(r.comparison.New, link)
		if folder == realPath(r.comparison.Old, change.Old.Path) {
			continue
		}
		for _, known := range r.catalog.recipes {
			output := realPath(r.comparison.New, known.OutputPath())
			isInFolder := folder == "." || strings.HasPrefix(output, folder+"/")
			if isInFolder && !r.comparison.New.Blob(output).Exists() {
				r.noteUnchecked(change, "This link now leads to "+folder+", where "+known.Path+" writes an image. "+
					"That image is not compared with the one that the link led to before.")
				break
			}
		}
	}
}
