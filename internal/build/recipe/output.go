package recipe

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/build"
	"fwkit/internal/fieldmap"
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
	ErrOutputIsBackup = errors.New("the file of that name may be a card's backup or a dump of its flash, so it is " +
		"not overwritten; choose another output, or move the file away")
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
	if err := checkReplaceable(old, r.hasBackupRecord(recipe), result); found && err != nil {
		return recipe.outputError(err)
	}
	if err := r.root.MkdirAll(filepath.FromSlash(path.Dir(recipe.OutputPath())), 0o777); err != nil {
		return recipe.outputError(causeOf(err))
	}
	return result.Save(r.onDisk(recipe.OutputPath()), safefile.Options{Overwrite: found})
}

// checkReplaceable lets a file be replaced only if it is shown to hold nothing that a card alone could give again.
func checkReplaceable(old []byte, hasBackupRecord bool, next *build.Result) error {
	if bytes.HasPrefix(next.Bytes(), old) {
		return nil // The same image, cut short.
	}
	image, dump, err := fwimage.ParseFile(old)
	if errors.Is(err, fwimage.ErrForeign) {
		return ErrOutputNotImage
	}
	if err != nil || dump != nil || hasBackupRecord || identity.Damaged(image) || image.Size() != len(old) {
		return ErrOutputIsBackup
	}
	own, err := identity.Of(image)
	if err != nil {
		return nil //nolint:nilerr // It has no card's identity.
	}
	// With the identity that the recipe gives, it is an earlier build if fwkit or the base shows its settings.
	base := next.Base.Image
	isFromBase := image.CodeDigest() == base.CodeDigest() && slices.EqualFunc(image.Tables(), base.Tables(), slices.Equal)
	keepsVSD := slices.Contains([]string{base.Info().VSD, next.Image.Info().VSD}, image.Info().VSD)
	if *own != next.Image.Identity() || !keepsVSD || (!isFromBase && !fieldmap.Open(image).Edited()) {
		return ErrOutputIsBackup
	}
	return nil
}

// hasBackupRecord reports a .json file beside the output, as `fwkit backup` writes one.
func (r *Repository) hasBackupRecord(recipe *Recipe) bool {
	output := recipe.OutputPath()
	_, err := r.stat(strings.TrimSuffix(output, path.Ext(output)) + ".json")
	return err == nil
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
