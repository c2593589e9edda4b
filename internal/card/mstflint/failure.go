package mstflint

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
)

// Cause sorts the ways in which a call fails.
type Cause int

// The causes.
const (
	// Refused is any other error that the program reports, such as an unreadable flash.
	Refused Cause = iota
	CannotOpen
	Locked
	Crashed
	Hung
	// Flooded means that the program printed far more than any real answer holds.
	Flooded
)

// Failure is a call that did not succeed.
type Failure struct {
	// Program is "mstflint" or "mstconfig".
	Program string
	Cause   Cause
	// Said is the program's own error message, or else how it ended.
	Said string
}

func (f *Failure) Error() string {
	switch f.Cause {
	case Locked:
		return "the card's flash is locked by an mstflint that is still running or was killed; " +
			"`fwkit doctor` says what to do"
	case Crashed:
		return fmt.Sprintf("%s crashed (%s); `fwkit doctor` says whether its release is known to do that",
			f.Program, f.Said)
	case Hung:
		return fmt.Sprintf("%s did not answer within %s", f.Program, f.Said)
	case Flooded:
		return fmt.Sprintf("%s printed more than %d MiB and was stopped; check that it is the right program",
			f.Program, outputLimit>>20)
	case CannotOpen:
		return fmt.Sprintf("%s: %s (it needs root; `fwkit doctor` looks for other causes)", f.Program, f.Said)
	default:
		return f.Program + ": " + f.Said
	}
}

// CauseOf returns the cause of a Failure, and whether err is one.
func CauseOf(err error) (Cause, bool) {
	failure, ok := errors.AsType[*Failure](err)
	if !ok {
		return Refused, false
	}
	return failure.Cause, true
}

// failureOf explains how a program ended. It looks for the error in all of the output,
// because mstflint prints errors to standard output, even in the middle of a line.
func failureOf(program, output string, err error) error {
	const (
		lastOrdinaryCode = 128 // a shell wrapper reports a signal with a higher code
		longestMessage   = 400
	)
	exit, exited := errors.AsType[*exec.ExitError](err)
	if !exited {
		return err
	}
	failure := &Failure{Program: program, Cause: Refused, Said: exit.String()}
	if code := exit.ExitCode(); code < 0 || code > lastOrdinaryCode {
		failure.Cause = Crashed
		return failure
	}
	if _, rest, found := strings.Cut(output, "-E- "); found {
		message, _, _ := strings.Cut(rest, "\n")
		failure.Said = fmt.Sprintf("%.*s", longestMessage, strings.TrimSpace(message))
	}
	switch {
	case strings.Contains(output, "Flash semaphore"):
		failure.Cause = Locked
	case strings.Contains(output, "Cannot open Device"):
		failure.Cause = CannotOpen
	case strings.Contains(output, "Failed to open Device"): // the words of `hw query`
		failure.Cause = CannotOpen
	}
	return failure
}

// unreadableAnswer reports a program that claimed success with output that makes no sense.
func unreadableAnswer(program, why string) error {
	return &Failure{Program: program, Cause: Refused, Said: "its answer cannot be read: " + why}
}
