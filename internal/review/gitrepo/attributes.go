package gitrepo

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// attributes holds what .gitattributes says about one file. A value is "set", "unset" or a word of its own.
type attributes map[string]string

// Conversions returns those of the files whose bytes git changes when it checks them out, even if they are
// binary. The value is the attribute that causes it.
func (t *Tree) Conversions(paths []string) (map[string]string, error) {
	conversions := map[string]string{}
	if len(paths) == 0 {
		return conversions, nil
	}
	all, err := t.attributesOf(paths)
	for name, given := range all {
		if cause := given.conversion(); cause != "" {
			conversions[name] = cause
		}
	}
	return conversions, err
}

// ChangesOnlyLineEnds reports a conversion that leaves the meaning of a text as it is.
func ChangesOnlyLineEnds(conversion string) bool {
	return conversion == "text" || conversion == "crlf" || conversion == "eol=crlf"
}

// conversion names line ends last, so that they cannot hide a graver change.
func (a attributes) conversion() string {
	hasValue := func(name string) bool { return a[name] != "" && a[name] != "unset" }
	switch {
	case a["ident"] == "set":
		return "ident"
	case hasValue("working-tree-encoding"):
		return "working-tree-encoding=" + a["working-tree-encoding"]
	case hasValue("filter") && a["filter"] != "lfs":
		return "filter=" + a["filter"]
	case a["text"] == "set":
		return "text"
	case a["text"] == "" && a["crlf"] == "set":
		return "crlf"
	case a["text"] == "" && a["eol"] == "crlf":
		return "eol=crlf"
	}
	return ""
}

func (t *Tree) attributesOf(paths []string) (map[string]attributes, error) {
	check := t.repo.command("-C", t.repo.top, "check-attr", "-z", "--all", "--stdin")
	check.Stdin = strings.NewReader(strings.Join(paths, "\x00") + "\x00")
	if t.revision != "" {
		// git before 2.40 can take attributes from an index, but not from a commit.
		folder, err := os.MkdirTemp("", "fwkit-index-")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(folder)
		if err := t.readIntoIndex(filepath.Join(folder, "index"), check); err != nil {
			return nil, err
		}
	}
	output, err := outputOf("check-attr", check)
	all := map[string]attributes{}
	for fields := strings.Split(output, "\x00"); len(fields) >= 3; fields = fields[3:] {
		file, name, value := fields[0], fields[1], fields[2]
		if all[file] == nil {
			all[file] = attributes{}
		}
		all[file][name] = value
	}
	return all, err
}

// readIntoIndex writes the tree to a new index file, and makes check use it.
func (t *Tree) readIntoIndex(index string, check *exec.Cmd) error {
	environment := append(os.Environ(), "GIT_INDEX_FILE="+index)
	check.Env = environment
	check.Args = append(check.Args, "--cached")
	read := t.repo.command("-c", "core.splitIndex=false", "read-tree", t.revision)
	read.Env = environment
	_, err := outputOf("read-tree", read)
	return err
}
