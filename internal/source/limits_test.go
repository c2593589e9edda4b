package source_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/source"
	"fwkit/internal/testkit/testimage"
)

// endless is a stream of zeros. It records the largest heap that it has seen.
type endless struct{ peakHeap atomic.Uint64 }

func (e *endless) Read(p []byte) (int, error) {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	e.peakHeap.Store(max(e.peakHeap.Load(), stats.HeapAlloc))
	return len(p), nil
}

func TestEndlessStreamsAreRefusedOneAtATime(t *testing.T) {
	runtime.GC()
	stream := &endless{}
	errs := make(chan error)
	for range 3 {
		go func() {
			_, err := source.Loader{Stdin: stream}.Load(source.Stdin, source.Pick{})
			errs <- err
		}()
	}
	for range 3 {
		wantError(t, <-errs, "limit of 64 MiB")
	}
	if peak := stream.peakHeap.Load() >> 20; peak > 90 {
		t.Errorf("the heap grew to %d MiB", peak)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want %q", err, text)
	}
}

func xzWithHugeDictionary() []byte {
	const headerAt, dictionaryAt, crcAt = 12, 16, 20
	stream := testimage.XZ([]byte("x"))
	stream[dictionaryAt] = 40
	binary.LittleEndian.PutUint32(stream[crcAt:], crc32.ChecksumIEEE(stream[headerAt:crcAt]))
	return stream
}

func mfaOfPieces(pieces ...testimage.MFAPiece) []byte {
	var index testimage.MFAIndex
	index.Add("MT_1", "part", fwimage.Version{Major: 2}, pieces...)
	return index.MFA(nil)
}

func TestLimitsAreRefusedCheaply(t *testing.T) {
	zlibBomb := testimage.Default()
	zlibBomb.INI = bytes.Repeat([]byte{'\n'}, 2<<20)
	manySections := testimage.Default()
	manySections.Extra = make([]fwimage.Section, 2000)
	zeros := testimage.File{Name: "a.bin", Data: make([]byte, 31<<20)}
	paddedImage := testimage.File{Name: "a.bin", Data: append(testimage.Default().Build(), make([]byte, 33<<20)...)}
	empty := testimage.XZ(nil)
	for cause, data := range map[string][]byte{
		"past the limit of 1 MiB":         zlibBomb.Build(),
		"limit of 1024 sections":          manySections.Build(),
		"the limit for an INI is 50000":   bytes.Repeat([]byte{'\n'}, 1<<20),
		"an archive with no such image":   testimage.Tgz(slices.Repeat([]testimage.File{zeros}, 5)...),
		"larger than the limit of 32 MiB": testimage.Tgz(paddedImage),
		"limit of 50000 files":            testimage.ZipAt(0, 0, make([]testimage.File, 50_001)...),
		"list of files past":              testimage.ZipAt(0, 0, make([]testimage.File, 150_000)...),
		"leads out":                       testimage.Zip(testimage.File{Name: `..\a.bin`}),
		"index past":                      testimage.MFAOf(testimage.XZ(zeros.Data[:9<<20]), empty, empty),
		"xz dictionary":                   testimage.MFAOf(xzWithHugeDictionary(), empty, empty),
		"limit of 32 MiB":                 mfaOfPieces(testimage.MFAPiece{Size: 1 << 30}),
		"limit of 64 GiB":                 mfaOfPieces(testimage.MFAPiece{Offset: 1 << 40, Size: 1}),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		s, err := decode("file", data)
		if err == nil {
			err = s.NeedReadableConfig()
		}
		runtime.ReadMemStats(&after)
		wantError(t, err, cause)
		// This counts all that was allocated, which is more than was ever held.
		if spent := (after.TotalAlloc - before.TotalAlloc) >> 20; spent > 80 {
			t.Errorf("%s: allocated %d MiB", cause, spent)
		}
	}
}
