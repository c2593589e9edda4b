//go:build unix

package mstflint

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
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
		if cause, _ := CauseOf(err); cause != Flooded {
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

func TestRealToolsTakeEveryCommandLine(t *testing.T) {
	tool := judge.Must(Find(judge.Program(t, "mstflint")))
	dir := t.TempDir()
	device := filepath.Join(dir, "missing")
	file := filepath.Join(dir, "image.bin")
	if err := os.WriteFile(file, testimage.Default().Build(), 0o600); err != nil {
		t.Fatal(err)
	}
	// A tool that fails to open the device has accepted the rest of its command line.
	reachesDevice := func(what string, err error) {
		t.Helper()
		if err == nil || !strings.Contains(strings.ToLower(err.Error()), "open") {
			t.Errorf("%s: %v", what, err)
		}
	}
	if release := judge.Must(tool.Release(t.Context())); release.Major != 4 {
		t.Error(release)
	}
	_, err := tool.Query(t.Context(), device)
	if cause, _ := CauseOf(err); cause != CannotOpen {
		t.Error("query:", err)
	}
	_, err = tool.Hardware(t.Context(), device)
	if cause, _ := CauseOf(err); cause != CannotOpen {
		t.Error("hw query:", err)
	}
	_, err = tool.ReadImage(t.Context(), device, dir)
	reachesDevice("ri", err)
	_, err = tool.Settings(t.Context(), device)
	reachesDevice("mstconfig q", err)
	_, err = tool.Defaults(t.Context(), device)
	reachesDevice("mstconfig -e q", err)
	reachesDevice("mstconfig set", tool.Store(device, nil, []Assignment{{"LINK_TYPE_P1", 2}, {"NUM_OF_VFS", 8}}))
	reachesDevice("mstconfig reset", tool.Reset(device, nil))

	none := fwimage.NoGUID
	for _, guids := range []*[4]fwimage.GUID{nil, {8, 9, 10, 11}, {none, none, none, none}} {
		for _, macs := range []*[2]fwimage.MAC{nil, {8, 9}, {8, 16}} {
			for flags := range 8 {
				burn := Burn{
					Device: device, File: file, GUIDs: guids, MACs: macs,
					AllowPSIDChange: flags&1 != 0, NoFailsafe: flags&2 != 0, VSDFromFile: flags&4 != 0,
				}
				err := judge.Must(tool.Start(burn)).Wait(func(int) {})
				if cause, _ := CauseOf(err); cause != CannotOpen {
					t.Errorf("%v: %v", burn.Args(), err)
				}
			}
		}
	}
}
