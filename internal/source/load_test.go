package source_test

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/firmware"
	"fwkit/internal/source"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

func imageFile(psid string) testimage.File {
	spec := testimage.Default()
	spec.PSID = psid
	return testimage.File{Name: psid + ".bin", Data: spec.Build()}
}

func TestPick(t *testing.T) {
	two := testimage.Tgz(imageFile("A"), imageFile("B"))
	one := testimage.Zip(imageFile("A"))
	for name, c := range map[string]struct {
		data                    []byte
		pick                    source.Pick
		wantPSID, note, refusal string
	}{
		"by PSID":           {data: two, pick: source.Pick{PSID: "b"}, wantPSID: "B"},
		"by the card":       {data: two, pick: source.Pick{CardPSID: "B"}, wantPSID: "B", note: "card's PSID, B (B.bin)"},
		"PSID before card":  {data: two, pick: source.Pick{PSID: "A", CardPSID: "B"}, wantPSID: "A"},
		"the only one":      {data: one, pick: source.Pick{CardPSID: "B"}, wantPSID: "A"},
		"optional":          {data: one, pick: source.Pick{PSID: "B", Optional: true}, wantPSID: "A"},
		"copies":            {data: testimage.Zip(imageFile("A"), imageFile("A")), wantPSID: "A"},
		"not an archive":    {data: imageFile("A").Data, pick: source.Pick{PSID: "B"}, wantPSID: "A", note: "its PSID is A"},
		"none for the card": {data: two, pick: source.Pick{CardPSID: "C"}, refusal: "none has the card's PSID C"},
		"with a flag":       {data: two, pick: source.Pick{Flag: "--psid"}, refusal: "pick one with --psid: A (A.bin), B"},
		"without a flag":    {data: two, refusal: "extract one with `fwkit unpack`"},
	} {
		t.Run(name, func(t *testing.T) {
			s, err := source.Loader{}.Decode("file", c.data, c.pick)
			if c.refusal != "" {
				wantError(t, err, c.refusal)
				if !errors.Is(err, source.ErrSeveralImages) {
					t.Error("the error is not ErrSeveralImages")
				}
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			notes := strings.Join(s.Notes, "\n")
			if s.PSID() != c.wantPSID || !strings.Contains(notes, c.note) || (c.note == "" && notes != "") {
				t.Errorf("got %s with the notes %q", s.PSID(), notes)
			}
		})
	}
}

func TestTheCardDoesNotDecideBetweenTwoImagesOfItsPSID(t *testing.T) {
	other := imageFile("A")
	other.Data = append(other.Data, 0xff)
	data := testimage.Tgz(imageFile("A"), other, imageFile("B"))
	_, err := source.Loader{}.Decode("file", data, source.Pick{CardPSID: "A"})
	wantError(t, err, "several images for one PSID")
}

func TestABundleInAFileMayBeLargerThanMaxSize(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mlxup")
	file := judge.Must(os.Create(path))
	defer file.Close()
	judge.Must(file.Write(testimage.Program()))
	judge.Must(file.WriteAt(testimage.Zip(imageFile("A")), 2*source.MaxSize))
	if s := judge.Must(source.Loader{}.LoadImage(path, source.Pick{})); s.PSID() != "A" {
		t.Errorf("got %s", s.PSID())
	}
}

func TestALargeStreamIsReadWhole(t *testing.T) {
	image := imageFile("A").Data
	loader := source.Loader{Stdin: bytes.NewReader(testimage.Dump(8<<20, 1, image, nil))}
	s := judge.Must(loader.LoadImage(source.Stdin, source.Pick{}))
	if s.Dump == nil || !bytes.Equal(s.Image.Bytes(), image) {
		t.Error("the dump gave another image")
	}
}

func TestDecodeAllNamesEachImage(t *testing.T) {
	image := imageFile("A")
	broken := testimage.File{Name: "cut.zip", Data: testimage.Zip(image)[:100]}
	for want, data := range map[string][]byte{
		"f":                        testimage.Gzip(image.Data),
		"f:A":                      testimage.MFA(image),
		"f:cut.zip failed,f:A.bin": testimage.Tgz(image, broken),
	} {
		var names []string
		source.Loader{}.DecodeAll("f", data, func(name string, _ *firmware.Firmware, err error) {
			if err != nil {
				name += " failed"
			}
			names = append(names, name)
		})
		if !slices.Equal(names, strings.Split(want, ",")) {
			t.Errorf("got %q, want %q", names, want)
		}
	}
}

func TestStockOperands(t *testing.T) {
	loader := source.Loader{Stock: func(board string) ([]byte, error) {
		if board == "missing" {
			return nil, fs.ErrNotExist
		}
		return imageFile(board).Data, nil
	}}
	if s := judge.Must(loader.LoadImage("Stock: B", source.Pick{})); s.PSID() != "B" {
		t.Errorf("got %s", s.PSID())
	}
	_, err := loader.Load("stock:missing", source.Pick{})
	if !errors.Is(err, fs.ErrNotExist) || strings.Contains(err.Error(), "built-in") {
		t.Errorf("the hook's error became %v", err)
	}
	_, err = loader.Load("stock:", source.Pick{})
	wantError(t, err, "needs a board's name")
	_, err = source.Loader{}.Load("stock:B", source.Pick{})
	wantError(t, err, "cannot be used here")
}

func TestStem(t *testing.T) {
	for operand, want := range map[string]string{
		"dir/fw.BIN.zip":     "dir/fw",
		"fw.bin.gz":          "fw",
		"fw.tar.gz":          "fw",
		"stock:MCX354A-FCCT": "MCX354A-FCCT",
		"stock:HP 544+FLR":   "HP_544+FLR",
		"stock:../../x":      "_.._x",
	} {
		if got := source.Stem(operand); got != want {
			t.Errorf("%s: got %s, want %s", operand, got, want)
		}
	}
}

func TestAnMlxburnSourceIsNamed(t *testing.T) {
	long := "<?xml version=\"1.0\"?>\n" + strings.Repeat("<param name=\"x\"/>\n", 100_000)
	for name, text := range map[string]string{
		"fw-ConnectX3-rel.mlx": "<!-- A source -->\r\n<firmware>\r\n[not a section\r\n",
		"FW.MLX":               long,
		"renamed.bin":          "<MT4099 name=\"x\">\n",
	} {
		_, err := decode(name, []byte(text))
		wantError(t, err, "mlxburn; get the .bin file")
		if !errors.Is(err, fwimage.ErrForeign) {
			t.Errorf("%s: the error is not ErrForeign", name)
		}
	}
	_, err := decode("fw.mlx", []byte("<!DOCTYPE html>\n<html>Not found</html>"))
	wantError(t, err, "a web page")
}
