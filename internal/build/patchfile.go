package build

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/source"
	"fwkit/profiles"
)

const (
	// maxIncludeDepth also ends a cycle that links hide.
	maxIncludeDepth = 16
	// maxPatchFiles and maxPatchBytes bound all that one build reads. A file counts each time it is included.
	maxPatchFiles = 500
	maxPatchBytes = 8 << 20
)

// ErrIncludeCycle reports a patch file that includes itself, directly or through others.
var ErrIncludeCycle = errors.New("the patches include each other in a cycle")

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
	size  int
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
	return r.readFile(r.loader, name, nil)
}

// readFile reads a patch file. includers lists the files that led to it, the outermost first.
func (r *patchReader) readFile(loader source.Loader, name string, includers []string) (profiles.Patch, error) {
	text, err := loader.Read(name, inicfg.MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return profiles.Patch{}, unknownPatch(name)
	}
	if err != nil {
		return profiles.Patch{}, err
	}
	r.files = append(r.files, name)
	r.size += len(text)
	if len(r.files) > maxPatchFiles || r.size > maxPatchBytes {
		return profiles.Patch{}, fmt.Errorf("with %s the patches are past the limit of %d files or %d MiB; use fewer",
			name, maxPatchFiles, maxPatchBytes>>20)
	}
	chain := append(slices.Clone(includers), filepath.Clean(name))
	include := func(included string) (profiles.Patch, error) { return r.include(included, chain) }
	title := strings.TrimSuffix(filepath.Base(name), filepath.Ext(name))
	patch, err := profiles.ParsePatch(title, text, include)
	if err != nil {
		return profiles.Patch{}, fmt.Errorf("%s: %w", name, err)
	}
	return patch, nil
}

// include reads a file that the last one in the chain names, by a path from its own folder.
func (r *patchReader) include(name string, chain []string) (profiles.Patch, error) {
	if strings.Contains(name, `\`) {
		return profiles.Patch{}, fmt.Errorf("%s has a backslash, which works only on Windows; write / instead", name)
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(filepath.Dir(chain[len(chain)-1]), name)
	}
	if start := slices.Index(chain, name); start >= 0 {
		cycle := strings.Join(chain[start:], " -> ") + " -> " + name
		return profiles.Patch{}, fmt.Errorf("%w (%s); remove one of these includes", ErrIncludeCycle, cycle)
	}
	if len(chain) > maxIncludeDepth {
		return profiles.Patch{}, fmt.Errorf("the includes are nested deeper than the limit of %d; "+
			"check for a link that makes a cycle", maxIncludeDepth)
	}
	// An include is always a file: never standard input, and never a download.
	return r.readFile(source.Loader{Files: r.loader.Files}, name, chain)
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
