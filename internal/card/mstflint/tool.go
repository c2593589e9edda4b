// Package mstflint runs the one program that touches a card, without a shell,
// and reads what it prints.
//
// Find gives a Tool. Its Query, Hardware, ReadImage and Settings only read, and
// end when their context does. Start burns, and nothing ends it.
package mstflint

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Tool is an installed mstflint, or the vendor's flint.
type Tool struct {
	Path string
	// Timeout ends a query that hangs. Reading an image gets four times as long.
	Timeout time.Duration
}

// ErrMissing reports that there is no mstflint.
var ErrMissing = errors.New("mstflint is not installed; install it (apt install mstflint), or name it or flint with --mstflint")

// Find takes the program at path, or else mstflint or flint from PATH.
func Find(path string) (Tool, error) {
	names := []string{"mstflint", "flint"}
	if path != "" {
		names = []string{path}
	}
	for _, name := range names {
		if found, err := exec.LookPath(name); err == nil {
			found, err = filepath.Abs(found)
			return Tool{Path: found, Timeout: 30 * time.Second}, err
		}
	}
	if path != "" {
		return Tool{}, fmt.Errorf("%s is no program that can be run: %w", path, ErrMissing)
	}
	return Tool{}, ErrMissing
}

// Cause sorts the ways in which a call fails.
type Cause int

// The causes.
const (
	// Refused is any other error that mstflint reports, as of an unreadable flash.
	Refused Cause = iota
	CannotOpen
	Locked
	Crashed
	Hung
)

// Failure is a call that did not succeed.
type Failure struct {
	Cause Cause
	Said  string
}

func (f *Failure) Error() string {
	switch f.Cause {
	case Locked:
		return "the card's flash lock is held, by a running mstflint or by one that was killed; `fwkit doctor` says what to do"
	case Crashed:
		return "mstflint crashed (" + f.Said + "); `fwkit doctor` tells whether its release is reported to crash"
	case Hung:
		return "mstflint did not answer within " + f.Said
	case CannotOpen:
		return "mstflint: " + f.Said + " (run as root; `fwkit doctor` looks for the cause)"
	}
	return "mstflint: " + f.Said
}

// CauseOf returns the cause of a Failure.
func CauseOf(err error) (Cause, bool) {
	failure, ok := errors.AsType[*Failure](err)
	if !ok {
		return Refused, false
	}
	return failure.Cause, true
}

func run(ctx context.Context, timeout time.Duration, program string, args ...string) (string, error) {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	command := exec.CommandContext(limited, program, args...)
	detach(command)
	// mstflint frees the card's lock on an interrupt, and not when it is killed.
	command.Cancel = func() error { return interrupt(command.Process) }
	command.WaitDelay = 3 * time.Second
	output, err := command.CombinedOutput()
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case limited.Err() != nil:
		return "", &Failure{Hung, timeout.String()}
	}
	return string(output), failureOf(string(output), err)
}

// failureOf reads errors from the output, where mstflint prints them, even in mid-line.
func failureOf(output string, err error) error {
	exit, exited := errors.AsType[*exec.ExitError](err)
	if !exited {
		return err
	}
	if code := exit.ExitCode(); code < 0 || code > 128 {
		return &Failure{Crashed, exit.String()}
	}
	failure := &Failure{Refused, exit.String()}
	if _, said, found := strings.Cut(output, "-E- "); found {
		said, _, _ = strings.Cut(said, "\n")
		failure.Said = strings.TrimSpace(said)
	}
	switch {
	case strings.Contains(output, "Flash semaphore"):
		failure.Cause = Locked
	case strings.Contains(output, "Cannot open Device"), strings.Contains(output, "Failed to open Device"): // hw query says the latter
		failure.Cause = CannotOpen
	}
	return failure
}

// Release is mstflint's version.
type Release struct{ Major, Minor int }

func (r Release) String() string { return fmt.Sprintf("%d.%d", r.Major, r.Minor) }

// Crashes reports a release that is reported to crash on ConnectX-3.
func (r Release) Crashes() bool { return r.Major == 4 && slices.Contains([]int{30, 31, 33}, r.Minor) }

// CanConfigure reports a release whose mstconfig still knows ConnectX-3.
func (r Release) CanConfigure() bool { return r.Major < 4 || (r.Major == 4 && r.Minor < 26) }

// Release asks for the version.
func (t Tool) Release(ctx context.Context) (Release, error) {
	output, err := run(ctx, t.Timeout, t.Path, "-v")
	if err != nil {
		return Release{}, err
	}
	return parseRelease(output)
}

func parseRelease(output string) (Release, error) {
	for word := range strings.FieldsSeq(output) {
		var r Release
		if _, err := fmt.Sscanf(word, "%d.%d", &r.Major, &r.Minor); err == nil {
			return r, nil
		}
	}
	return Release{}, fmt.Errorf("no version in %.60q", output)
}

// ReadImage reads the card's live image, through a file in dir. mstflint checks
// no CRC on the way.
func (t Tool) ReadImage(ctx context.Context, device, dir string) ([]byte, error) {
	path := filepath.Join(dir, "read.bin")
	defer os.Remove(path)
	if _, err := run(ctx, 4*t.Timeout, t.Path, "-d", device, "ri", path); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(path)
	if err == nil && len(data) == 0 {
		err = errors.New("mstflint wrote an empty file; is the disk full?")
	}
	return data, err
}
