//go:build unix

package recipe_test

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"fwkit/internal/build/recipe"
)

// enterRepository makes a repository with files beside it, and works in it. A content of "-> X" makes a link.
func enterRepository(t *testing.T, more map[string]string) {
	t.Chdir(t.TempDir())
	const patch = "[HCA]\nnum_pfs = 1\n"
	files := map[string]string{
		"outside/base.bin": baseImage(), "outside/site.ini": patch,
		"repo/.git/base.bin": baseImage(), "repo/.git/hooks/site.ini": patch,
		"repo/base.bin": baseImage(), "repo/README": "ours",
		"repo/fw/away": "-> ../../outside", "repo/fw/hooks": "-> ../.git/hooks", "repo/fw/nowhere": "-> ../.git/new",
		"repo/fw/away.bin": "-> ../../outside/base.bin", "repo/fw/near.bin": "-> ../base.bin", "repo/fw/up": "-> ..",
	}
	maps.Copy(files, more)
	for name, content := range files {
		err := os.MkdirAll(filepath.Dir(name), 0o777)
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			err = errors.Join(err, os.Symlink(target, name))
		} else {
			err = errors.Join(err, os.WriteFile(name, []byte(content), 0o666))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir("repo")
}

// snapshot returns all in and beside the repository.
func snapshot(t *testing.T) map[string]string {
	contents := map[string]string{}
	err := filepath.WalkDir("..", func(name string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(name) // A folder counts as empty.
		contents[name] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return contents
}

func TestARecipeStaysInItsRepository(t *testing.T) {
	const reads, writes = "output = card.bin\nbase = ", "base = ../base.bin\npatches = 56gbe\noutput = "
	for lines, want := range map[string]error{
		reads + "../../outside/base.bin":             recipe.ErrOutside,
		reads + "away.bin":                           recipe.ErrOutside,
		reads + "away/base.bin":                      recipe.ErrOutside,
		reads + "up/.git/base.bin":                   recipe.ErrGitFolder,
		reads + "near.bin\npatches = hooks/site.ini": recipe.ErrGitFolder,
		reads + "near.bin\npatches = climbs.ini":     recipe.ErrOutside,
		reads + "near.bin\nreferences = away":        recipe.ErrOutside,
		reads + "near.bin\nmaps = away/site.ini":     recipe.ErrOutside,
		reads + "near.bin\nini = away/site.ini":      recipe.ErrOutside,
		reads + "near.bin\nwiring_from = away.bin":   recipe.ErrOutside,
		reads + "near.bin\nrom_from = away.bin":      recipe.ErrOutside,
		reads + "near.bin\nidentity_from = away.bin": recipe.ErrOutside,
		"base = near.bin\noutput = ../base.bin":      recipe.ErrOutputIsInput,
		writes + "up/base.bin":                       recipe.ErrOutputIsInput,
		writes + "away/new/card.bin":                 recipe.ErrOutside,
		writes + "hooks/pre-commit":                  recipe.ErrGitFolder,
		writes + "hooks/new/card.bin":                recipe.ErrGitFolder,
		writes + "away.bin":                          recipe.ErrOutputIsLink,
		writes + "nowhere":                           recipe.ErrOutputIsLink,
		writes + "nowhere/card.bin":                  recipe.ErrOutputIsLink,
		writes + "../README":                         recipe.ErrOutputNotImage,
	} {
		t.Run(lines, func(t *testing.T) {
			enterRepository(t, map[string]string{
				"repo/fw/card.ini":   pinning(baseImage()) + lines,
				"repo/fw/climbs.ini": "[PATCH]\ninclude = ../../outside/site.ini",
			})
			before := snapshot(t)
			outcome := new(recipe.Run).Build("fw/card.ini")
			if outcome.Status != recipe.Failed || !errors.Is(outcome.Err, want) {
				t.Errorf("%s: got %v, want %v", outcome.Status, outcome.Err, want)
			}
			if !maps.Equal(before, snapshot(t)) {
				t.Error("a file has changed")
			}
		})
	}
}

func TestALinkedRecipeCannotLeadOut(t *testing.T) {
	enterRepository(t, map[string]string{
		"outside/card.ini": header + "base = base.bin\noutput = card.bin",
		"repo/card.ini":    "-> ../outside/card.ini",
	})
	for _, file := range []string{"card.ini", "fw/away/card.ini"} {
		if outcome := new(recipe.Run).Build(file); !errors.Is(outcome.Err, recipe.ErrOutside) {
			t.Errorf("%s: %s, %v", file, outcome.Status, outcome.Err)
		}
	}
}

func TestALinkAmongReferencesIsSetAside(t *testing.T) {
	enterRepository(t, map[string]string{
		"repo/card.ini":     pinning(baseImage()) + "base = base.bin\nreferences = vendor\noutput = card.bin",
		"repo/vendor/a.bin": "-> ../../outside/base.bin",
	})
	outcome := new(recipe.Run).Build("card.ini")
	if outcome.Err != nil {
		t.Fatal(outcome.Err)
	}
	if set := outcome.Result.Spec.References; len(set.Builds) > 0 || len(set.Rejected()) != 1 {
		t.Errorf("the references are %+v", set)
	}
}

func TestAPipeIsNotOpened(t *testing.T) {
	enterRepository(t, map[string]string{"repo/card.ini": header + "base = pipe\noutput = card.bin"})
	if err := syscall.Mkfifo("pipe", 0o666); err != nil {
		t.Fatal(err)
	}
	if outcome := new(recipe.Run).Build("card.ini"); outcome.Status != recipe.Failed {
		t.Error(outcome.Status)
	}
}

func TestBuildAndCheck(t *testing.T) {
	lines := pinning(baseImage()) + "base = near.bin\noutput = ../out/new/card.bin\npatches = "
	enterRepository(t, map[string]string{"repo/fw/a.ini": lines + "56gbe", "repo/fw/b.ini": lines + "vpi"})
	expect := func(run *recipe.Run, file string, want recipe.Status) recipe.Outcome {
		t.Helper()
		outcome := run.Build(file)
		if outcome.Status != want {
			t.Fatalf("%s is %s, want %s: %v", file, outcome.Status, want, outcome.Err)
		}
		return outcome
	}
	expect(&recipe.Run{Check: true}, "fw/a.ini", recipe.Missing)
	run := &recipe.Run{}
	expect(run, "fw/a.ini", recipe.Written)
	expect(run, "./fw/a.ini", recipe.UpToDate)
	expect(run, "fw/b.ini", recipe.Failed) // It has the same output.
	if outcome := expect(&recipe.Run{Check: true}, "fw/b.ini", recipe.Differs); len(outcome.Difference.Changes) == 0 {
		t.Error("no difference is shown")
	}
	expect(&recipe.Run{Check: true}, "fw/a.ini", recipe.UpToDate)
	expect(&recipe.Run{}, "fw/b.ini", recipe.Written)
}
