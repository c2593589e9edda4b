package review

import (
	"fmt"
	"strings"

	"fwkit/internal/review/gitrepo"
)

// entry is a file as someone who checks the repository out would find it. It is zero where there is none.
type entry struct {
	tree *gitrepo.Tree
	path string
	// blob holds the content. It has another path if the entry is reached through a symbolic link.
	blob gitrepo.Blob
	// brokenLink says why a symbolic link leads to no content.
	brokenLink error
}

func (e entry) exists() bool { return e.path != "" }
func (e entry) isLink() bool { return e.blob.Path != e.path }

// entryChange is a change after symbolic links have been followed.
type entryChange struct{ before, after entry }

// followLinks turns the change of a link into the change of what it leads to.
// A link to a folder stands for each of the files in that folder.
func followLinks(c *gitrepo.Comparison, change gitrepo.Change) []entryChange {
	olds := entriesOf(c.Old, change.Old)
	oldByName := map[string]entry{}
	for _, before := range olds {
		oldByName[strings.TrimPrefix(before.path, change.Old.Path)] = before
	}
	var changes []entryChange
	for _, after := range entriesOf(c.New, change.New) {
		nameInFolder := strings.TrimPrefix(after.path, change.New.Path)
		changes = append(changes, entryChange{oldByName[nameInFolder], after})
		delete(oldByName, nameInFolder)
	}
	for _, before := range olds {
		if _, isLeft := oldByName[strings.TrimPrefix(before.path, change.Old.Path)]; isLeft {
			changes = append(changes, entryChange{before: before})
		}
	}
	return changes
}

func entriesOf(tree *gitrepo.Tree, blob gitrepo.Blob) []entry {
	if !blob.Exists() {
		return nil
	}
	if blob.Mode != gitrepo.Link {
		return []entry{{tree: tree, path: blob.Path, blob: blob}}
	}
	route, err := tree.Follow(blob.Path)
	if err != nil || tree.Blob(route.End).Exists() {
		return []entry{entryAt(tree, blob.Path)}
	}
	var entries []entry
	for _, inside := range tree.Below(route.End) {
		found := entryAt(tree, inside.Path)
		found.path = blob.Path + "/" + strings.TrimPrefix(inside.Path, route.End+"/")
		entries = append(entries, found)
	}
	return entries
}

// entryAt returns the one file that a path in git leads to.
func entryAt(tree *gitrepo.Tree, name string) entry {
	found := entry{tree: tree, path: name, blob: tree.Blob(name)}
	if found.blob.Mode != gitrepo.Link {
		return found
	}
	route, err := tree.Follow(name)
	if content := tree.Blob(route.End); err == nil && content.Exists() {
		found.blob = content
		return found
	}
	target, _ := tree.Target(found.blob)
	if err == nil {
		found.brokenLink = fmt.Errorf("it is a symbolic link to the folder %s, inside another linked folder", target)
	} else {
		found.brokenLink = fmt.Errorf("it is a symbolic link to %s, and %w", target, err)
	}
	return found
}

// typeNote says how the type of a file changes, or where a link now leads. It is empty if there is nothing to say.
func typeNote(before, after entry) string {
	switch {
	case !after.exists() || after.brokenLink != nil:
		return ""
	case before.isLink() && after.isLink() && before.blob.Path != after.blob.Path:
		return fmt.Sprintf("Through a symbolic link, this is now %s. Before, it was %s.", after.blob.Path, before.blob.Path)
	case after.isLink():
		return fmt.Sprintf("Through a symbolic link, this is %s.", after.blob.Path)
	case before.isLink():
		return fmt.Sprintf("Before, this was a symbolic link to %s.", before.blob.Path)
	case before.blob.Mode == gitrepo.Regular && after.blob.Mode == gitrepo.Executable:
		return "The file is now executable."
	case before.blob.Mode == gitrepo.Executable && after.blob.Mode == gitrepo.Regular:
		return "The file is no longer executable."
	}
	return ""
}
