package source_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/compare"
	"fwkit/internal/compare/canonical"
	"fwkit/internal/firmware"
	"fwkit/internal/inspect/lint"
	"fwkit/internal/source"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

func decode(name string, data []byte) (*firmware.Firmware, error) {
	return source.Loader{}.Decode(name, data, source.Pick{})
}

func TestRealConsoleOutputIsNamed(t *testing.T) {
	for _, path := range judge.Must(filepath.Glob(filepath.Join(judge.Data(t, "transcripts"), "*.txt"))) {
		_, err := decode("", judge.Must(os.ReadFile(path)))
		if !errors.Is(err, fwimage.ErrForeign) || !strings.Contains(err.Error(), "console output") {
			t.Errorf("%s: %v", filepath.Base(path), err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	image := testimage.File{Name: "a.bin", Data: testimage.Default().Build()}
	bundle := testimage.File{Name: "srcs.mfa", Data: testimage.MFA(image)}
	for _, seed := range [][]byte{
		image.Data, bundle.Data, testimage.Zip(image), testimage.Tgz(image), testimage.Gzip(image.Data),
		testimage.DellBIN(image), append(testimage.Program(), testimage.Zip(bundle)...),
		[]byte("[IB]\ndo_sense = 1\n[HCA]\ntotal_vfs=0x40"),
	} {
		f.Add(seed)
	}
	other := judge.Must(decode("other", image.Data))
	f.Fuzz(func(t *testing.T, data []byte) {
		data = testimage.Reseal(bytes.Clone(data))
		if end := len(data) - 4; end > 4 && bytes.HasPrefix(data, []byte("MFAR")) {
			binary.BigEndian.PutUint32(data[end:], crc32.ChecksumIEEE(data[:end]))
		}
		s, err := decode("file", data)
		if err != nil {
			return
		}
		lint.Check(s)
		compare.Sources(other, s).Concerns()
		text := canonical.Of(s)
		if s.Kind == firmware.FromINI && len(s.Config.Settings()) > 0 && !bytes.Contains(text, []byte(`\`)) {
			if again, _ := inicfg.Parse(text); again == nil || len(inicfg.Diff(s.Config, again)) > 0 {
				t.Fatalf("the canonical text has other settings: %q", text)
			}
		}
	})
}

// FuzzMFAIndex reaches the records, which xz's own checks shield from FuzzDecode.
func FuzzMFAIndex(f *testing.F) {
	image := testimage.Default().Build()
	var index testimage.MFAIndex
	index.Add("MT_1", "part", fwimage.Version{Major: 2}, testimage.MFAPiece{Size: len(image)})
	f.Add(index.Boards, index.Contents)
	f.Fuzz(func(t *testing.T, boards, contents []byte) {
		file := append([]byte("MFAR"), make([]byte, 12)...)
		for i, body := range [][]byte{boards, contents, image} {
			sectionHeader := uint64(i+1)<<56 | uint64(len(body))
			file = binary.BigEndian.AppendUint64(file, sectionHeader)
			file = append(file, body...)
		}
		s, err := decode("file", binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file)))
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
		spec.INI = text(n)
		spec.Code = slices.Repeat([][]byte{make([]byte, 1<<20)}, n)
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
					compare.Sources(judge.Must(decode("a", empty)), judge.Must(decode("b", data)))
					spent[i] += time.Since(start)
				}
			}
			b.ReportMetric(float64(spent[1])/float64(spent[0]), "x-for-10")
		})
	}
}
