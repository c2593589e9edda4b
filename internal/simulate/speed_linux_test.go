package simulate_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"fwkit/internal/testkit/judge"
)

// BenchmarkAgainstAskfw runs the whole command and askfw in turn on the real image, and gives the medians.
func BenchmarkAgainstAskfw(b *testing.B) {
	fwkit := buildCommand(b)
	path := judge.Data(b, "images/*MCX312B*.bin")
	image := judge.RealImage(b)

	var ours, ourCPU, theirs, theirCPU, megabytes []float64
	for b.Loop() {
		command := exec.Command(fwkit, "simulate", "--format", "json", path)
		start := time.Now()
		judge.Must(command.Output())
		ours = append(ours, time.Since(start).Seconds())
		state := command.ProcessState
		ourCPU = append(ourCPU, (state.UserTime() + state.SystemTime()).Seconds())
		megabytes = append(megabytes, float64(state.SysUsage().(*syscall.Rusage).Maxrss)/1024)

		start = time.Now()
		cpuBefore := cpuOfChildren(b)
		judge.AskfwWith(b, image, "--pci")
		theirCPU = append(theirCPU, (cpuOfChildren(b) - cpuBefore).Seconds())
		theirs = append(theirs, time.Since(start).Seconds())
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(ours), "fwkit-s")
	b.ReportMetric(median(ourCPU), "fwkit-cpu-s")
	b.ReportMetric(slices.Max(megabytes), "fwkit-MiB")
	b.ReportMetric(median(theirs), "askfw-s")
	b.ReportMetric(median(theirs)/median(ours), "times-as-fast")
	b.ReportMetric(median(theirCPU)/median(ourCPU), "times-less-cpu")
}

func cpuOfChildren(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// BenchmarkSibling runs the whole command in turn on the real image and on a sibling of it.
func BenchmarkSibling(b *testing.B) {
	fwkit := buildCommand(b)
	sibling := filepath.Join(b.TempDir(), "sibling.bin")
	if err := os.WriteFile(sibling, judge.Relink(b, judge.RealImage(b), judge.Relinking{Share: 0.1}), 0o600); err != nil {
		b.Fatal(err)
	}
	secondsFor := func(path string) float64 {
		start := time.Now()
		judge.Must(exec.Command(fwkit, "simulate", path).Output())
		return time.Since(start).Seconds()
	}
	var listed, unlisted []float64
	for b.Loop() {
		listed = append(listed, secondsFor(judge.Data(b, "images/*MCX312B*.bin")))
		unlisted = append(unlisted, secondsFor(sibling))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(listed), "listed-s")
	b.ReportMetric(median(unlisted)/median(listed), "times-as-long")
}

func buildCommand(b *testing.B) string {
	fwkit := filepath.Join(b.TempDir(), "fwkit")
	if output, err := exec.Command("go", "build", "-o", fwkit, "fwkit/cmd/fwkit").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	return fwkit
}
