package references

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fwkit/internal/source"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

// board returns an image with one compiled word that differs between boards.
func board(psid string, value uint32) testimage.Spec {
	spec := testimage.Default()
	spec.PSID = psid
	spec.INI = []byte("[ADAPTER]\nPSID = " + psid + "\n")
	spec.Tables[0][0].Value = value
	return spec
}

func ofOtherBuild(spec testimage.Spec) testimage.Spec {
	spec.Version.Minor = 40
	spec.Code = [][]byte{[]byte("Other code. ")}
	return spec
}

func inFolderWith(t *testing.T, files map[string][]byte) {
	t.Chdir(t.TempDir())
	for name, data := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, data, 0o666)); err != nil {
			t.Fatal(err)
		}
	}
}

func wantSetAside(t *testing.T, set *Set, reasons map[string]string) {
	t.Helper()
	if len(set.Rejected()) != len(reasons) {
		t.Errorf("set aside: %v", set.Rejected())
	}
	for _, file := range set.Rejected() {
		if want, ok := reasons[file.Name]; !ok || !strings.Contains(file.Reason, want) {
			t.Errorf("%s is set aside because %q, want %q", file.Name, file.Reason, want)
		}
	}
}

func TestImagesAreSortedByBuild(t *testing.T) {
	inFolderWith(t, map[string][]byte{
		"0-old.bin":     ofOtherBuild(board("A", 1)).Build(),
		"a.bin":         board("A", 1).Build(),
		"b.bin":         board("B", 2).Build(),
		"copy.bin":      board("A", 1).Build(),
		"notes.txt":     []byte("Notes"),
		".hidden/c.bin": board("C", 3).Build(),
	})
	set := judge.Must(Load(source.Loader{}, []string{"."}))
	if len(set.Builds) != 2 || !slices.Equal(set.Builds[0].Names, []string{"a.bin", "b.bin"}) {
		t.Fatalf("got %d builds, the first with %q", len(set.Builds), set.Builds[0].Names)
	}
	if warnings := set.Warnings(); len(warnings) > 0 {
		t.Errorf("a copy or another release gave the warnings %q", warnings)
	}
	set.KeepBuildOf(board("D", 4).Image())
	wantSetAside(t, set, map[string]string{
		"copy.bin": "same settings as a.bin", "notes.txt": "text file", "0-old.bin": "another build: 2.40.5000",
	})
}

func TestTwoImagesOfOnePSIDAreKeptWithAWarning(t *testing.T) {
	inFolderWith(t, map[string][]byte{
		"a.bin": board("A", 1).Build(), "a.56gbe.bin": board("A", 2).Build(), "b.bin": board("B", 3).Build(),
	})
	set := judge.Must(Load(source.Loader{}, []string{"."}))
	warnings := set.Warnings()
	if len(warnings) != 1 || !strings.Contains(warnings[0], "PSID A") ||
		!strings.Contains(warnings[0], "a.56gbe.bin, a.bin.") {
		t.Errorf("got the warnings %q", warnings)
	}
	if len(set.Builds[0].References) != 3 {
		t.Errorf("only %q were kept", set.Builds[0].Names)
	}
}

func TestAPathThatMatchesNothingIsAnError(t *testing.T) {
	inFolderWith(t, map[string][]byte{"a.bin": board("A", 1).Build(), "empty/.keep": nil})
	offline := source.Loader{Stock: func(string) ([]byte, error) { return nil, errors.New("the download failed") }}
	for path, want := range map[string]string{
		"typo":    "typo: no such image or folder",
		"empty":   "empty: this folder has no files",
		"stock:X": "stock:X: the download failed",
	} {
		if _, err := Load(offline, []string{"a.bin", path}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want %q", err, want)
		}
	}
}

func TestABrokenLinkIsSetAside(t *testing.T) {
	inFolderWith(t, map[string][]byte{"a.bin": board("A", 1).Build()})
	if err := os.Symlink("gone.bin", "link.bin"); err != nil {
		t.Skip(err)
	}
	wantSetAside(t, judge.Must(Load(source.Loader{}, []string{"."})), map[string]string{"link.bin": ""})
}

func TestBundlesAndStockImagesAreReferences(t *testing.T) {
	newerChip := board("CX5", 3)
	newerChip.Version.Major = 16
	mfa := testimage.MFA(
		testimage.File{Data: board("A", 1).Build()},
		testimage.File{Data: newerChip.Build()},
		testimage.File{Data: board("B", 2).Build()},
	)
	mlxup := slices.Concat(testimage.Program(), testimage.Zip(testimage.File{Name: "srcs.mfa", Data: mfa}))
	inFolderWith(t, map[string][]byte{"mlxup": mlxup})
	loader := source.Loader{Stock: func(psid string) ([]byte, error) { return board(psid, 4).Build(), nil }}
	set := judge.Must(Load(loader, []string{"mlxup", "stock:C"}))
	want := []string{"mlxup:srcs.mfa:A", "mlxup:srcs.mfa:B", "stock:C"}
	if len(set.Builds) != 1 || !slices.Equal(set.Builds[0].Names, want) {
		t.Errorf("got %d builds, the first with %q", len(set.Builds), set.Builds[0].Names)
	}
	wantSetAside(t, set, nil)
}
