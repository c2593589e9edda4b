package gitrepo

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Range says what to compare with the merge base of Base and Head.
type Range struct {
	Base string
	// Head is empty for the work tree or, if Staged is set, for the index.
	Head   string
	Staged bool
	// HeadOrPath is a word after Base that may be either, as in `git diff main topic`.
	HeadOrPath string
	// Paths are git pathspecs that narrow the comparison.
	Paths []string
}

// ParseRange reads operands as git does: BASE, BASE HEAD, BASE..HEAD or BASE...HEAD, and then paths.
// It needs at least one operand.
func ParseRange(operands []string) Range {
	span := Range{Base: operands[0], Paths: operands[1:]}
	base, head, hasDots := strings.Cut(operands[0], "..")
	switch {
	case hasDots:
		span.Base = cmp.Or(base, "HEAD")
		span.Head = cmp.Or(strings.TrimPrefix(head, "."), "HEAD")
	case len(operands) > 1:
		span.HeadOrPath = operands[1]
		span.Paths = operands[2:]
	}
	return span
}

// ends are the resolved ends of a range.
type ends struct {
	// base is the merge base. head is empty for the work tree and the index.
	base, head string
	staged     bool
}

func (e ends) isWorkTree() bool { return e.head == "" && !e.staged }

// diffOperands makes `git diff` compare another tree with the range's new end.
func (e ends) diffOperands(from string) []string {
	switch {
	case e.head != "":
		return []string{from, e.head}
	case e.staged:
		return []string{"--cached", from}
	}
	return []string{from}
}

// placeSecondWord moves HeadOrPath to Head or to Paths.
func (r *Repo) placeSecondWord(span Range) (Range, error) {
	word := span.HeadOrPath
	if word == "" {
		return span, nil
	}
	if _, err := r.commit(word); err != nil || span.Staged {
		span.Paths = slices.Concat([]string{word}, span.Paths)
		return span, nil //nolint:nilerr // What is not a commit is a path, and is checked as one.
	}
	files, _ := r.git("ls-files", "--cached", "--others", "--exclude-standard", "--", word)
	if files != "" {
		return span, fmt.Errorf("%[2]s is both a commit and a path; write %[1]s..%[2]s for the commit, "+
			"or ./%[2]s for the path", span.Base, word)
	}
	span.Head = word
	return span, nil
}

func (r *Repo) resolve(span Range) (ends, error) {
	headName := cmp.Or(span.Head, "HEAD")
	head, err := r.commit(headName)
	if err != nil && span.Base == "HEAD" && span.Head == "" {
		// There is no commit yet, so every file is new.
		empty, err := r.emptyTree()
		return ends{base: empty, staged: span.Staged}, err
	}
	if err != nil {
		return ends{}, err
	}
	base, err := r.commit(span.Base)
	if err != nil {
		return ends{}, err
	}
	mergeBase, err := r.git("merge-base", base, head)
	if err != nil {
		nextStep := r.adviceUnlessShallow("check both names")
		return ends{}, fmt.Errorf("%s and %s have no commit in common; %s", span.Base, headName, nextStep)
	}
	if span.Head == "" {
		return ends{base: mergeBase, staged: span.Staged}, nil
	}
	return ends{base: mergeBase, head: head}, nil
}

func (r *Repo) emptyTree() (string, error) { return r.git("hash-object", "-t", "tree", "--stdin") }

func (r *Repo) commit(name string) (string, error) {
	if strings.HasPrefix(name, "-") { // git would take it for an option.
		return "", fmt.Errorf("%s is not the name of a commit; check the name", name)
	}
	id, err := r.git("rev-parse", "--verify", "--quiet", name+"^{commit}")
	if err != nil || strings.HasPrefix(id, "^") {
		nextStep := r.adviceUnlessShallow("check the name, or fetch it")
		return "", fmt.Errorf("%s is not a commit in this repository; %s", name, nextStep)
	}
	return id, nil
}

// adviceUnlessShallow returns the advice, or a better one if the clone lacks its history.
func (r *Repo) adviceUnlessShallow(advice string) string {
	shallow, _ := r.git("rev-parse", "--is-shallow-repository")
	if shallow != "true" {
		return advice
	}
	return "this is a shallow clone, so run `git fetch --unshallow` for both branches, " +
		"or set fetch-depth: 0 in the workflow"
}

// selectPaths returns the files at both ends that the pathspecs match. Each must match one,
// because a mistyped path would otherwise pass as "nothing changes".
func (r *Repo) selectPaths(e ends, pathspecs []string) (map[string]bool, error) {
	for _, pathspec := range pathspecs {
		matches, err := r.matching(e, pathspec)
		if err != nil {
			return nil, err
		}
		if len(matches) == 0 {
			return nil, fmt.Errorf("%s is not a commit, and git has no such file at either end of the range; "+
				"check its spelling, and that git does not ignore it", pathspec)
		}
	}
	// They are matched once more together, because one pathspec can exclude what another includes.
	files, err := r.matching(e, pathspecs...)
	selected := map[string]bool{}
	for _, file := range files {
		selected[file] = true
	}
	return selected, err
}

func (r *Repo) matching(e ends, pathspecs ...string) ([]string, error) {
	empty, err := r.emptyTree()
	if err != nil {
		return nil, err
	}
	var files []string
	// Compared with the empty tree, every file differs.
	for _, operands := range [][]string{{empty, e.base}, e.diffOperands(empty)} {
		names, err := r.diff(slices.Concat([]string{"--name-only"}, operands, []string{"--"}, pathspecs)...)
		if err != nil {
			return nil, err
		}
		files = append(files, names...)
	}
	untracked, err := r.untracked(e, pathspecs...)
	for _, blob := range untracked {
		files = append(files, blob.Path)
	}
	return files, err
}
