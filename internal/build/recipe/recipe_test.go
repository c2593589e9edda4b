package recipe_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"fwkit/internal/build"
	"fwkit/internal/build/recipe"
	"fwkit/internal/compare"
	"fwkit/internal/source"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/samples"
	"fwkit/internal/testkit/testimage"
)

const header = "[BUILD]\nformat = 1\n"

// everyKey is a recipe of format 1, which every later release must read.
const everyKey = header + `base = ../all.zip
base_psid = MT_1090111019
sha256 = 0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
repair = true
patches = 56gbe, my site.ini
set = HCA.total_vfs=4, num_pfs=1
unset = do_sense
ini = edited.ini
wiring_from = dell-mcx384a
allow = wiring, clock
references = vendor, stock:MCX314A-BCCT
maps = learnt.map
set_psid = MT_1
guid = f452140300aa0070
mac = f45214aa0071
identity_from = backup.bin
vsd =
rom_from = boot.rom
output = out/card.bin
`

func treeOf(files map[string]string) fstest.MapFS {
	tree := fstest.MapFS{}
	for name, content := range files {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return tree
}

func baseImage() string { return string(testimage.OfINI(samples.EthernetINI()).Build()) }

// pinning starts a recipe that has this base.
func pinning(base string) string {
	return fmt.Sprintf("%ssha256 = %x\n", header, sha256.Sum256([]byte(base)))
}

func TestEveryKeyIsWrittenAsItWasRead(t *testing.T) {
	parsed := judge.Must(recipe.Parse("fw/card.ini", []byte(everyKey)))
	if text := string(parsed.Format()); text != everyKey || parsed.OutputPath() != "fw/out/card.bin" {
		t.Errorf("the output is %s, and the text is\n%s", parsed.OutputPath(), text)
	}
}

func TestRecipesAsPeopleSaveThem(t *testing.T) {
	want := judge.Must(recipe.Parse("fw/card.ini", []byte(everyKey)))
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	respelt := strings.NewReplacer("[BUILD]", " [ build ] ; ours", "output", "OUTPUT", "abcdef", "ABCDEF",
		"wiring, clock", "Wiring clock,", "= true", "=\tTRUE")
	for name, text := range map[string]string{
		"CRLF":     strings.ReplaceAll(everyKey, "\n", "\r\n"),
		"CR":       strings.ReplaceAll(everyKey, "\n", "\r"),
		"BOM":      "\ufeff" + everyKey,
		"UTF-16":   judge.Must(utf16.String(everyKey)),
		"title":    "Our cards\n\n" + everyKey,
		"spelling": respelt.Replace(everyKey),
	} {
		got, err := recipe.Parse("fw/card.ini", []byte(text))
		if !reflect.DeepEqual(got, want) || !recipe.Is([]byte(text)) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	const sound = header + "base = a.bin\noutput = b.bin\n"
	for text, want := range map[string]string{
		"[IB]\ndo_sense = 1":                            "not a recipe",
		"[BUILD]\nbase = a":                             "format = 1",
		"[BUILD]\nfuture = 1\nformat = 2":               "upgrade fwkit",
		header + "output = b.bin":                       "names no base",
		header + "base = a.bin":                         "names no output",
		header + "base = a.bin\noutput = x/../a.bin":    "is an input",
		header + "base = a.bin\noutput = card.ini":      "is an input",
		header + "base = a.bin\noutput = ../b.bin":      "leads out",
		header + "base = /a.bin\noutput = b.bin":        "leads out",
		header + "base = a.bin\noutput = .GIT./hooks/x": "leads into .git",
		header + "base = a.bin\noutput = .git:x/y":      "leads into .git",
		header + "base = a.bin\noutput = .g\u200cit/y":  "leads into .git",
		header + "base = a.bin\noutput = x/.gitignore":  "start with a dot",
		header + "base = a.bin\noutput = out/":          "names a folder",
		sound + "patch = vpi":                           "line 5: a recipe has no key patch",
		sound + "patches = vpi\npatches = ib":           "keep one line",
		"patches = vpi\n" + sound:                       "patches is above the first",
		sound + "sha256 = abc":                          "64 hex digits",
		sound + "sha256 =":                              "has no value",
		sound + "allow = serdes":                        "choose from wiring",
		sound + "remove_rom = yes":                      "true or false",
		sound + "remove_rom = 1\nrom_from = c":          "contradict",
		sound + "mac = 12":                              "line 5: mac",
		sound + `patches = site\a.ini`:                  "backslash",
		sound + "references = .":                        "among the references",
		sound + "[IB]\ndo_sense = 1":                    "into a patch file",
	} {
		if _, err := recipe.Parse("card.ini", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestFilesAreKnownByContent(t *testing.T) {
	kinds := map[string]func([]byte) bool{"recipe": recipe.Is, "patch": recipe.IsPatch, "map": recipe.IsMap}
	for text, want := range map[string]string{
		everyKey:                            "recipe",
		header + "base = a\nbroken line":    "recipe",
		"[build]\ntarget = x86":             "",
		"Ours:\n```\n" + everyKey + "```\n": "",
		"[Patch]\ninclude = vpi":            "patch",
		"# learnt\n\nfwkit-map 9\n":         "map",
		string(samples.EthernetINI()):       "",
		baseImage():                         "",
	} {
		got := ""
		for kind, is := range kinds {
			if is([]byte(text)) {
				got += kind
			}
		}
		if got != want {
			t.Errorf("%.40q is %q, want %q", text, got, want)
		}
	}
}

func TestInputs(t *testing.T) {
	tree := treeOf(map[string]string{
		"fw/card.ini":    header + "base = stock:X\npatches = vpi, a.ini\nreferences = ../vendor\nmaps = gone\noutput = o",
		"fw/a.ini":       "[PATCH]\ninclude = ../common/b.ini",
		"common/b.ini":   "[HCA]\nnum_pfs = 1",
		"vendor/x/y.bin": "",
	})
	got := judge.Must(recipe.Read(tree, "fw/card.ini")).Inputs(tree)
	want := []string{"fw/card.ini", "common/b.ini", "fw/a.ini", "fw/gone", "vendor", "vendor/x", "vendor/x/y.bin"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheBaseIsPinned(t *testing.T) {
	right := fmt.Sprintf("%x", sha256.Sum256([]byte(baseImage())))
	wrong := strings.Repeat("0", len(right))
	loader := source.Loader{Stock: func(string) ([]byte, error) { return []byte(baseImage()), nil }}
	buildWith := func(line string) (*build.Result, error) {
		text := header + "base = stock:X\npatches = vpi\noutput = o\n" + line
		return judge.Must(recipe.Parse("card.ini", []byte(text))).Build(treeOf(nil), loader)
	}
	if result := judge.Must(buildWith("sha256 = " + right)); len(result.Warnings) > 0 {
		t.Errorf("the right base: %q", result.Warnings)
	}
	result, err := buildWith("")
	if result == nil || err == nil || !strings.HasSuffix(err.Error(), "add this line: sha256 = "+right) {
		t.Errorf("no pin: %v", err)
	}
	_, err = buildWith("sha256 = " + wrong)
	if mismatch, ok := errors.AsType[*recipe.DigestError](err); !ok || mismatch.Have != right || mismatch.Want != wrong {
		t.Errorf("another base: %v", err)
	}
}

// If this test fails, a recipe no longer gives the image that teams have committed. Either fwkit now writes
// something else, which its release notes must say, or this Go's zlib compresses differently.
func TestTheBytesArePinned(t *testing.T) {
	const (
		wantImage  = "e5289fa969facac0bcd0788874f710cc38096189fff27e0c86118cf42bbd4ef5"
		wantStream = "c6163d45a7c2ef95b82370cb46f342c37d2d0b733b75b5304e5881973f9857d4"
	)
	base := string(judge.Must(os.ReadFile("testdata/base.bin")))
	tree := treeOf(map[string]string{
		"base.bin": base,
		"site.ini": "[PATCH]\r\ninclude = sriov\r\n[HCA]\r\ntotal_vfs = 4\r\n",
		"card.ini": pinning(base) + "base = base.bin\npatches = 56gbe, site.ini\nvsd = ours\noutput = card.bin",
	})
	result := judge.Must(judge.Must(recipe.Read(tree, "card.ini")).Build(tree, source.Loader{}))
	if result.SHA256() != wantImage {
		t.Errorf("the image has the SHA-256 %s", result.SHA256())
	}

	// The same again for zlib alone, so that a failure says which of the two has changed.
	text := bytes.Repeat(judge.Must(result.Base.Image.INI()), 2)
	stream := compare.INISection(judge.Must(result.Base.Image.WithSettings(nil, text)))
	if got := fmt.Sprintf("%x", sha256.Sum256(stream)); got != wantStream {
		t.Errorf("zlib compresses the text to the SHA-256 %s", got)
	}
}
