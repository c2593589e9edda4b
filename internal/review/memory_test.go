package review_test

import (
	"fmt"
	"runtime"
	"testing"

	"fwkit/internal/testkit/judge"
)

func liveBytes() int64 {
	runtime.GC()
	runtime.GC() // The second run empties the pools of the standard library.
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestAReportKeepsNeitherImagesNorTexts(t *testing.T) {
	const copies = 10
	r := newRepo(t)
	writeAll := func(image, text []byte) {
		for i := range copies {
			r.write(fmt.Sprintf("image%d.bin", i), image)
			r.write(fmt.Sprintf("text%d.ini", i), text)
		}
		r.commit()
	}
	writeAll(stockImage(), stockINI())
	writeAll(stockImage(otherWiring), stockINI(otherWiring))
	r.git("rm", "-qr", ".")
	r.commit()
	judge.Must(r.review("HEAD~2..HEAD~")) // This loads what all reviews share.

	limit := int64(len(stockINI()))
	for _, span := range []string{"HEAD~3..HEAD~2", "HEAD~2..HEAD~", "HEAD~..HEAD"} {
		report := judge.Must(r.review(span))
		files := int64(len(report.Files))
		withFiles := liveBytes()
		report.Files = nil
		if perFile := (withFiles - liveBytes()) / files; perFile > limit {
			t.Errorf("%s: the report keeps %d bytes for each file", span, perFile)
		}
		runtime.KeepAlive(report)
	}
}
