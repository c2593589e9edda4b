package gitrepo_test

import (
	"errors"
	"io/fs"
	"os/exec"
	"strings"
	"testing"
	"testing/fstest"

	"fwkit/internal/review/gitrepo"
	"fwkit/internal/testkit/judge"
)

// openAfter runs a shell script in a new repository, in which `commit` commits everything.
func openAfter(t *testing.T, script string) *gitrepo.Repo {
	judge.Program(t, "git")
	judge.Program(t, "sh")
	const setUp = `git init -q -b main; git config user.name test; git config user.email test
		commit() { git add -A; git commit -q --no-gpg-sign --allow-empty -m change; }; commit
	`
	shell := exec.Command("sh", "-ec", setUp+script)
	shell.Dir = t.TempDir()
	if output, err := shell.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	repo := judge.Must(gitrepo.Open(shell.Dir))
	t.Cleanup(repo.Close)
	return repo
}

func TestATreeIsAFileSystem(t *testing.T) {
	repo := openAfter(t, `mkdir -p a/b; echo old > a/b/c; echo 2 > a/b.txt; echo 3 > a.txt; echo 4 > gone; commit
		echo new > a/b/c; : > 'un tracked'; rm gone`)
	comparison := judge.Must(repo.Compare(gitrepo.Range{Base: "HEAD"}))
	oldFiles := comparison.Old.FS(100)
	newFiles := comparison.New.FS(100)
	if err := fstest.TestFS(newFiles, "a/b/c", "a/b.txt", "a.txt", "un tracked"); err != nil {
		t.Error(err)
	}
	before := string(judge.Must(fs.ReadFile(oldFiles, "a/b/c")))
	after := string(judge.Must(fs.ReadFile(newFiles, "a/b/c")))
	if before != "old\n" || after != "new\n" {
		t.Errorf("the two versions are %q and %q", before, after)
	}
	if _, err := fs.Stat(newFiles, "gone"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a deleted file gives %v", err)
	}
	if _, err := fs.ReadFile(comparison.Old.FS(1), "a.txt"); !errors.Is(err, gitrepo.ErrTooLarge) {
		t.Errorf("a file past the limit gives %v", err)
	}
}

func TestLinksAreFollowedOnlyInsideTheTree(t *testing.T) {
	repo := openAfter(t, `mkdir -p a/b; echo 1 > a/file; echo 2 > a/b/c; ln -s a/b deep; ln -s deep/../file back
		ln -s ../../.. a/b/up; ln -s /nowhere absolute; ln -s .git/config private; ln -s loop loop; commit`)
	tree := judge.Must(repo.Compare(gitrepo.Range{Base: "HEAD"})).New
	if route, err := tree.Follow("back"); err != nil || route.End != "a/file" || len(route.Links) != 2 {
		t.Errorf("back leads to %+v, %v", route, err)
	}
	for name, want := range map[string]error{
		"deep/up/file": gitrepo.ErrOutside,
		"absolute":     gitrepo.ErrOutside,
		"loop":         gitrepo.ErrLinkLoop,
		"private":      fs.ErrNotExist,
		"a/file/below": fs.ErrNotExist,
	} {
		if _, err := tree.Follow(name); !errors.Is(err, want) {
			t.Errorf("%s gives %v, want %v", name, err, want)
		}
	}
}

func TestAConflictInTheIndexIsAnError(t *testing.T) {
	repo := openAfter(t, `git switch -qc topic; echo 1 > card.ini; commit
		git switch -q main; echo 2 > card.ini; commit; ! git merge topic`)
	_, err := repo.Compare(gitrepo.Range{Base: "HEAD", Staged: true})
	if err == nil || !strings.Contains(err.Error(), "card.ini has a merge conflict") {
		t.Errorf("got %v", err)
	}
}

func TestARenamedFileThatIsAlsoEditedIsOneChange(t *testing.T) {
	repo := openAfter(t, `seq 100 > old; commit; rm old; seq 101 > new; commit`)
	changes := judge.Must(repo.Compare(gitrepo.ParseRange([]string{"HEAD~", "HEAD"}))).Changes
	if len(changes) != 1 || changes[0].Old.Path != "old" || changes[0].New.Path != "new" {
		t.Errorf("got %+v", changes)
	}
}
