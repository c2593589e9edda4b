//go:build linux

// Command bench times fwkit beside mstflint on an image, whole processes, in one
// run: go run ./internal/tools/bench IMAGE. docs/speed.md has its results.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"text/tabwriter"
	"time"
)

const batch = 1000

type job struct {
	name         string
	ours, theirs []string
	rounds       int
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./internal/tools/bench IMAGE")
	}
	if err := run(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(image string) error {
	dir, err := os.MkdirTemp("", "fwkit-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	copies, err := prepare(dir, image)
	if err != nil {
		return err
	}
	verify, theirVerify := []string{"./fwkit", "verify", "0.bin"}, []string{"mstflint", "-i", "0.bin", "v"}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "job\tfwkit\tbeside\ttimes as fast\tpeak memory")
	for _, j := range []job{
		{"verify, beside mstflint v", verify, theirVerify, 100},
		{"verify, beside fwkit --version", verify, []string{"./fwkit", "--version"}, 300},
		{"diff, beside diff of two dc", []string{"./fwkit", "diff", "0.bin", "fast.bin"}, []string{"bash", "-c", "diff <(mstflint -i 0.bin dc) <(mstflint -i fast.bin dc)"}, 100},
		{"patch, beside mstflint v", []string{"./fwkit", "patch", "--profile", "56gbe", "--force", "-o", "out.bin", "0.bin"}, theirVerify, 100},
		{fmt.Sprint("verify ", batch, ", beside a loop"), append([]string{"./fwkit", "verify"}, copies...),
			append([]string{"bash", "-c", `for f; do mstflint -i "$f" v; done`, "loop"}, copies...), 1},
	} {
		ours, theirs, peak, err := j.measure(dir)
		if err != nil {
			return err
		}
		fmt.Fprintf(table, "%s\t%.1f ms\t%.1f ms\t%.2f\t%d MB\n", j.name, ours.Seconds()*1000, theirs.Seconds()*1000, float64(theirs)/float64(ours), peak>>10)
	}
	return table.Flush()
}

// prepare builds fwkit as a release is built, and makes the files to work on.
func prepare(dir, image string) (copies []string, err error) {
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", dir, "./cmd/fwkit")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	data, err := os.ReadFile(image)
	if err = errors.Join(err, build.Run()); err != nil {
		return nil, err
	}
	for i := range batch {
		copies = append(copies, fmt.Sprint(i, ".bin"))
		if err := os.WriteFile(filepath.Join(dir, copies[i]), data, 0o600); err != nil {
			return nil, err
		}
	}
	syscall.Sync() // or patch would wait for these to reach the disk
	_, _, err = timed(dir, []string{"./fwkit", "patch", "--profile", "56gbe", "-o", "fast.bin", "0.bin"})
	return copies, err
}

// measure alternates the two commands, so that a busy machine slows both.
func (j job) measure(dir string) (ours, theirs time.Duration, peakKB int64, err error) {
	var times [2][]time.Duration
	for range j.rounds {
		for side, command := range [][]string{j.ours, j.theirs} {
			spent, memory, err := timed(dir, command)
			if err != nil {
				return 0, 0, 0, err
			}
			if times[side] = append(times[side], spent); side == 0 {
				peakKB = max(peakKB, memory)
			}
		}
	}
	median := func(all []time.Duration) time.Duration { return slices.Sorted(slices.Values(all))[len(all)/2] }
	return median(times[0]), median(times[1]), peakKB, nil
}

func timed(dir string, args []string) (spent time.Duration, peakKB int64, err error) {
	command := exec.Command(args[0], args[1:]...)
	command.Dir = dir
	start := time.Now()
	err = command.Run()
	spent = time.Since(start)
	diffs := args[1] == "diff" || (args[0] == "bash" && len(args) == 3)
	if err != nil && (!diffs || command.ProcessState.ExitCode() != 1) {
		return 0, 0, fmt.Errorf("%.60s: %w", command, err)
	}
	return spent, command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss, nil
}
