package gitrepo

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// Tree is all the files at one end of a range.
type Tree struct {
	repo *Repo
	// revision is empty for the work tree and the index.
	revision string
	blobs    map[string]Blob
	// paths is sorted.
	paths []string
}

// The reasons, beside fs.ErrNotExist, why a path leads to no file.
var (
	ErrOutside     = errors.New("it leads out of the repository")
	ErrInSubmodule = errors.New("it leads into a submodule")
	ErrLinkLoop    = errors.New("it leads through too many symbolic links")
)

// notInGitError is an fs.ErrNotExist in words that suit a file which may well be on the disk.
type notInGitError struct{}

func (notInGitError) Error() string { return "git has no such file" }
func (notInGitError) Unwrap() error { return fs.ErrNotExist }

func (r *Repo) tree(revision string) (*Tree, error) {
	output, err := r.git("ls-tree", "-r", "-z", "--full-tree", revision)
	if err != nil {
		return nil, err
	}
	blobs := map[string]Blob{}
	for _, entry := range splitAtNULs(output) {
		description, name, _ := strings.Cut(entry, "\t")
		blob := Blob{Path: name}
		var objectType string
		if _, err := fmt.Sscan(description, &blob.Mode, &objectType, &blob.ID); err != nil {
			return nil, fmt.Errorf("git ls-tree printed %.80q, which fwkit cannot read: %w", entry, err)
		}
		blobs[name] = blob
	}
	return r.treeOf(revision, blobs), nil
}

func (r *Repo) treeOf(revision string, blobs map[string]Blob) *Tree {
	return &Tree{repo: r, revision: revision, blobs: blobs, paths: slices.Sorted(maps.Keys(blobs))}
}

// with returns the tree after some changes.
func (t *Tree) with(changes []Change, revision string) *Tree {
	blobs := maps.Clone(t.blobs)
	for _, change := range changes {
		delete(blobs, change.Old.Path)
	}
	for _, change := range changes {
		if change.New.Exists() {
			blobs[change.New.Path] = change.New
		}
	}
	return t.repo.treeOf(revision, blobs)
}

// Blob returns the file at exactly this path, or a zero Blob.
func (t *Tree) Blob(name string) Blob { return t.blobs[name] }

// WithPrefix returns the files whose paths start with prefix, in order.
func (t *Tree) WithPrefix(prefix string) []Blob {
	var blobs []Blob
	first, _ := slices.BinarySearch(t.paths, prefix)
	for _, name := range t.paths[first:] {
		if !strings.HasPrefix(name, prefix) {
			break
		}
		blobs = append(blobs, t.blobs[name])
	}
	return blobs
}

// Below returns the files in a folder and in all its subfolders. The root is ".".
func (t *Tree) Below(folder string) []Blob {
	if folder == "." {
		return t.WithPrefix("")
	}
	return t.WithPrefix(folder + "/")
}

func (t *Tree) isFolder(name string) bool {
	i, _ := slices.BinarySearch(t.paths, name+"/")
	return i < len(t.paths) && strings.HasPrefix(t.paths[i], name+"/")
}

// Route is the way from a path to a file or folder.
type Route struct {
	// Links lists the symbolic links on the way.
	Links []string
	// End is the file or folder, or the place where the way broke off.
	End string
}

// Follow resolves the symbolic links in a path as the system would after a checkout, but only inside the tree.
func (t *Tree) Follow(name string) (Route, error) {
	const mostLinks = 40
	route := Route{End: "."}
	steps := strings.Split(name, "/")
	for len(steps) > 0 {
		route.End = path.Join(route.End, steps[0])
		steps = steps[1:]
		blob := t.blobs[route.End]
		switch {
		case route.End == "..":
			return route, ErrOutside
		case blob.Mode == Submodule:
			return route, ErrInSubmodule
		case blob.Mode == Link && len(route.Links) == mostLinks:
			return route, ErrLinkLoop
		case blob.Mode == Link:
			route.Links = append(route.Links, blob.Path)
			target, err := t.Target(blob)
			if err != nil {
				return route, err
			}
			if path.IsAbs(target) {
				return route, ErrOutside
			}
			route.End = path.Dir(blob.Path)
			steps = slices.Concat(strings.Split(target, "/"), steps)
		case blob.Exists() && len(steps) == 0, route.End == ".", t.isFolder(route.End):
		default:
			return route, notInGitError{}
		}
	}
	return route, nil
}
