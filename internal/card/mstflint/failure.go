package mstflint

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// Cause sorts the ways in which a call fails.
type Cause int

// The causes.
const (
	// Refused is any other error that the program reports, such as an unreadable flash.
	Refused Cause = iota
	// NoImage means that the flash has no image's magic.
	NoImage
	// NotWritten means that a block read back wrong after it was written.
	NotWritten
	CannotOpen
	NoFlash
	UnknownFlash
	// NoFilter means that the seccomp filter could not be set up.
	NoFilter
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
		return "the card's flash is locked by an mstflint that is still running or was killed"
	case NoFlash:
		return "the card's chip answers, and mstflint finds no flash chip behind it"
	case UnknownFlash:
		return "mstflint does not know the card's flash chip (" + f.Said + ")"
	case NoFilter:
		return "this release of mstflint cannot reach a ConnectX-3 without a seccomp filter, and " + f.Said
	case Crashed:
		return fmt.Sprintf("%s crashed (%s)", f.Program, f.Said)
	case Hung:
		return fmt.Sprintf("%s did not answer within %s", f.Program, f.Said)
	case Flooded:
		return fmt.Sprintf("%s printed more than %d MiB and was stopped; check that it is the right program",
			f.Program, outputLimit>>20)
	default:
		return f.Program + ": " + f.Said
	}
}

// Failed reports whether err is a Failure with one of these causes.
func Failed(err error, causes ...Cause) bool {
	failure, ok := errors.AsType[*Failure](err)
	return ok && slices.Contains(causes, failure.Cause)
}

// signs has the words by which the programs' output shows a cause. The first that is found counts.
var signs = []struct {
	words string
	cause Cause
}{
	{"Flash semaphore", Locked},
	{"MFE_NO_FLASH_DETECTED", NoFlash},
	{"MFE_UNSUPPORTED_FLASH_TYPE", UnknownFlash},
	{"MFE_VERIFY_ERROR", NotWritten},
	{"Cannot open Device", CannotOpen},
	{"Failed to open Device", CannotOpen}, // from `hw query`
	{"No valid image found", NoImage},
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
		failure.Said = fmt.Sprintf("%.*s", longestMessage, strings.Trim(message, " .\r"))
	}
	for _, sign := range signs {
		if strings.Contains(output, sign.words) {
			failure.Cause = sign.cause
			break
		}
	}
	return failure
}

// unreadableAnswer reports a program that claimed success with output that makes no sense.
func unreadableAnswer(program, why string) error {
	return &Failure{Program: program, Cause: Refused, Said: "its answer cannot be read: " + why}
}
