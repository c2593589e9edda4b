package review_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fwkit/internal/compare"
	"fwkit/internal/source"
	"fwkit/internal/testkit/testimage"
)

func TestOperandsAreReadAsGitReadsThem(t *testing.T) {
	r := newRepo(t)
	r.write("fw/card.bin", stockImage())
	r.write("docs/same.ini", stockINI())
	r.commit()
	r.git("switch", "-qc", "topic")
	r.write("fw/card.bin", stockImage(otherWiring))
	r.commit()
	r.git("switch", "-q", "main")
	r.git("branch", "docs")

	for _, operands := range []string{"main topic", "main topic fw", "main..topic fw/*.bin", "main...topic :!docs"} {
		r.expect(strings.Fields(operands), "fw/card.bin modified dangerous wiring")
	}
	r.expect([]string{"main..topic", "docs"})
	r.expect([]string{"main", "./docs"})
	for operands, want := range map[string]string{
		"main topci":             "topci is not a commit, and git has no such file",
		"main..topic fw/crd.bin": "fw/crd.bin is not a commit, and git has no such file",
		"main topic fw dcos":     "dcos is not a commit, and git has no such file",
		"main docs":              "both a commit and a path",
		"mian..topic":            "mian is not a commit",
	} {
		if _, err := r.review(strings.Fields(operands)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("review %s: got %v, want %q", operands, err, want)
		}
	}
}

func TestALinkIsReviewedAsWhatItLeadsTo(t *testing.T) {
	r := newRepo(t)
	r.write("a/card.bin", stockImage())
	r.write("b/card.bin", stockImage(otherWiring))
	r.link("current", "a/card.bin")
	r.link("folder", "a")
	r.commit()

	r.link("current", "b/card.bin")
	report := r.reviewEdits("current modified dangerous wiring")
	r.expectNote(report.Files[0], "now b/card.bin. Before, it was a/card.bin")

	r.link("folder", "b")
	r.reviewEdits("folder/card.bin modified dangerous wiring")

	r.write("b/card.bin", stockImage())
	r.expect([]string{"HEAD", "current"}, "b/card.bin modified dangerous wiring")
	r.commit()

	r.write("current", stockImage())
	r.reviewEdits("current modified cosmetic")

	r.link("current", "../outside.bin")
	r.link("elsewhere", "/srv/firmware")
	r.link("loop", "loop")
	r.reviewEdits("current modified unreadable unreadable",
		"elsewhere added dangerous unchecked", "loop added dangerous unchecked")
}

