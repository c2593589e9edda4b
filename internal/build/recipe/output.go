package recipe

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"fwkit/fwimage"
	"fwkit/internal/build"
	"fwkit/internal/identity"
	"fwkit/internal/safefile"
	"fwkit/internal/source"
)

// The reasons why a recipe may not write its output.
var (
	ErrOutputIsInput  = errors.New("it is an input too, and inputs are never overwritten; choose another output")
	ErrOutputIsLink   = errors.New("it is a link, a folder or a device, or below a broken link; name a plain file")
	ErrOutputNotImage = errors.New("a file of that name exists and is not a firmware image, so it is not " +
		"overwritten; choose another output, or delete the file")
	ErrOutputIsHidden = errors.New("names that start with a dot belong to git and other programs; " +
		"give a name such as card.bin")
	ErrOutputIsBackup = errors.New("the image of that name has the GUIDs and MACs of a card, and the new one has " +
		"others. It may be a backup, so it is not overwritten; choose another output, or move the file away")
)

// readOutput returns what a recipe's output holds now. If there is no such file, found is false.
func (r *Repository) readOutput(recipe *Recipe) (data []byte, found bool, err error) {
	found, err = r.checkOutput(recipe)
	if err != nil {
		return nil, false, recipe.outputError(err)
	}
	if !found {
		return nil, false, nil
	}
	data, err = safefile.ReadFS(r, recipe.OutputPath(), source.MaxSize)
	return data, true, err
}

// writeOutput stores a recipe's image, and makes its folder if need be. It replaces only another image.
func (r *Repository) writeOutput(recipe *Recipe, result *build.Result) error {
	old, found, err := r.readOutput(recipe)
	if err != nil {
		return err
	}
	if err := checkReplaceable(old, result.Image); found && err != nil {
		return recipe.outputError(err)
	}
	if err := r.root.MkdirAll(filepath.FromSlash(path.Dir(recipe.OutputPath())), 0o777); err != nil {
		return recipe.outputError(causeOf(err))
	}
	return result.Save(r.onDisk(recipe.OutputPath()), safefile.Options{Overwrite: found})
}

// checkReplaceable protects what cannot be built or downloaded again.
func checkReplaceable(old []byte, next *fwimage.Image) error {
	image, err := fwimage.Parse(old)
	if errors.Is(err, fwimage.ErrForeign) {
		return ErrOutputNotImage
	}
	if err != nil {
		return nil //nolint:nilerr // An image that was cut short is what a new build should put right.
	}
	if own, err := identity.Of(image); err == nil && *own != next.Identity() {
		return ErrOutputIsBackup
	}
	return nil
}

func (r *Recipe) outputError(cause error) error {
	return fmt.Errorf("the output %s: %w", r.Output, cause)
}

// checkOutput makes sure that writing the output changes no other file, whatever links there are.
func (r *Repository) checkOutput(recipe *Recipe) (found bool, err error) {
	if err := r.checkFolder(path.Dir(recipe.OutputPath())); err != nil {
		return false, err
	}
	output, err := r.root.Lstat(filepath.FromSlash(recipe.OutputPath()))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, causeOf(err)
	}
	if !output.Mode().IsRegular() {
		return false, ErrOutputIsLink
	}
	for _, name := range recipe.Inputs(r) {
		if input, err := r.stat(name); err == nil && os.SameFile(input, output) {
			return false, ErrOutputIsInput
		}
	}
	return true, nil
}

// checkFolder checks a folder that may not exist yet, by the nearest one above it that does.
func (r *Repository) checkFolder(name string) error {
	_, err := r.stat(name)
	if !errors.Is(err, fs.ErrNotExist) || name == "." {
		return err
	}
	if _, err := r.root.Lstat(filepath.FromSlash(name)); err == nil {
		return ErrOutputIsLink
	}
	return r.checkFolder(path.Dir(name))
}
