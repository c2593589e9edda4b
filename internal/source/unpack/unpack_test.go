package unpack

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"fwkit/internal/source"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

func image(psid, vsd string) []byte {
	spec := testimage.Default()
	spec.PSID = psid
	spec.VSD = vsd
	return spec.Build()
}

// inEmptyFolder makes data the only file of a new current folder, under the name "input".
func inEmptyFolder(t *testing.T, data []byte) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("input", data, 0o666); err != nil {
		t.Fatal(err)
	}
}

func wantFiles(t *testing.T, want ...string) {
	t.Helper()
	if got := judge.Must(filepath.Glob("*")); !slices.Equal(got, want) {
		t.Errorf("the folder has %q, want %q", got, want)
	}
}

func TestListingWritesNothing(t *testing.T) {
	inEmptyFolder(t, testimage.Gzip(image("A", "")))
	result := judge.Must(Run(source.Loader{}, Options{Input: "input"}))
	if len(result.Images) != 1 || result.Images[0].PSID != "A" {
		t.Errorf("got %+v", result.Images)
	}
	wantFiles(t, "input")
}

func TestNamesAreHarmlessAndNeverCollide(t *testing.T) {
	var files []testimage.File
	for _, name := range []string{"fw-3.bin", "a/fw.bin", `b\FW.BIN`, "-x $(y).bin"} {
		files = append(files, testimage.File{Name: name, Data: image("A", name)})
	}
	inEmptyFolder(t, testimage.Zip(files...))
	result := judge.Must(Run(source.Loader{}, Options{Input: "input", PSID: "a"}))
	if want := []string{"fw-3.bin", "fw.bin", "FW-4.bin", "x___y_.bin"}; !slices.Equal(result.Written, want) {
		t.Fatalf("wrote %q, want %q", result.Written, want)
	}
	for i, name := range result.Written {
		if !bytes.Equal(judge.Must(os.ReadFile(name)), files[i].Data) {
			t.Errorf("%s has another image", name)
		}
	}
	_, err := Run(source.Loader{}, Options{Input: "input", PSID: "a", Output: "one.bin"})
	if !errors.Is(err, ErrNeedsFolder) {
		t.Errorf("one name for four images gave %v", err)
	}
}

func TestNothingIsWrittenIfOneNameIsTaken(t *testing.T) {
	inEmptyFolder(t, image("A", ""))
	if err := os.WriteFile("input.rom", nil, 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := Run(source.Loader{}, Options{Input: "input"}); err == nil {
		t.Error("an existing file was overwritten")
	}
	wantFiles(t, "input", "input.rom")
	judge.Must(Run(source.Loader{}, Options{Input: "input", Overwrite: true}))
	wantFiles(t, "input", "input.ini", "input.rom")
}

func TestADumpGivesItsLiveImage(t *testing.T) {
	live := image("A", "")
	dump := testimage.Dump(2<<20, 1, live, image("OLD", ""))
	for _, data := range [][]byte{dump, testimage.Tgz(testimage.File{Name: "dump", Data: dump})} {
		inEmptyFolder(t, data)
		judge.Must(Run(source.Loader{}, Options{Input: "input", PSID: "A", Output: "live.bin"}))
		if !bytes.Equal(judge.Must(os.ReadFile("live.bin")), live) {
			t.Error("another image was written")
		}
	}
}

func TestAStockImageIsSavedWithItsParts(t *testing.T) {
	t.Chdir(t.TempDir())
	loader := source.Loader{Stock: func(string) ([]byte, error) { return image("A", ""), nil }}
	judge.Must(Run(loader, Options{Input: "stock:MCX354A-FCCT"}))
	wantFiles(t, "MCX354A-FCCT.bin", "MCX354A-FCCT.ini", "MCX354A-FCCT.rom")
}
