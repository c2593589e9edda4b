//go:build unix

package recipe_test

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/build/recipe"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

func TestAnOutputIsNoOtherRecipesFile(t *testing.T) {
	sound := pinning(baseImage()) + "base = ../base.bin\n"
	const writes = "patches = 56gbe\noutput = "
	for name, test := range map[string]struct{ writer, other, want string }{
		"its output":              {writer: "b.bin", other: "output = up/fw/B.bin", want: "is the output of"},
		"its ROM":                 {writer: "rom.bin", other: "output = b.bin\nrom_from = rom.bin", want: "is an input of"},
		"a built-in board's name": {writer: "dell", other: "output = b.bin\nwiring_from = dell", want: "is an input of"},
		"among its references":    {writer: "up/v/x/a.bin", other: "output = b.bin\nreferences = ../v", want: "among"},
	} {
		t.Run(name, func(t *testing.T) {
			enterRepository(t, map[string]string{
				"repo/fw/a.ini": sound + writes + test.writer, "repo/fw/b.txt": sound + test.other,
			})
			before := snapshot(t)
			var run recipe.Run
			run.Announce([]string{"fw/a.ini", "fw/b.txt"})
			if err := run.Build("fw/a.ini").Err; err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %q", err, test.want)
			}
			if !maps.Equal(before, snapshot(t)) {
				t.Error("a file has changed")
			}
		})
	}
}

func TestABaseIsReplacedOnlyByWhatItsRecipePins(t *testing.T) {
	const second = "base = middle.bin\noutput = b.bin"
	enterRepository(t, map[string]string{
		"repo/middle.bin": baseImage(),
		"repo/a.ini":      pinning(baseImage()) + "base = base.bin\npatches = 56gbe\noutput = middle.bin",
		"repo/b.ini":      pinning(baseImage()) + second,
	})
	refused := new(recipe.Run).Build("a.ini")
	if !errors.As(refused.Err, new(*recipe.ClashError)) || string(judge.Must(os.ReadFile("middle.bin"))) != baseImage() {
		t.Fatalf("%s: %v", refused.Status, refused.Err)
	}
	if err := os.WriteFile("b.ini", []byte(pinning(string(refused.Result.Bytes()))+second), 0o666); err != nil {
		t.Fatal(err)
	}
	var run recipe.Run
	run.Announce([]string{"a.ini", "b.ini"})
	for _, file := range []string{"a.ini", "b.ini"} {
		if outcome := run.Build(file); outcome.Status != recipe.Written {
			t.Errorf("%s is %s: %v", file, outcome.Status, outcome.Err)
		}
	}
}

func TestAnImageWithACardsAddressesIsKept(t *testing.T) {
	lines := pinning(baseImage()) + "base = base.bin\noutput = card.bin\n"
	const own = "mac = f4:52:14:aa:00:71\n"
	enterRepository(t, map[string]string{
		"repo/own.ini": lines + own, "repo/fast.ini": lines + own + "patches = 56gbe", "repo/other.ini": lines,
	})
	for _, file := range []string{"own.ini", "fast.ini"} {
		if outcome := new(recipe.Run).Build(file); outcome.Status != recipe.Written {
			t.Errorf("%s is %s: %v", file, outcome.Status, outcome.Err)
		}
	}
	if err := new(recipe.Run).Build("other.ini").Err; !errors.Is(err, recipe.ErrOutputIsBackup) {
		t.Error(err)
	}
}

func TestOnlyWhatNeedNotBeKeptIsReplaced(t *testing.T) {
	base := judge.Must(fwimage.Parse([]byte(baseImage())))
	id := base.Identity()
	id.MACs = [2]fwimage.MAC{0xf45214aa0071, 0xf45214aa0072}
	ofCard := judge.Must(base.WithIdentity(id)).Bytes()
	damaged := bytes.Clone(ofCard)
	damaged[bytes.Index(damaged, []byte("\xf4\x52\x14\xaa"))]++
	for name, c := range map[string]struct {
		old, beside string
		want        recipe.Status
	}{
		"a flash dump":       {old: string(testimage.Dump(2<<20, 0, ofCard, nil)), want: recipe.Failed},
		"a dump of slot 1":   {old: string(testimage.Dump(2<<20, 1, ofCard, nil)), want: recipe.Failed},
		"a cut backup":       {old: string(ofCard[:len(ofCard)-100]), want: recipe.Failed},
		"a damaged identity": {old: string(damaged), want: recipe.Failed},
		"an image with a record": {
			old: string(judge.Must(base.WithVSD("x")).Bytes()), beside: "card.json", want: recipe.Failed,
		},
		"another vendor's image": {old: string(judge.Must(base.WithVSD("x")).Bytes()), want: recipe.Written},
		"the same image, cut":    {old: baseImage()[:1000], want: recipe.Written},
	} {
		t.Run(name, func(t *testing.T) {
			enterRepository(t, map[string]string{
				"repo/card.ini": pinning(baseImage()) + "base = base.bin\noutput = card.bin\n",
				"repo/card.bin": c.old, "repo/" + cmp.Or(c.beside, "other"): "{}",
			})
			if outcome := new(recipe.Run).Build("card.ini"); outcome.Status != c.want {
				t.Errorf("%s: %v", outcome.Status, outcome.Err)
			}
		})
	}
}

func TestALinkedFolderDoesNotChangeWhatPathsMean(t *testing.T) {
	enterRepository(t, map[string]string{
		"repo/a/b/card.ini": pinning(baseImage()) + "base = ../../base.bin\noutput = ../card.bin",
		"repo/recipes":      "-> a/b",
	})
	outcome := new(recipe.Run).Build("recipes/card.ini")
	if outcome.Status != recipe.Written || outcome.Output != "a/card.bin" {
		t.Fatalf("%s is %s: %v", outcome.Output, outcome.Status, outcome.Err)
	}
	t.Chdir(judge.Must(os.Getwd()) + "/recipes")
	for _, file := range []string{"card.ini", "../b/card.ini"} {
		if outcome := new(recipe.Run).Build(file); outcome.Status != recipe.UpToDate {
			t.Errorf("%s is %s: %v", file, outcome.Status, outcome.Err)
		}
	}
}

func TestInputsAreReadUnderTheLimitOfOneBuild(t *testing.T) {
	tree := treeOf(map[string]string{
		"card.ini": header + "base = a\noutput = b\npatches = " + strings.Repeat("many.ini,", 400) + "last.ini",
		"many.ini": "[PATCH]\ninclude = one.ini, one.ini",
		"one.ini":  "[HCA]\nnum_pfs = 1",
	})
	if inputs := judge.Must(recipe.Read(tree, "card.ini")).Inputs(tree); slices.Contains(inputs, "last.ini") {
		t.Errorf("it has read past the limit: %q", inputs)
	}
}
