// Package recipe reads, writes and builds recipes: short INI files that say how an image is made from a base.
//
// A recipe may come from a pull request, so it sees only a tree of files: a Repository on the disk, or a commit.
// Read takes a recipe from such a tree, and Recipe.Build makes its image. docs/formats.md describes the file.
package recipe

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/build"
	"fwkit/internal/safefile"
	"fwkit/internal/source"
	"fwkit/profiles"
)

// Recipe describes one image. The paths in it have slashes, and start from the recipe's folder.
type Recipe struct {
	// Path is where the recipe itself is, from the top of its tree.
	Path string
	Base string
	// BasePSID picks the base from an archive.
	BasePSID string
	// SHA256 is the digest that the base must have. A recipe without one can be read, but Build refuses it.
	SHA256 string
	// OntoSHA256 is the same for the image that Onto names.
	OntoSHA256 string
	Repair     bool
	Maps       []string
	build.Request
	Output string
}

// DigestError reports a base that is not the one that the recipe pins.
type DigestError struct{ Base, Key, Want, Have string }

func (e *DigestError) Error() string {
	return fmt.Sprintf("the base %s has the SHA-256 %s, but the recipe says %s; "+
		"get the right base, or change the %s line if you mean to use this one", e.Base, e.Have, e.Want, e.Key)
}

// UnpinnedError reports a recipe without the line Key. Have is the digest of that base today.
type UnpinnedError struct{ Key, Have string }

func (e *UnpinnedError) Error() string {
	return "the recipe does not say which SHA-256 its base must have, so another base would go unnoticed. " +
		"If the base is the right one, add this line: " + e.Key + " = " + e.Have
}

// Read reads the recipe at a path from the top of a tree. Like Build, it leaves it to the caller to name the recipe
// in an error.
func Read(tree fs.FS, name string) (*Recipe, error) {
	text, err := safefile.ReadFS(tree, name, inicfg.MaxSize)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	return Parse(name, text)
}

// Build makes the image in memory. Of the loader it uses only the way to get stock images.
//
// A build is always strict. With a *build.ShortfallError or an *UnpinnedError it returns the result too, which
// may be shown but not written.
func (r *Recipe) Build(tree fs.FS, loader source.Loader) (*build.Result, error) {
	confined := source.Loader{Files: r.folder(tree), Stock: loader.Stock, Vendor: loader.Vendor}
	maps, err := confined.LoadMaps(r.Maps)
	if err != nil {
		return nil, err
	}
	confined.Maps = maps
	base, err := r.loadBase(confined)
	if err != nil {
		return nil, err
	}
	spec, _, err := r.Resolve(confined)
	if unknown, ok := errors.AsType[*build.UnknownPatchError](err); ok && strings.Contains(unknown.Name, " ") {
		return nil, fmt.Errorf("%w. If these are several patches, put commas between them", err)
	}
	if err != nil {
		return nil, err
	}
	if have := ontoSHA256(spec); r.OntoSHA256 != "" && have != r.OntoSHA256 {
		return nil, &DigestError{Base: r.Onto, Key: "onto_sha256", Want: r.OntoSHA256, Have: have}
	}
	result, err := build.Apply(base, spec)
	if err != nil {
		return nil, err
	}
	if shortfall := result.Shortfall(); shortfall != nil {
		return result, shortfall
	}
	if r.SHA256 == "" {
		return result, &UnpinnedError{Key: "sha256", Have: base.SHA256()}
	}
	if r.OntoSHA256 == "" && r.Onto != "" {
		return result, &UnpinnedError{Key: "onto_sha256", Have: ontoSHA256(spec)}
	}
	return result, nil
}

func ontoSHA256(spec build.Spec) string {
	if spec.Onto == nil {
		return ""
	}
	return build.Base{Firmware: spec.Onto}.SHA256()
}

func (r *Recipe) loadBase(loader source.Loader) (build.Base, error) {
	load := build.LoadBase
	if r.Repair {
		load = build.LoadRepaired
	}
	base, err := load(loader, r.Base, source.Pick{PSID: r.BasePSID, Flag: "the key base_psid"})
	if err != nil {
		return build.Base{}, err
	}
	if err := base.NeedImage(); err != nil {
		return build.Base{}, err
	}
	if have := base.SHA256(); r.SHA256 != "" && have != r.SHA256 {
		return build.Base{}, &DigestError{Base: r.Base, Key: "sha256", Want: r.SHA256, Have: have}
	}
	return base, nil
}

// OutputPath returns the output's path from the top of the tree.
func (r *Recipe) OutputPath() string { return r.pathOf(r.Output) }

func (r *Recipe) pathOf(name string) string { return path.Join(path.Dir(r.Path), name) }

func (r *Recipe) folder(tree fs.FS) folder { return folder{tree: tree, path: path.Dir(r.Path)} }

// Inputs lists, from the top of the tree, the recipe and every path that its build would look at: included
// patches, the files in folders of references, and paths where nothing is. It builds and downloads nothing.
func (r *Recipe) Inputs(tree fs.FS) []string {
	inputs := []string{r.Path}
	for _, name := range r.sources() {
		if _, isStock := source.StockBoard(name); !isStock {
			inputs = append(inputs, r.pathOf(name))
		}
	}
	walked := map[string]bool{}
	for _, name := range r.References {
		if walked[r.pathOf(name)] {
			continue
		}
		walked[r.pathOf(name)] = true
		// What cannot be read is for the build to report.
		_ = fs.WalkDir(tree, r.pathOf(name), func(found string, _ fs.DirEntry, err error) error {
			if err == nil {
				inputs = append(inputs, found)
			}
			return nil
		})
	}
	recording := r.folder(tree)
	recording.opened = func(name string) { inputs = append(inputs, name) }
	// The patches are read as a build reads them: under one limit for all, and only up to the first fault.
	_, _, _ = build.Request{Patches: r.Patches}.Resolve(source.Loader{Files: recording})
	slices.Sort(inputs[1:])
	return slices.Compact(inputs)
}

// sources lists the names of all inputs except the patches.
func (r *Recipe) sources() []string {
	names := slices.Concat([]string{r.Base, r.INI, r.WiringFrom, r.Onto, r.IdentityFrom, r.ROMFrom}, r.Maps, r.References)
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// LoadPatch reads the patch file at a path from the top of a tree, with all that it includes.
func LoadPatch(tree fs.FS, name string) (profiles.Patch, error) {
	if _, isCurated := profiles.LookupPatch(name); isCurated {
		name = "./" + name
	}
	return build.LoadPatch(source.Loader{Files: folder{tree: tree, path: "."}}, name)
}
