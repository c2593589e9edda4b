//go:build unix

package mstflint

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"fwkit/internal/testkit/judge"
)

// scriptTool returns a Tool that is a shell script.
func scriptTool(t *testing.T, script string) Tool {
	path := filepath.Join(t.TempDir(), "mstflint")
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	return judge.Must(Find(path))
}

// mustAllocateLittle fails if work allocates as much memory as the junk that it is given.
func mustAllocateLittle(t *testing.T, work func()) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 20<<20 {
		t.Errorf("%d MiB were allocated", allocated>>20)
	}
}

func TestEndlessAnswerIsStopped(t *testing.T) {
	tool := scriptTool(t, "exec "+judge.Program(t, "yes")+" junk")
	mustAllocateLittle(t, func() {
		_, err := tool.Query(t.Context(), "card")
		if !Failed(err, Flooded) {
			t.Error(err)
		}
	})
}

func TestHugeImageIsRefused(t *testing.T) {
	tool := scriptTool(t, judge.Program(t, "dd")+` if=/dev/null of="$4" bs=1048576 seek=600`)
	mustAllocateLittle(t, func() {
		if _, err := tool.ReadImage(t.Context(), "card", t.TempDir()); err == nil || !strings.Contains(err.Error(), "limit") {
			t.Error(err)
		}
	})
}

func TestBurnThatPrintsJunkRunsToItsEnd(t *testing.T) {
	tool := scriptTool(t, judge.Program(t, "head")+" -c 40000000 /dev/zero; exit 1")
	mustAllocateLittle(t, func() {
		burning := judge.Must(tool.Start(Burn{Device: "card", File: filepath.Join(t.TempDir(), "image.bin")}))
		if err := burning.Wait(func(int) {}); err == nil || !strings.Contains(err.Error(), "exit status 1") {
			t.Error(err)
		}
	})
}

func TestFlintGoesWithMlxconfig(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"flint", "mstflint", "mlxconfig", "mstconfig"} {
		script := "#!/bin/sh\necho Configurations:\necho PROGRAM " + name + "\n"
		if err := os.WriteFile(filepath.Join(dir, name), []byte(script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for name, want := range map[string]string{"flint": "mlxconfig", "mstflint": "mstconfig"} {
		tool := judge.Must(Find(filepath.Join(dir, name)))
		if got := judge.Must(tool.Settings(t.Context(), "card"))["PROGRAM"]; got != want {
			t.Errorf("%s goes with %s", name, got)
		}
	}
}
