package review_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fwkit/internal/build/recipe"
	"fwkit/internal/compare"
	"fwkit/internal/library"
	"fwkit/internal/review"
	"fwkit/internal/source"
	"fwkit/internal/testkit/judge"
)

const (
	fewerVFs   = "[HCA]\ntotal_vfs = 4\n"
	wiringEdit = "[ADAPTER]\ngpio_mode1 = 0x08000003\n"
)

func recipeText(base, output string, lines ...string) string {
	return "[BUILD]\nformat = 1\nbase = " + base + "\noutput = " + output + "\n" + strings.Join(lines, "\n") + "\n"
}

func pinOf(image []byte) string { return fmt.Sprintf("sha256 = %x", sha256.Sum256(image)) }

// writeRecipe writes a recipe that pins its base as that is on the disk now.
func (r *repo) writeRecipe(name, base, output string, lines ...string) {
	image := judge.Must(os.ReadFile(filepath.Join(r.dir, filepath.Dir(name), base)))
	r.writeText(name, recipeText(base, output, append(lines, pinOf(image))...))
}

// build writes the output of a recipe, as `fwkit build` does.
func (r *repo) build(name string) {
	files := os.DirFS(r.dir)
	parsed := judge.Must(recipe.Read(files, name))
	r.write(parsed.OutputPath(), judge.Must(parsed.Build(files, source.Loader{})).Bytes())
}

// recipeRepo has a recipe in fw, whose patch includes a file of another name without a [PATCH] section.
func recipeRepo(t *testing.T) *repo {
	r := newRepo(t)
	r.write("base.bin", stockImage())
	r.writeRecipe("fw/card.txt", "../base.bin", "card.bin", "patches = site.ini", "allow = wiring")
	r.writeText("fw/site.ini", "[PATCH]\nformat = 1\ninclude = ../common/part\n")
	r.writeText("common/part", "[IB]\nport1_802_3ap_kr4_enable = false\n")
	r.commit()
	return r
}

func TestARecipeIsReviewedThroughItsInputs(t *testing.T) {
	r := recipeRepo(t)
	r.writeText("common/part", wiringEdit)
	for _, path := range []string{"fw/card.txt", "common"} {
		report := judge.Must(r.review("HEAD", path))
		if file := fileAt(report, "fw/card.txt"); !slices.Equal(file.ChangedInputs, []string{"common/part"}) {
			t.Errorf("narrowed to %s, the changed inputs are %q", path, file.ChangedInputs)
		}
	}
	report := r.reviewEdits("fw/card.txt affected dangerous wiring", "common/part modified dangerous wiring")
	file := fileAt(report, "fw/card.txt")
	if len(file.Diff.Images.Words) != 2 || file.Output.State != review.NotCommitted {
		t.Errorf("words %+v, output %+v", file.Diff.Images.Words, file.Output)
	}

	r.writeText("common/part", "; the same\n"+wiringEdit)
	r.reviewEdits("fw/card.txt affected cosmetic", "common/part modified cosmetic")

	r.writeText("README", "nothing to do with a card")
	r.reviewEdits()

	r.clear("common/part")
	r.reviewEdits("fw/card.txt affected unreadable unreadable", "common/part deleted changed")
}

func TestARecipeFollowsALinkToAnotherBase(t *testing.T) {
	r := recipeRepo(t)
	r.write("a.bin", stockImage())
	r.write("b.bin", stockImage(otherWiring))
	r.link("base.bin", "a.bin")
	r.commit()
	r.link("base.bin", "b.bin")
	r.expect([]string{"HEAD"}, "fw/card.txt affected unreadable unreadable", "base.bin modified dangerous wiring")
	r.writeRecipe("fw/card.txt", "../base.bin", "card.bin", "patches = site.ini", "allow = wiring")
	r.reviewEdits("fw/card.txt modified dangerous wiring", "base.bin modified dangerous wiring")

	outside := t.TempDir() + "/outside.bin"
	r.check(os.WriteFile(outside, stockImage(), 0o666))
	r.link("base.bin", outside)
	r.reviewEdits("fw/card.txt affected unreadable unreadable", "base.bin modified unreadable unreadable")
}