func TestASubmoduleIsUncheckedEvenIfGitIsToldToIgnoreIt(t *testing.T) {
	r := newRepo(t)
	r.writeText(".gitmodules", "[submodule \"fw\"]\npath = fw\nurl = ./fw\nignore = all\n")
	r.commit()
	for commit, want := range []string{"fw added dangerous unchecked", "fw modified dangerous unchecked"} {
		r.git("update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("12"[commit:][:1], 40)+",fw")
		r.git("commit", "-q", "--allow-empty", "-m", "submodule")
		r.expect([]string{"HEAD~..HEAD"}, want)
	}
	r.allow(compare.Unchecked)
	r.expect([]string{"HEAD~..HEAD"}, "fw modified dangerous")
}

func TestACompressedImageIsReviewedOrUnchecked(t *testing.T) {
	r := newRepo(t)
	r.write("fw.bin.gz", testimage.Gzip(stockImage()))
	r.write("fw.bin.xz", testimage.XZ(stockImage()))
	r.commit()
	r.write("fw.bin.gz", testimage.Gzip(stockImage(otherWiring)))
	r.write("fw.bin.xz", testimage.XZ(stockImage(otherWiring)))
	r.write("cut.dat", testimage.Gzip(stockImage())[:900])
	r.write("manual.txt.gz", testimage.Gzip([]byte("no firmware")))
	r.reviewEdits("fw.bin.gz modified dangerous wiring", "fw.bin.xz modified dangerous unchecked",
		"cut.dat added dangerous unchecked")
}

func TestAnArchiveWhoseImagesStayIsMentioned(t *testing.T) {
	r := newRepo(t)
	first := testimage.File{Name: "a.bin", Data: stockImage()}
	second := testimage.File{Name: "b.bin", Data: stockImage("PSID=OTHER")}
	r.write("all.zip", testimage.Zip(first, second))
	r.commit()
	r.write("all.zip", testimage.Zip(first, second, testimage.File{Name: "install.sh", Data: []byte("true")}))
	if report := r.reviewEdits(); len(report.Skipped) != 1 {
		t.Errorf("skipped %v", report.Skipped)
	}
	r.write("all.zip", testimage.Zip(first))
	r.write("b.bin", stockImage("PSID=OTHER", otherWiring))
	r.reviewEdits("b.bin renamed dangerous wiring")
}

func TestAnImageThatBecomesItsOwnTextIsNotCosmetic(t *testing.T) {
	r := newRepo(t)
	r.write("card.bin", stockImage())
	r.commit()
	r.write("card.bin", stockINI())
	report := r.reviewEdits("card.bin modified dangerous unchecked")
	r.expectNote(report.Files[0], "was an image and is now an INI file")
	r.write("card.bin", nil)
	r.reviewEdits("card.bin modified unreadable unreadable")
}

func TestContentThatIsNotHereIsNeverForeign(t *testing.T) {
	r := newRepo(t)
	pointer := "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("ab", 32) + "\nsize 9\n"
	r.writeText("card.bin", pointer)
	r.writeText("card.img", pointer)
	r.reviewEdits("card.bin added unreadable unreadable", "card.img added dangerous unchecked")
}

func TestAHugeFileIsJudgedByItsStart(t *testing.T) {
	r := newRepo(t)
	starts := map[string][]byte{
		"padded.dat": stockImage(),
		"bundle.run": testimage.Program(),
		"film.bin":   []byte("\x00film"),
	}
	for name, start := range starts {
		r.write(name, start)
		r.check(os.Truncate(filepath.Join(r.dir, name), source.MaxSize+1))
	}
	report := r.expect([]string{"HEAD"}, "padded.dat added unreadable unreadable", "bundle.run added dangerous unchecked")
	if len(report.Skipped) != 1 || report.Skipped[0].Path != "film.bin" {
		t.Errorf("skipped %v", report.Skipped)
	}
}

func TestAttributesNeitherHideNorAlterAnImage(t *testing.T) {
	r := newRepo(t)
	r.write("card.bin", stockImage())
	r.writeText("run.sh", "true\n")
	r.commit()
	r.writeText(".gitattributes", "* text=auto\n*.sh text eol=lf\n*.bin -diff linguist-generated\n")
	r.write("card.bin", stockImage(otherWiring))
	r.reviewEdits("card.bin modified dangerous wiring")

	r.writeText(".gitattributes", "*.bin ident\n")
	report := r.reviewEdits("card.bin affected dangerous unchecked")
	r.expectNote(report.Files[0], "`ident`")
	r.writeText(".gitattributes", "")
	r.commit()
	r.expect([]string{"HEAD~2..HEAD~"}, "card.bin affected dangerous unchecked")
}

func TestAnINIThatChangesWithoutItsImageIsMentioned(t *testing.T) {
	r := newRepo(t)
	r.write("card.bin", stockImage())
	r.write("card2.bin", stockImage())
	r.write("card.ini", stockINI())
	r.commit()
	r.write("card.ini", stockINI(otherWiring))
	report := r.expect([]string{"HEAD"}, "card.ini modified dangerous wiring")
	r.expectNote(report.Files[0], "The image beside it, card.bin, does not change")

	r.write("card.bin", stockImage(otherWiring))
	report = r.expect([]string{"HEAD"}, "card.ini modified dangerous wiring", "card.bin modified dangerous wiring")
	if notes := fileAt(report, "card.ini").Notes; len(notes) > 0 {
		t.Errorf("notes %q", notes)
	}
}

func TestADeletedAndAnAddedImageOfOneBoardAreCompared(t *testing.T) {
	r := newRepo(t)
	r.write("old.zip", testimage.Zip(testimage.File{Name: "a.bin", Data: stockImage()}))
	r.write("other.bin", testimage.Gzip(stockImage("PSID=OTHER")))
	r.commit()
	r.clear("old.zip")
	r.clear("other.bin")
	r.write("new.bin", stockImage(otherWiring))
	r.reviewEdits("new.bin renamed dangerous wiring", "other.bin deleted changed")
}
