package review_test

import (
	"strings"
	"testing"

	"fwkit/internal/compare"
)

// twoBoards has two images that are wired differently, and a recipe that makes card.bin from the first.
func twoBoards(t *testing.T) *repo {
	r := newRepo(t)
	r.write("ours.bin", stockImage())
	r.write("other.bin", stockImage(otherWiring))
	r.writeRecipe("card.ini", "ours.bin", "card.bin")
	r.commit()
	return r
}

func TestARecipeWithoutADigestFailsAndShowsItsEffect(t *testing.T) {
	r := twoBoards(t)
	r.allow(compare.Unchecked)
	r.writeText("card.ini", recipeText("ours.bin", "card.bin", "patches = 56gbe"))
	file := r.reviewEdits("card.ini modified dangerous recipe").Files[0]
	r.expectNote(file, pinOf(stockImage()))
	if len(file.Diff.Changes) == 0 {
		t.Error("the effect is not shown")
	}

	r.writeRecipe("card.ini", "ours.bin", "card.bin", "patches = 56gbe")
	r.reviewEdits("card.ini modified cosmetic")
}

func TestAnOutputIsComparedWithWhatHadItsName(t *testing.T) {
	t.Run("two recipes swap their outputs", func(t *testing.T) {
		r := twoBoards(t)
		r.writeRecipe("second.ini", "other.bin", "second.bin")
		r.reviewEdits("second.ini added changed")
		r.writeRecipe("card.ini", "ours.bin", "second.bin")
		r.writeRecipe("second.ini", "other.bin", "card.bin")
		r.reviewEdits("card.ini modified dangerous wiring", "second.ini modified dangerous wiring")
	})
	t.Run("a recipe replaces a recipe", func(t *testing.T) {
		r := twoBoards(t)
		r.clear("card.ini")
		r.writeRecipe("new.ini", "other.bin", "card.bin", strings.Repeat("; git sees no rename\n", 50))
		r.reviewEdits("card.ini deleted changed", "new.ini added dangerous wiring")
	})
	t.Run("a recipe replaces an image", func(t *testing.T) {
		r := twoBoards(t)
		r.write("burn.bin", stockImage())
		r.commit()
		r.clear("burn.bin")
		r.writeRecipe("burn.ini", "other.bin", "burn.bin")
		r.reviewEdits("burn.bin deleted changed", "burn.ini added dangerous wiring")
	})
}

func TestRecipesThatClashFail(t *testing.T) {
	r := twoBoards(t)
	r.writeRecipe("fw/second.ini", "../other.bin", "../CARD.bin")
	r.reviewEdits("card.ini affected dangerous recipe", "fw/second.ini added dangerous recipe")

	// A file comes before the built-in board of the same name.
	r.writeRecipe("fw/second.ini", "../other.bin", "../mcx354a-fcc")
	r.commit()
	r.writeRecipe("card.ini", "ours.bin", "card.bin", "wiring_from = mcx354a-fcc")
	report := r.reviewEdits("card.ini modified cosmetic", "fw/second.ini affected dangerous recipe")
	r.expectNote(report.Files[0], "it is an input of card.ini")
}

func TestATwinInAnotherLetterCaseIsUnchecked(t *testing.T) {
	r := twoBoards(t)
	r.writeText("Site", fewerVFs)
	r.writeText("README", "ours")
	r.writeRecipe("card.ini", "ours.bin", "card.bin", "patches = Site", "allow = wiring")
	r.commit()
	r.writeText("site", wiringEdit)
	r.writeText("readme", "ours")
	if _, err := r.review("HEAD", "site"); err != nil {
		t.Skip("this file system ignores letter case")
	}
	r.reviewEdits("site added dangerous unchecked wiring")
}

func TestARecipeBehindALinkedFolderStartsFromItsOwn(t *testing.T) {
	r := twoBoards(t)
	r.writeRecipe("a/b/deep.ini", "../../ours.bin", "deep.bin")
	r.commit()
	r.link("recipes", "a/b")
	r.reviewEdits("recipes/deep.ini added changed")
}

func TestALinkThatMovesToAnotherOutputIsUnchecked(t *testing.T) {
	r := twoBoards(t)
	r.writeText("a/README", "")
	r.writeText("b/README", "")
	r.writeRecipe("a.ini", "ours.bin", "a/card.bin")
	r.writeRecipe("b.ini", "other.bin", "b/card.bin")
	r.link("release", "a")
	r.commit()
	r.link("release", "b")
	r.reviewEdits("release modified dangerous unchecked")
}

func TestAnOutputThatIsALinkFails(t *testing.T) {
	r := twoBoards(t)
	r.link("card.bin", "ours.bin")
	r.allow(compare.Unchecked)
	r.reviewEdits("card.ini affected dangerous recipe", "card.bin added dangerous")
}
