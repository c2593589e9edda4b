package source_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/compare"
	"fwkit/internal/compare/canonical"
	"fwkit/internal/inspect/lint"
	"fwkit/internal/source"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

// refusesCheaply counts all that is allocated, which is more than is ever held.
func refusesCheaply(t *testing.T, cause string, load func() (*source.Source, error)) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	s, err := load()
	if err == nil {
		err = s.NeedReadableConfig()
	}
	runtime.ReadMemStats(&after)
	if spent := (after.TotalAlloc - before.TotalAlloc) >> 20; err == nil || !strings.Contains(err.Error(), cause) || spent > 80 {
		t.Errorf("want %q: got %v, after %d MiB", cause, err, spent)
	}
}

func TestLimits(t *testing.T) {
	refusesCheaply(t, "limit of 64 MiB", func() (*source.Source, error) {
		return source.Loader{Stdin: endless{}}.Load(source.Stdin, source.Pick{})
	})

	zlibBomb, sections := testimage.Default(), testimage.Default()
	zlibBomb.INI, sections.Extra = bytes.Repeat([]byte{'\n'}, 2<<20), make([]fwimage.Section, 2000)
	zeros, empty := testimage.File{Name: "a.bin", Data: make([]byte, 129<<20)}, testimage.XZ(nil)
	hugeDictionary := testimage.XZ([]byte("x"))
	hugeDictionary[16] = 40
	binary.LittleEndian.PutUint32(hugeDictionary[20:], crc32.ChecksumIEEE(hugeDictionary[12:20]))
	board := append(append(make([]byte, 32), 1, 0, 0, 0, 0, 0, 0, 0, 0, 1), make([]byte, 34)...)
	for _, c := range []struct {
		cause string
		data  []byte
	}{
		{"past the limit of 1 MiB", zlibBomb.Build()},
		{"limit of 1024 sections", sections.Build()},
		{"the limit for an INI is 50000", bytes.Repeat([]byte{'\n'}, 1<<20)},
		{"expands past the limit of 128 MiB", testimage.Zip(zeros)},
		{"expands past the limit of 128 MiB", testimage.Tgz(zeros)},
		{"limit of 4096 files", testimage.Zip(make([]testimage.File, 5000)...)},
		{"climbs out", testimage.Zip(testimage.File{Name: `..\a.bin`})},
		{"index expands past", testimage.MFAOf(testimage.XZ(zeros.Data[:9<<20]), empty, empty)},
		{"xz dictionary", testimage.MFAOf(hugeDictionary, empty, empty)},
		{"32 MiB an image", testimage.MFAOf(testimage.XZ(board), testimage.XZ(append([]byte{0, 0, 0, 0, 0x40}, make([]byte, 19)...)), empty)},
	} {
		refusesCheaply(t, c.cause, func() (*source.Source, error) { return source.Loader{}.Decode("file", c.data, source.Pick{}) })
	}
}

func TestRealConsoleOutputIsNamed(t *testing.T) {
	for _, path := range judge.Must(filepath.Glob(filepath.Join(judge.Data(t, "transcripts"), "*.txt"))) {
		if _, err := (source.Loader{}).Decode("", judge.Must(os.ReadFile(path)), source.Pick{}); !errors.Is(err, fwimage.ErrForeign) || !strings.Contains(err.Error(), "console output") {
			t.Errorf("%s: %v", filepath.Base(path), err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	image := testimage.File{Name: "a.bin", Data: testimage.Default().Build()}
	for _, seed := range [][]byte{image.Data, testimage.Zip(image), testimage.Tgz(image), testimage.MFA(image), []byte("[IB]\ndo_sense = 1\n[HCA]\ntotal_vfs=0x40")} {
		f.Add(seed)
	}
	other := judge.Must(source.Loader{}.Decode("other", image.Data, source.Pick{}))
	f.Fuzz(func(t *testing.T, data []byte) {
		data = testimage.Reseal(bytes.Clone(data))
		if end := len(data) - 4; end > 4 && bytes.HasPrefix(data, []byte("MFAR")) {
			binary.BigEndian.PutUint32(data[end:], crc32.ChecksumIEEE(data[:end]))
		}
		s, err := source.Loader{}.Decode("file", data, source.Pick{})
		if err != nil {
			return
		}
		lint.Check(s)
		compare.Sources(other, s).Concerns()
		if text := canonical.Of(s); s.Kind == source.INI && len(s.Config.Settings()) > 0 && !bytes.Contains(text, []byte(`\`)) {
			if again, _ := inicfg.Parse(text); again == nil || len(inicfg.Diff(s.Config, again)) > 0 {
				t.Fatalf("the canonical text has other settings: %q", text)
			}
		}
	})
}

// FuzzMFAIndex reaches the records, which xz's own checks shield from FuzzDecode.
func FuzzMFAIndex(f *testing.F) {
	image := testimage.Default().Build()
	f.Add(append(append(make([]byte, 32), 1, 0, 0, 8, 1, 0, 0, 1, 'P', 'N', 0, 0, 0, 0, 0, 0, 0, 1), make([]byte, 34)...),
		append(binary.BigEndian.AppendUint64(nil, uint64(len(image))), make([]byte, 16)...))
	f.Fuzz(func(t *testing.T, boards, contents []byte) {
		file := append([]byte("MFAR"), make([]byte, 12)...)
		for i, body := range [][]byte{boards, contents, image} {
			file = append(binary.BigEndian.AppendUint64(file, uint64(i+1)<<56|uint64(len(body))), body...)
		}
		s, err := source.Loader{}.Decode("file", binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file)), source.Pick{})
		if err == nil && s.Image != nil && s.Image.Damage() == nil && !bytes.HasPrefix(s.Image.Bytes(), image) {
			t.Fatal("a sound image that the archive does not hold")
		}
	})
}

// BenchmarkTenTimesTheSize reports what loading and comparing cost at ten
// times the usual size, as a multiple of the usual.
func BenchmarkTenTimesTheSize(b *testing.B) {
	text := func(n int) []byte {
		out := []byte("[IB]\n")
		for i := range 300 * n {
			out = fmt.Appendf(out, "force_tx%d_ob_preemp_main = %d\n", i, i%100)
		}
		return out
	}
	image := func(n int) []byte {
		spec := testimage.Default()
		spec.INI, spec.Code = text(n), slices.Repeat([][]byte{make([]byte, 1<<20)}, n)
		return spec.Build()
	}
	empty := testimage.Default().Build()
	for name, file := range map[string]func(int) []byte{
		"ini": text, "image": image,
		"zip":  func(n int) []byte { return testimage.Zip(testimage.File{Name: "a", Data: image(n)}) },
		"mfa":  func(n int) []byte { return testimage.MFA(testimage.File{Name: "a", Data: image(n)}) },
		"dump": func(n int) []byte { return testimage.Dump(3*n<<20, 1, image(n), nil) },
	} {
		b.Run(name, func(b *testing.B) {
			var spent [2]time.Duration
			sizes := [2][]byte{file(1), file(10)}
			for b.Loop() {
				for i, data := range sizes {
					start := time.Now()
					compare.Sources(judge.Must(source.Loader{}.Decode("a", empty, source.Pick{})), judge.Must(source.Loader{}.Decode("b", data, source.Pick{})))
					spent[i] += time.Since(start)
				}
			}
			b.ReportMetric(float64(spent[1])/float64(spent[0]), "x-for-10")
		})
	}
}
