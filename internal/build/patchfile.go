package build

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/source"
	"fwkit/profiles"
)

// LoadPatch returns a curated patch, or else reads the patch file of that name with all that it includes.
func LoadPatch(loader source.Loader, name string) (profiles.Patch, error) {
	reader := patchReader{loader: loader}
	return reader.load(name)
}

// patchReader reads the patches of one build.
type patchReader struct {
	loader source.Loader
	// files lists all that were read.
	files []string
}

func (r *patchReader) loadAll(names []string) ([]profiles.Patch, error) {
	var patches []profiles.Patch
	for _, name := range names {
		patch, err := r.load(name)
		if err != nil {
			return nil, err
		}
		patches = append(patches, patch)
	}
	return patches, nil
}

func (r *patchReader) load(name string) (profiles.Patch, error) {
	if patch, isCurated := profiles.LookupPatch(name); isCurated {
		return patch, nil
	}
	return r.readFile(name)
}

func (r *patchReader) readFile(name string) (profiles.Patch, error) {
	r.files = append(r.files, name)
	text, err := r.loader.Read(name, inicfg.MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return profiles.Patch{}, unknownPatch(name)
	}
	if err != nil {
		return profiles.Patch{}, err
	}
	title := strings.TrimSuffix(filepath.Base(name), filepath.Ext(name))
	patch, err := profiles.ParsePatch(title, text)
	if err != nil {
		return profiles.Patch{}, fmt.Errorf("%s: %w", name, err)
	}
	return patch, nil
}

func unknownPatch(name string) error {
	if board, isBoard := profiles.LookupBoard(name); isBoard {
		return fmt.Errorf("%s is a board, not a patch; `fwkit diff IMAGE %[1]s` compares an image with it", board.Name)
	}
	unknown := &UnknownPatchError{Name: name}
	for _, patch := range profiles.Patches() {
		unknown.Curated = append(unknown.Curated, patch.Name)
	}
	return unknown
}
