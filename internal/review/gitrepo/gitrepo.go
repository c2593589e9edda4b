// Package gitrepo asks the real git what a range of commits changes.
//
// Open gives a Repo, and Repo.Compare gives the files that differ and the Tree at each end of the range.
// A Tree reads its files from git's objects, so nothing has to be checked out.
package gitrepo

import (
	"bytes"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Repo is a git repository with a work tree.
type Repo struct {
	// dir is where the user is, and top is the root of the work tree.
	dir, top string
	// gitDir is the .git folder that all work trees share.
	gitDir string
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
	r.gitDir = gitDir
	return r, nil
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
		firstLine, _, _ := bytes.Cut(exit.Stderr, []byte("\n"))
		return "", fmt.Errorf("git %s: %s", name, bytes.TrimPrefix(firstLine, []byte("fatal: ")))
	}
	return strings.TrimSuffix(string(output), "\n"), err
}

// splitAtNULs splits what git prints under its option -z.
func splitAtNULs(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}
