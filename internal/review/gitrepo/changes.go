package gitrepo

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Mode is git's name for the type of a file.
type Mode string

// The modes.
const (
	Regular    Mode = "100644"
	Executable Mode = "100755"
	Link       Mode = "120000"
	Submodule  Mode = "160000"
	absent     Mode = "000000"
)

// Blob is a file at one end of the range. It is zero where there is no file.
type Blob struct {
	// Path starts at the root of the repository, and has slashes.
	Path string
	Mode Mode
	// ID names the content, or a submodule's commit. It is empty for a file that is read from the work tree.
	ID string
}

// Exists is false for the old side of an added file, and for the new side of a deleted one.
func (b Blob) Exists() bool { return b.Path != "" }

// Change is one file that differs.
type Change struct{ Old, New Blob }

// Comparison is what a range changes.
type Comparison struct {
	MergeBase string
	Old, New  *Tree
	// Changes is not narrowed by the range's paths, because a file outside them can decide one inside.
	// In the work tree, a file that git neither tracks nor ignores counts as added.
	Changes []Change
	// selected is nil if the range has no paths.
	selected map[string]bool
}

// Selects reports whether the range's paths include a file.
func (c *Comparison) Selects(path string) bool { return c.selected == nil || c.selected[path] }

// Compare finds what differs between the merge base and the new end of a range.
func (r *Repo) Compare(span Range) (*Comparison, error) {
	span, err := r.placeSecondWord(span)
	if err != nil {
		return nil, err
	}
	e, err := r.resolve(span)
	if err != nil {
		return nil, err
	}
	c := &Comparison{MergeBase: e.base}
	if len(span.Paths) > 0 {
		c.selected, err = r.selectPaths(e, span.Paths)
		if err != nil {
			return nil, err
		}
	}
	c.Changes, err = r.changes(e)
	if err != nil {
		return nil, err
	}
	c.Old, err = r.tree(e.base)
	if err != nil {
		return nil, err
	}
	c.New = c.Old.with(c.Changes, e.head)
	c.selectLinkTargets()
	return c, nil
}

// selectLinkTargets makes a path that names a symbolic link also name what the link leads to.
func (c *Comparison) selectLinkTargets() {
	for _, name := range slices.Collect(maps.Keys(c.selected)) {
		if c.New.Blob(name).Mode != Link {
			continue
		}
		route, _ := c.New.Follow(name) // A link that leads nowhere may have lost its target in this range.
		for _, step := range append(route.Links, route.End) {
			c.selected[step] = true
		}
		for _, blob := range c.New.Below(route.End) {
			c.selected[blob.Path] = true
		}
	}
}

func (r *Repo) changes(e ends) ([]Change, error) {
	changes, err := r.trackedChanges(e, "--find-renames=100%")
	if err == nil && isWorthSearchingForRenames(changes) {
		changes, err = r.trackedChanges(e, "--find-renames")
	}
	if err != nil {
		return nil, err
	}
	untracked, err := r.untracked(e, ":/")
	for _, blob := range untracked {
		changes = append(changes, Change{New: blob})
	}
	return changes, err
}

// isWorthSearchingForRenames limits git's search for files that were renamed and also edited.
// It compares every added file with every deleted one, and keeps a summary of each in memory.
func isWorthSearchingForRenames(changes []Change) bool {
	const mostFiles = 100
	var added, deleted int
	for _, change := range changes {
		if !change.Old.Exists() {
			added++
		}
		if !change.New.Exists() {
			deleted++
		}
	}
	return added > 0 && deleted > 0 && added+deleted <= mostFiles
}

// diff runs `git diff` so that no setting, in the repository or the user's own, hides a file.
func (r *Repo) diff(args ...string) ([]string, error) {
	plain := []string{
		"diff", "-z", "--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules=none",
	}
	output, err := r.git(slices.Concat(plain, args)...)
	return splitAtNULs(output), err
}

func (r *Repo) trackedChanges(e ends, renames string) ([]Change, error) {
	options := []string{"--raw", "--no-abbrev", renames}
	fields, err := r.diff(slices.Concat(options, e.diffOperands(e.base), []string{"--"})...)
	if err != nil {
		return nil, err
	}
	// Each change is ":OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS" and a path. A rename has a second path.
	var changes []Change
	for len(fields) >= 2 {
		var oldMode, newMode Mode
		var oldID, newID, status string
		if _, err := fmt.Sscanf(fields[0], ":%s %s %s %s %s", &oldMode, &newMode, &oldID, &newID, &status); err != nil {
			return nil, fmt.Errorf("git diff printed %.80q, which fwkit cannot read: %w", fields[0], err)
		}
		paths := fields[1:2]
		if strings.HasPrefix(status, "R") {
			paths = fields[1:3]
		}
		if status == "U" {
			return nil, fmt.Errorf("%s has a merge conflict; resolve it, and run `git add` on it", paths[0])
		}
		changes = append(changes, Change{
			Old: blobOf(paths[0], oldMode, oldID),
			New: blobOf(paths[len(paths)-1], newMode, newID),
		})
		fields = fields[1+len(paths):]
	}
	return changes, nil
}

func blobOf(path string, mode Mode, id string) Blob {
	if mode == absent {
		return Blob{}
	}
	if strings.Trim(id, "0") == "" {
		id = ""
	}
	return Blob{Path: path, Mode: mode, ID: id}
}

// untracked lists the files that git neither tracks nor ignores, if the range ends in the work tree.
func (r *Repo) untracked(e ends, pathspecs ...string) ([]Blob, error) {
	if !e.isWorkTree() {
		return nil, nil
	}
	args := []string{"ls-files", "-z", "--others", "--exclude-standard", "--full-name", "--"}
	output, err := r.git(slices.Concat(args, pathspecs)...)
	var blobs []Blob
	for _, name := range splitAtNULs(output) {
		path, isRepository := strings.CutSuffix(name, "/")
		blob := Blob{Path: path, Mode: Regular}
		if isRepository {
			blob.Mode = Submodule
		} else if _, err := os.Readlink(filepath.Join(r.top, path)); err == nil {
			blob.Mode = Link
		}
		blobs = append(blobs, blob)
	}
	return blobs, err
}
