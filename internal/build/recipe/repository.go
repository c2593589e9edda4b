package recipe

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
)

// Repository is the git working tree around a recipe, or the recipe's folder if there is none.
// It is an fs.FS that follows links only as long as they stay inside it and out of .git.
type Repository struct {
	// top is absolute, and has no links in it.
	top  string
	root *os.Root
}

// OpenRepository opens the repository of a recipe file, which need not exist yet.
//
// It also returns the recipe's path from the top. No folder in that path is a link, so that ../site.ini is the
// same file by whichever way the recipe is reached.
func OpenRepository(recipeFile string) (repository *Repository, name string, err error) {
	written, err := absolute(filepath.Dir(recipeFile))
	if err != nil {
		return nil, "", err
	}
	top, below, err := findTop(written)
	if err != nil {
		return nil, "", causeOf(err)
	}
	root, err := os.OpenRoot(top)
	if err != nil {
		return nil, "", causeOf(err)
	}
	repository = &Repository{top: withoutLinks(top), root: root}
	folder, err := repository.realFolder(top, below)
	if err != nil {
		repository.Close()
		return nil, "", err
	}
	return repository, path.Join(folder, filepath.Base(recipeFile)), nil
}

// realFolder returns a folder's path from the top, without links. Both are given as the user has spelt them.
func (r *Repository) realFolder(top, folder string) (string, error) {
	written, err := filepath.Rel(top, folder)
	if err != nil {
		return "", err
	}
	if _, err := r.stat(written); err != nil {
		return "", err
	}
	resolved, err := filepath.Rel(r.top, withoutLinks(folder))
	return filepath.ToSlash(resolved), err
}

// absolute starts from the working folder as the system sees it. filepath.Abs starts from the shell's name for it,
// and so takes .. to another folder than the system does.
func absolute(name string) (string, error) {
	if !filepath.IsLocal(name) && !strings.HasPrefix(name, "..") {
		return filepath.Abs(name)
	}
	working, err := os.Getwd()
	return filepath.Join(withoutLinks(working), name), err
}

// withoutLinks resolves the links in a path, as far as the path exists.
func withoutLinks(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	if parent := filepath.Dir(name); parent != name {
		return filepath.Join(withoutLinks(parent), filepath.Base(name))
	}
	return name
}

// realPath names a file in one way, whichever links lead to it and whichever repository it is seen from.
func (r *Repository) realPath(name string) string {
	return filepath.ToSlash(withoutLinks(r.onDisk(name)))
}

// findTop returns the top of a folder's repository, and the folder as it is spelt below that top.
//
// The path counts first as it is written, so that a linked folder in a repository cannot lead out of it.
func findTop(written string) (top, below string, err error) {
	if top, found := gitTopOf(written); found {
		return top, written, nil
	}
	resolved, err := filepath.EvalSymlinks(written)
	if err != nil {
		return "", "", err
	}
	if top, found := gitTopOf(resolved); found {
		return top, resolved, nil
	}
	return resolved, resolved, nil
}

func gitTopOf(dir string) (string, bool) {
	for {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir, true
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", false
		}
		dir = parent
	}
}

// Close ends the use of the repository.
func (r *Repository) Close() { _ = r.root.Close() }

// Open opens a file or a folder, by its path from the top.
func (r *Repository) Open(name string) (fs.File, error) {
	info, err := r.Stat(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() && !info.IsDir() { // Opening a pipe would wait for ever.
		return nil, &fs.PathError{Op: "open", Path: name, Err: errors.New("it is a device or a pipe; give a file")}
	}
	return r.root.FS().Open(name)
}

// Stat describes a file or a folder, by its path from the top.
func (r *Repository) Stat(name string) (fs.FileInfo, error) {
	info, err := r.stat(name)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return info, nil
}

func (r *Repository) stat(name string) (fs.FileInfo, error) {
	info, err := r.root.Stat(filepath.FromSlash(name))
	if errors.As(err, new(syscall.Errno)) {
		return nil, causeOf(err)
	}
	if err != nil { // This error is not the system's but os.Root's own, which has no exported name.
		return nil, ErrOutside
	}
	resolved, err := filepath.EvalSymlinks(r.onDisk(name))
	if err != nil {
		return nil, causeOf(err)
	}
	fromTop, err := filepath.Rel(r.top, resolved)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrOutside, err)
	}
	if inGitFolder(filepath.ToSlash(fromTop)) {
		return nil, ErrGitFolder
	}
	return info, nil
}

func (r *Repository) onDisk(name string) string {
	return filepath.Join(r.top, filepath.FromSlash(name))
}

// causeOf drops the path from an error, because the user knows the file by another one.
func causeOf(err error) error {
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		return withPath.Err
	}
	return err
}
