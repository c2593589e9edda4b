package references

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"fwkit/fwimage"
	"fwkit/internal/fieldmap"
	"fwkit/internal/source"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/simvendor"
)

// fullSize writes images with as much code and as many words as a real one has.
// With FWKIT_KEEP set they stay in that folder, for timing whole processes.
func fullSize(b *testing.B, n int) string {
	dir := filepath.Join(b.TempDir(), fmt.Sprint(n))
	if keep := os.Getenv("FWKIT_KEEP"); keep != "" {
		dir = filepath.Join(keep, fmt.Sprint(n))
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		b.Fatal(err)
	}
	vendor := simvendor.New(1, 0)
	constants := make(fwimage.Table, 700)
	for i := range constants {
		constants[i] = fwimage.Word{Address: uint32(4 * i), Value: uint32(i) * 0x9e3779b9, Mask: 0xffffffff}
	}
	for i := range n {
		spec := vendor.Spec(vendor.Board())
		spec.Tables = append(spec.Tables, constants)
		spec.Code = [][]byte{make([]byte, 680_000)}
		spec.ROM = make([]byte, 100_000)
		image := spec.Build()
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".bin")), image, 0o666); err != nil {
			b.Fatal(err)
		}
	}
	return dir
}

func BenchmarkLearningTenTimesTheImages(b *testing.B) {
	few, many := fullSize(b, 50), fullSize(b, 500)
	timed := func(dir string) float64 {
		start := time.Now()
		judge.Must(judge.Must(Load(source.Loader{}, []string{dir})).Builds[0].Study(fieldmap.Builtin()))
		return time.Since(start).Seconds()
	}
	for b.Loop() {
		fifty, fiveHundred := timed(few), timed(many)
		b.ReportMetric(fifty, "s/50-images")
		b.ReportMetric(fiveHundred/fifty, "x-for-500")
	}
}
