// Package gitrepo asks the real git what a range of commits changes.
//
// Open gives a Repo, and Repo.Compare gives the files that differ and the Tree at each end of the range.
// A Tree reads its files from git's objects, so nothing has to be checked out.
package gitrepo

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// safeDirectory is the setting that git advises when a repository belongs to another user, as in a container.
const safeDirectory = "safe.directory"

// Repo is a git repository with a work tree.
type Repo struct {
	// dir is where the user is, and top is the root of the work tree.
	dir, top string
	// lfsDir is where Git LFS keeps its files.
	lfsDir string
	// sizes and contents are started by the first read.
	sizes, contents *catFile
}

// Open finds the repository that dir is in. Close it after use.
func Open(dir string) (*Repo, error) {
	if _, err := exec.LookPath("git"); err != nil {
		return nil, errors.New("git was not found on PATH; install it, or compare two files with `fwkit diff`")
	}
	r := &Repo{dir: dir}
	top, err := r.git("rev-parse", "--show-toplevel")
	if err != nil && strings.Contains(err.Error(), safeDirectory) {
		return nil, err
	}
	if err != nil {
		return nil, fmt.Errorf("%w; run this command inside a git work tree", err)
	}
	gitDir, err := r.git("rev-parse", "--git-common-dir")
	if err != nil {
		return nil, err
	}
	if !filepath.IsAbs(gitDir) {
		gitDir = filepath.Join(dir, gitDir)
	}
	r.top = top
	storage, _ := r.git("config", "--type=path", "lfs.storage") // git fails if it is not set.
	r.lfsDir = cmp.Or(storage, "lfs")
	if !filepath.IsAbs(r.lfsDir) {
		r.lfsDir = filepath.Join(gitDir, r.lfsDir)
	}
	return r, nil
}

// PathsFromTop returns a function that writes a file's name from the top of the repository around the
// working folder. Outside a repository, a name stays as it is.
func PathsFromTop() func(name string) string {
	r := &Repo{dir: "."}
	top, topErr := r.git("rev-parse", "--show-toplevel")
	prefix, _ := r.git("rev-parse", "--show-prefix")
	return func(name string) string {
		if topErr != nil || !filepath.IsAbs(name) {
			return filepath.Join(prefix, name)
		}
		if inside, err := filepath.Rel(top, name); err == nil && filepath.IsLocal(inside) {
			return inside
		}
		return name
	}
}

// Close ends the git processes that reading started.
func (r *Repo) Close() {
	r.sizes.close()
	r.contents.close()
}

// command prepares a run of git. Left to itself, git would fill hundreds of megabytes with caches.
func (r *Repo) command(args ...string) *exec.Cmd {
	options := []string{
		"-C", r.dir,
		"-c", "diff.relative=false",
		"-c", "core.deltaBaseCacheLimit=16m",
		"-c", "core.packedGitWindowSize=8m",
		"-c", "core.packedGitLimit=32m",
	}
	return exec.Command("git", slices.Concat(options, args)...)
}

// git runs git and returns what it prints.
func (r *Repo) git(args ...string) (string, error) {
	return outputOf(args[0], r.command(args...))
}

func outputOf(name string, command *exec.Cmd) (string, error) {
	output, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		message, advice, _ := strings.Cut(strings.TrimPrefix(string(exit.Stderr), "fatal: "), "\n")
		if strings.Contains(advice, safeDirectory) {
			message += ". " + strings.Join(strings.Fields(advice), " ")
		}
		return "", fmt.Errorf("git %s: %s", name, message)
	}
	return strings.TrimSuffix(string(output), "\n"), err
}

// splitAtNULs splits what git prints under its option -z.
func splitAtNULs(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}
