package review_test

import "testing"

func TestWhatAReaderTakesIsReviewed(t *testing.T) {
	const fieldMap = "fwkit-map 1\nchip ConnectX-3 Pro\nfield gpio_mode0 1 0x1fbb0 0xffffffff 0 32 observed\n"
	r := newRepo(t)
	r.writeText("nul", "# \x00\n"+fieldMap)
	r.writeText("nul.patch", "; \x00\n[PATCH]\nformat = 1\n"+wiringEdit)
	r.writeText("bare.patch", wiringEdit)
	r.writeText("README.md", "Set this:\n\n```ini\n"+wiringEdit+"```\n")
	r.writeText("setup.cfg", "[tool]\nName = x\nDescription = y\n")
	r.reviewEdits("nul added dangerous map",
		"nul.patch added dangerous wiring", "bare.patch added dangerous wiring")
}

func TestAttributesThatRewriteARecipesInputsAreUnchecked(t *testing.T) {
	r := recipeRepo(t)
	r.writeText(".gitattributes", "*.txt text\n*.ini text\npart text\n")
	r.reviewEdits()

	r.writeText(".gitattributes", "*.txt text ident\npart text working-tree-encoding=ISO-8859-1\n")
	r.reviewEdits("fw/card.txt affected dangerous unchecked", "common/part affected dangerous unchecked")

	r.writeText("common/part", fewerVFs)
	r.reviewEdits("fw/card.txt affected dangerous unchecked", "common/part modified dangerous unchecked")
}