func TestACommittedOutputMustBeItsRecipe(t *testing.T) {
	r := recipeRepo(t)
	r.allow(compare.Unchecked, compare.UnexplainedBits, compare.CodeChanged)
	r.build("fw/card.txt")
	if output := r.reviewEdits("fw/card.bin added changed").Files[0].Output; output.State != review.Exact {
		t.Errorf("output %+v", output)
	}

	r.writeText("common/part", fewerVFs)
	r.expect([]string{"HEAD"}, "fw/card.bin affected dangerous output", "fw/card.txt affected changed",
		"common/part modified changed")
	r.build("fw/card.txt")
	report := r.reviewEdits("fw/card.bin modified changed", "fw/card.txt affected changed", "common/part modified changed")
	for _, path := range []string{"fw/card.bin", "common/part"} {
		if under := fileAt(report, path).ShownUnder; !slices.Equal(under, []string{"fw/card.txt"}) {
			t.Errorf("%s is shown under %q", path, under)
		}
	}

	r.write("fw/card.bin", stockImage(otherWiring))
	r.reviewEdits("fw/card.bin modified dangerous output wiring")
	// The recipe does not change, so it cannot show what the repair of its output changes.
	r.build("fw/card.txt")
	r.reviewEdits("fw/card.bin modified dangerous wiring")
	r.writeText("fw/card.bin", "junk")
	r.reviewEdits("fw/card.bin modified dangerous output")

	r.clear("fw/card.txt")
	r.expectNote(r.reviewEdits("fw/card.txt deleted changed").Files[0], "no recipe checks it any more")
}

func TestANewRecipeIsComparedWithItsBase(t *testing.T) {
	r := recipeRepo(t)
	r.writeRecipe("fast.ini", "base.bin", "fast.bin", "patches = 56gbe")
	r.build("fast.ini")
	file := fileAt(r.reviewEdits("fast.ini added changed", "fast.bin added changed"), "fast.ini")
	if !file.OnlyPatches || !slices.Equal(file.Patches, []string{"56gbe"}) {
		t.Errorf("patches %q, only those: %t", file.Patches, file.OnlyPatches)
	}
}

func TestTwoRecipesCannotVouchForEachOther(t *testing.T) {
	r := newRepo(t)
	const noChange = "set = total_vfs=8"
	r.write("a.bin", stockImage("total_vfs=8"))
	r.write("b.bin", stockImage("total_vfs=8"))
	r.writeRecipe("a.ini", "b.bin", "a.bin", noChange)
	r.writeRecipe("b.ini", "a.bin", "b.bin", noChange)
	r.reviewEdits("a.ini added changed", "b.ini added changed",
		"a.bin added dangerous unchecked", "b.bin added dangerous unchecked")
}

func TestAStockImageThatIsNotInTheLibraryIsUnchecked(t *testing.T) {
	r := newRepo(t)
	r.request.Loader.Stock = library.Library{Dir: t.TempDir()}.Read
	r.writeText("card.ini", recipeText("stock:MCX354A-FCCT", "card.bin", "rom_from = stock:MCX311A-XCAT"))
	file := r.reviewEdits("card.ini added dangerous recipe unchecked").Files[0]
	if len(file.Missing) != 2 || !strings.HasPrefix(file.Missing[1], "MCX354A-FCC") {
		t.Errorf("missing %q", file.Missing)
	}
}

func TestAPatchThatNoRecipeUsesIsExpanded(t *testing.T) {
	r := newRepo(t)
	r.writeText("pins", wiringEdit)
	r.writeText("site.txt", "[PATCH]\ninclude = 56gbe\n")
	r.writeText("Cargo.toml", "[patch]\ninclude = [\"src\"]\n[build]\nbase = \"site\"\noutput = \"dist\"\n")
	r.reviewEdits("site.txt added changed", "pins added dangerous wiring")

	r.writeText("site.txt", "[PATCH]\ninclude = 56gbe, pins\n")
	file := r.reviewEdits("site.txt modified dangerous wiring").Files[0]
	if changes := file.Diff.Changes; len(changes) != 1 || changes[0].Key != "gpio_mode1" {
		t.Errorf("changes %+v", changes)
	}

	r.writeText("pins", wiringEdit+"gpio_mode0 = 1\n")
	file = r.reviewEdits("pins modified dangerous wiring").Files[0]
	if line := file.LineOf(file.Diff.Changes[0]); line != 3 {
		t.Errorf("the change is on line %d", line)
	}

	r.writeText("site.txt", "[PATCH]\ninclude = site.txt\n")
	r.reviewEdits("site.txt modified unreadable unreadable")
}
