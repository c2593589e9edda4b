package recipe

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// The reasons why a recipe may not use a path.
var (
	ErrOutside = errors.New("this path leads out of the recipe's git repository (or out of its folder, " +
		"if it is not in a repository); keep the file inside, and give its path from the recipe")
	ErrGitFolder = errors.New("this path leads into .git, which a recipe may not use; choose another path")
)

// folder is a tree as seen from one folder in it. Unlike a true fs.FS, it takes names such as ../base.bin.
type folder struct {
	tree fs.FS
	path string
	// opened, if set, is told each path that is opened.
	opened func(path string)
}

func (f folder) Open(name string) (fs.File, error) {
	target, err := f.locate(name)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	if f.opened != nil {
		f.opened(target)
	}
	return f.tree.Open(target)
}

func (f folder) Stat(name string) (fs.FileInfo, error) {
	target, err := f.locate(name)
	if err != nil {
		return nil, &fs.PathError{Op: "stat", Path: name, Err: err}
	}
	return fs.Stat(f.tree, target)
}

// locate returns a name's path from the top of the tree. It does not look at links: the tree does that.
func (f folder) locate(name string) (string, error) {
	slashed := filepath.ToSlash(name)
	target := path.Join(f.path, slashed)
	if path.IsAbs(slashed) || filepath.VolumeName(name) != "" || !fs.ValidPath(target) {
		return "", ErrOutside
	}
	if inGitFolder(target) {
		return "", ErrGitFolder
	}
	return target, nil
}

// inGitFolder knows the other spellings that macOS and Windows take for .git.
func inGitFolder(slashed string) bool {
	return slices.ContainsFunc(strings.Split(slashed, "/"), func(name string) bool {
		withoutStream, _, _ := strings.Cut(name, ":")
		plain := strings.Map(visibleLower, strings.TrimRight(withoutStream, ". "))
		return plain == ".git" || plain == "git~1"
	})
}

// visibleLower drops the invisible characters, which macOS may ignore in a name.
func visibleLower(r rune) rune {
	if unicode.Is(unicode.Cf, r) {
		return -1
	}
	return unicode.ToLower(r)
}
