// Package references loads the vendor images that a user names to learn from,
// sorts them by build, and sets aside those that are unfit.
//
// Load gives a Set, and Build.Study learns from one of its builds.
package references

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"fwkit/fwimage"
	"fwkit/internal/source"
	"fwkit/profiles/fieldmap"
)

// maxFiles is many times the boards of one release.
const maxFiles = 2000

// Set is the outcome of Load.
type Set struct {
	// Builds has the one with the most references first.
	Builds []*Build
	// Files lists every file that was read.
	Files    []string
	setAside []SetAside
}

// Build is references with the same code, addresses and masks.
type Build struct {
	ID         string
	Firmware   string
	Chip       fwimage.Chip
	Names      []string
	References []*fieldmap.Reference
}

// SetAside is a file that is not learnt from.
type SetAside struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// Rejected returns the files that were set aside. A nil Set has none.
func (s *Set) Rejected() []SetAside {
	if s == nil {
		return []SetAside{}
	}
	return append([]SetAside{}, s.setAside...)
}

type loaded struct {
	name      string
	reference *fieldmap.Reference
	info      fwimage.Info
	err       error
}

// Load reads images, and all in folders and archives, on all cores. It keeps only
// their settings, so memory does not grow with their code.
func Load(loader source.Loader, paths []string) (*Set, error) {
	files, err := list(paths)
	if err != nil {
		return nil, err
	}
	results := make([][]loaded, len(files))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range files {
		workers.Go(func() error {
			results[i] = load(loader, name)
			return nil
		})
	}
	_ = workers.Wait() // each result has its own error
	set := &Set{Files: files}
	for _, result := range slices.Concat(results...) {
		set.add(result)
	}
	slices.SortStableFunc(set.Builds, func(a, b *Build) int { return len(b.References) - len(a.References) })
	return set, nil
}

func load(loader source.Loader, name string) (results []loaded) {
	data, err := loader.Read(name, source.MaxSize)
	if err != nil {
		return []loaded{{name: name, err: err}}
	}
	loader.DecodeAll(name, data, func(name string, s *source.Source, err error) {
		result := loaded{name: name, err: err}
		if err == nil {
			result.err = s.NeedImage()
		}
		if result.err == nil {
			result.info = s.Image.Info()
			result.reference, result.err = fieldmap.NewReference(s.Image, loader.Maps...)
		}
		results = append(results, result)
	})
	return results
}

func (s *Set) add(result loaded) {
	name := result.name
	if result.err != nil {
		s.setAside = append(s.setAside, SetAside{name, strings.TrimPrefix(result.err.Error(), name+": ")})
		return
	}
	id := result.reference.Build()
	at := slices.IndexFunc(s.Builds, func(b *Build) bool { return b.ID == id && b.Chip == result.info.Chip() })
	if at < 0 {
		at, s.Builds = len(s.Builds), append(s.Builds, &Build{ID: id, Firmware: result.info.Version.String(), Chip: result.info.Chip()})
	}
	build := s.Builds[at]
	if twin := slices.IndexFunc(build.References, result.reference.Repeats); twin >= 0 {
		s.setAside = append(s.setAside, SetAside{name, "it has the same settings as " + build.Names[twin]})
		return
	}
	build.Names, build.References = append(build.Names, name), append(build.References, result.reference)
}

// KeepBuildOf sets aside the references of every other build than the image's.
func (s *Set) KeepBuildOf(image *fwimage.Image) {
	id, info := fieldmap.BuildOf(image), image.Info()
	s.Builds = slices.DeleteFunc(s.Builds, func(b *Build) bool {
		if b.ID == id && b.Chip == info.Chip() {
			return false
		}
		reason := fmt.Sprintf("it is of another build: %s for %s, and the image is %s for %s", b.Firmware, b.Chip, info.Version, info.Chip())
		if b.Firmware == info.Version.String() && b.Chip == info.Chip() {
			reason = "it is of another build: the version is the image's, but code, addresses or masks differ"
		}
		for _, name := range b.Names {
			s.setAside = append(s.setAside, SetAside{name, reason})
		}
		return true
	})
}

// list expands folders, without their hidden entries.
func list(paths []string) ([]string, error) {
	var files []string
	for _, path := range paths {
		if _, isStock := source.StockBoard(path); isStock {
			files = append(files, path)
			continue
		}
		info, err := os.Stat(path)
		if err != nil {
			return nil, fmt.Errorf("%s: no such image or folder", path)
		}
		if !info.IsDir() {
			files = append(files, path)
			continue
		}
		err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case len(files) > maxFiles:
				return fs.SkipAll
			case name != "." && strings.HasPrefix(entry.Name(), "."):
				if entry.IsDir() {
					return fs.SkipDir
				}
			default:
				if target, err := os.Stat(filepath.Join(path, name)); err == nil && target.Mode().IsRegular() {
					files = append(files, filepath.Join(path, name))
				}
			}
			return nil
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	if len(files) > maxFiles {
		return nil, fmt.Errorf("more than the limit of %d files to learn from; name a folder with the vendor's images alone", maxFiles)
	}
	return files, nil
}
