// Package gitrepo asks the real git what a range of commits changes. Open gives a
// Repo, Repo.Changes lists the files, and Repo.Read returns one side of one.
package gitrepo

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// Repo is the repository around the working directory.
type Repo struct {
	dir, top, gitDir string
	sizes, content   *catFile
}

// Open finds the repository that dir is in.
func Open(dir string) (*Repo, error) {
	if _, err := exec.LookPath("git"); err != nil {
		return nil, errors.New("git is not on PATH; install it, or compare two files with `fwkit diff`")
	}
	r := &Repo{dir: dir}
	top, err := r.git("rev-parse", "--show-toplevel")
	if err != nil {
		return nil, fmt.Errorf("%w; run this inside a git work tree", err)
	}
	r.top = top
	r.gitDir, err = r.git("rev-parse", "--git-common-dir")
	return r, err
}

func (r *Repo) command(args ...string) *exec.Cmd {
	return exec.Command("git", append([]string{"-C", r.dir}, args...)...)
}

func (r *Repo) git(args ...string) (string, error) {
	out, err := r.command(args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		cause, _, _ := bytes.Cut(exit.Stderr, []byte("\n"))
		return "", fmt.Errorf("git %s: %s", args[0], bytes.TrimPrefix(cause, []byte("fatal: ")))
	}
	return strings.TrimSuffix(string(out), "\n"), err
}

// Range is what to compare with the merge base of Base and Head.
type Range struct {
	Base string
	// Head is empty for the work tree or, with Staged, the index.
	Head   string
	Staged bool
	// Paths are pathspecs that narrow it.
	Paths []string
}

// ParseRange reads BASE, BASE..HEAD or BASE...HEAD.
func ParseRange(text string) Range {
	base, head, dotted := strings.Cut(text, "..")
	if dotted {
		base, head = cmp.Or(base, "HEAD"), cmp.Or(strings.TrimPrefix(head, "."), "HEAD")
	}
	return Range{Base: base, Head: head}
}

// Blob is one side of a change. It is zero where the file is absent.
type Blob struct {
	Path string
	// id is empty for a file that is read from the work tree.
	id, mode string
}

// Change is one file that differs.
type Change struct{ Old, New Blob }

// Changes returns the merge base and the files that differ from it. In the work
// tree, files that git neither tracks nor ignores count as added.
func (r *Repo) Changes(span Range) (base string, changes []Change, err error) {
	revisions, err := r.resolve(span)
	if err != nil {
		return "", nil, err
	}
	args := []string{"diff", "--raw", "-z", "--find-renames", "--no-abbrev", "--no-ext-diff", "--no-textconv", "--no-color", "--no-relative"}
	if span.Staged {
		args = append(args, "--cached")
	}
	raw, err := r.git(slices.Concat(args, revisions, []string{"--"}, span.Paths)...)
	if changes = parseRaw(raw); err != nil || span.Head != "" || span.Staged {
		return revisions[0], changes, err
	}
	if len(span.Paths) == 0 {
		span.Paths = []string{":/"}
	}
	untracked, err := r.git(append([]string{"ls-files", "-z", "--others", "--exclude-standard", "--full-name", "--"}, span.Paths...)...)
	for path := range strings.FieldsFuncSeq(untracked, isNUL) {
		changes = append(changes, Change{New: Blob{Path: path}})
	}
	return revisions[0], changes, err
}

func isNUL(r rune) bool { return r == 0 }

// resolve returns the merge base, and the head if the range names one.
func (r *Repo) resolve(span Range) ([]string, error) {
	head, err := r.commit(cmp.Or(span.Head, "HEAD"))
	if err != nil && span.Base == "HEAD" && span.Head == "" {
		empty, err := r.git("hash-object", "-t", "tree", "--stdin") // before the first commit
		return []string{empty}, err
	}
	if err != nil {
		return nil, err
	}
	base, err := r.commit(span.Base)
	if err != nil {
		return nil, err
	}
	if base, err = r.git("merge-base", base, head); err != nil {
		return nil, fmt.Errorf("%s and %s have no commit in common%s", span.Base, cmp.Or(span.Head, "HEAD"), r.shallowHint())
	}
	if span.Head == "" {
		return []string{base}, nil
	}
	return []string{base, head}, nil
}

func (r *Repo) commit(name string) (string, error) {
	id, err := r.git("rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("%s is no commit in this repository%s", name, cmp.Or(r.shallowHint(), "; check the name, or fetch it"))
	}
	return id, nil
}

func (r *Repo) shallowHint() string {
	if shallow, _ := r.git("rev-parse", "--is-shallow-repository"); shallow != "true" {
		return ""
	}
	return ", which is a shallow clone; run `git fetch --unshallow` for both branches, or set fetch-depth: 0 in the workflow"
}

// parseRaw reads ":mode mode id id status", then one path, or two for a rename.
func parseRaw(raw string) (changes []Change) {
	for fields := strings.FieldsFunc(raw, isNUL); len(fields) >= 2; {
		head, paths := strings.Fields(strings.TrimPrefix(fields[0], ":")), fields[1:2]
		if strings.ContainsAny(head[4], "RC") {
			paths = fields[1:3]
		}
		changes = append(changes, Change{blobOf(paths[0], head[0], head[2]), blobOf(paths[len(paths)-1], head[1], head[3])})
		fields = fields[1+len(paths):]
	}
	return changes
}

func blobOf(path, mode, id string) Blob {
	switch {
	case mode == "000000":
		return Blob{}
	case strings.Trim(id, "0") == "":
		id = ""
	}
	return Blob{path, id, mode}
}
