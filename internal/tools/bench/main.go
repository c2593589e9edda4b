//go:build linux

// Command bench times whole processes of fwkit and mstflint on the same image, in one run:
// go run ./internal/tools/bench IMAGE. Its results are in docs/speed.md.
package main

import (
	"cmp"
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

const (
	batchSize   = 1000
	batchRounds = 1 // The loop takes a minute, and is an average already.
	usualRounds = 100
)

// job is one of our commands, and the command that it is compared with.
type job struct {
	name         string
	ours, theirs []string
	rounds       int
	differs      bool // Both commands find differences, and so exit 1.
}

// cost is what a process used.
type cost struct {
	time   time.Duration
	peakKB int64
}

func jobs(copies []string) []job {
	verify := []string{"./fwkit", "verify", "0.bin"}
	theirVerify := []string{"mstflint", "-i", "0.bin", "v"}
	return []job{{
		name:   "verify, beside mstflint v",
		ours:   verify,
		theirs: theirVerify,
		rounds: usualRounds,
	}, {
		name:   "verify, beside fwkit --version",
		ours:   verify,
		theirs: []string{"./fwkit", "--version"},
		rounds: 3 * usualRounds,
	}, {
		name:    "diff, beside diff of two dc",
		ours:    []string{"./fwkit", "diff", "0.bin", "fast.bin"},
		theirs:  []string{"bash", "-c", "diff <(mstflint -i 0.bin dc) <(mstflint -i fast.bin dc)"},
		rounds:  usualRounds,
		differs: true,
	}, {
		name:   "patch, beside mstflint v",
		ours:   []string{"./fwkit", "patch", "--profile", "56gbe", "--force", "-o", "out.bin", "0.bin"},
		theirs: theirVerify,
		rounds: usualRounds,
	}, {
		name:   fmt.Sprintf("verify %d, beside a loop", batchSize),
		ours:   append([]string{"./fwkit", "verify"}, copies...),
		theirs: append([]string{"bash", "-c", `for f; do mstflint -i "$f" v; done`, "loop"}, copies...),
		rounds: batchRounds,
	}}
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
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "job\tfwkit\tbeside\ttimes as fast\tpeak memory")
	for _, j := range jobs(copies) {
		ours, theirs, err := j.measure(dir)
		if err != nil {
			return err
		}
		ratio := float64(theirs.time) / float64(ours.time)
		fmt.Fprintf(table, "%s\t%.1f ms\t%.1f ms\t%.2f\t%d MB\n",
			j.name, ours.time.Seconds()*1000, theirs.time.Seconds()*1000, ratio, ours.peakKB>>10)
	}
	return table.Flush()
}

// prepare builds fwkit as a release is built, and makes the files to work on.
func prepare(dir, image string) (copies []string, err error) {
	data, err := os.ReadFile(image)
	if err != nil {
		return nil, err
	}
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", dir, "./cmd/fwkit")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		return nil, err
	}
	for i := range batchSize {
		name := fmt.Sprint(i, ".bin")
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			return nil, err
		}
		copies = append(copies, name)
	}
	syscall.Sync() // Otherwise patch would wait for the copies to reach the disk.
	_, err = timed(dir, []string{"./fwkit", "patch", "--profile", "56gbe", "-o", "fast.bin", "0.bin"}, false)
	return copies, err
}

// measure alternates the two commands, so that a busy machine slows both.
func (j job) measure(dir string) (ours, theirs cost, err error) {
	var ourRuns, theirRuns []cost
	for range j.rounds {
		ourRun, ourErr := timed(dir, j.ours, j.differs)
		theirRun, theirErr := timed(dir, j.theirs, j.differs)
		if err := errors.Join(ourErr, theirErr); err != nil {
			return cost{}, cost{}, err
		}
		ourRuns = append(ourRuns, ourRun)
		theirRuns = append(theirRuns, theirRun)
	}
	return summary(ourRuns), summary(theirRuns), nil
}

// summary returns the median time and the highest peak of memory.
func summary(runs []cost) cost {
	slices.SortFunc(runs, func(a, b cost) int { return cmp.Compare(a.time, b.time) })
	result := runs[len(runs)/2]
	for _, one := range runs {
		result.peakKB = max(result.peakKB, one.peakKB)
	}
	return result
}

func timed(dir string, args []string, differs bool) (cost, error) {
	command := exec.Command(args[0], args[1:]...)
	command.Dir = dir
	start := time.Now()
	err := command.Run()
	spent := time.Since(start)
	foundDifferences := differs && command.ProcessState.ExitCode() == 1
	if err != nil && !foundDifferences {
		return cost{}, fmt.Errorf("%.60s: %w", command, err)
	}
	usage := command.ProcessState.SysUsage().(*syscall.Rusage)
	return cost{time: spent, peakKB: usage.Maxrss}, nil
}
