// Package cmd is fwkit's command line: flags, prompts, and exit codes. Run is
// its main call, and each command has a file of its own.
package cmd

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"fwkit/internal/finding"
	"fwkit/internal/firmware"
	"fwkit/internal/library"
	"fwkit/internal/render"
	"fwkit/internal/source"
)

// Exit codes.
const (
	exitDone       = 0
	exitFindings   = 1
	exitFailed     = 2
	exitRefused    = 3
	exitUnverified = 4
)

// exitError ends a command with a code. Without a cause it prints nothing.
type exitError struct {
	code  int
	cause error
}

func (e exitError) Error() string { return fmt.Sprint("exit ", e.code, ": ", e.cause) }

// findings turns "something was found" into exit 1.
func findings(found bool) error {
	if found {
		return exitError{code: exitFindings}
	}
	return nil
}

// app is what all commands share.
type app struct {
	stdin       io.Reader
	out, errOut *render.Printer
	loader      source.Loader
	pick        source.Pick
	format      format
	stopSignals func()
	mapFiles    []string
	burnt       bool // The exit code must tell the card's state, even if the output is lost.
	started     bool // The command line was accepted, so a later error is not about usage.
}

// Run carries out a command line, without the program's name, and returns the
// exit code.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := newApp(stdin, stdout, stderr)
	defer func() { a.stopSignals() }()
	root := a.rootCommand()
	checkHelpTopics(root)
	root.SetArgs(append([]string{}, args...)) // Given nil, cobra would read os.Args.
	root.SetOut(stdout)
	root.SetErr(stderr)
	command, err := root.ExecuteC()
	return a.finish(command, err)
}

// Tree returns the commands, for generating documents. Execute them with Run,
// which alone gives the exit codes.
func Tree() *cobra.Command { return newApp(os.Stdin, os.Stdout, os.Stderr).rootCommand() }

// vendor is a variable because the images of the tests have no real code.
var vendor = library.Vendor

func newApp(stdin io.Reader, stdout, stderr io.Writer) *app {
	a := &app{
		stdin:       stdin,
		out:         render.New(stdout),
		errOut:      render.New(stderr),
		loader:      source.Loader{Stdin: stdin, Vendor: vendor()},
		stopSignals: func() {},
	}
	a.loader.Stock = a.stockReader()
	return a
}

// finish prints the error that a command ended with, and returns the exit code.
func (a *app) finish(command *cobra.Command, err error) int {
	exit := exitFor(err)
	outputLost := a.out.Err() != nil
	if outputLost && exit.code < exitFailed && !a.burnt {
		exit = exitError{code: exitFailed, cause: fmt.Errorf("the output could not be written: %w", a.out.Err())}
	}
	switch {
	case exit.cause == nil:
	case a.started:
		a.errOut.Error(exit.cause.Error())
		a.errOut.Steps("", finding.StepsOf(exit.cause))
	default:
		a.printUsageError(command, exit.cause)
	}
	return exit.code
}

func exitFor(err error) exitError {
	if err == nil {
		return exitError{code: exitDone}
	}
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit
	}
	return exitError{code: exitFailed, cause: err}
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "fwkit",
		Short: "Inspect, diff, patch and flash Mellanox ConnectX-3 firmware",
		Long: `fwkit inspects, diffs, patches and flashes the firmware of Mellanox ConnectX-3
and ConnectX-3 Pro adapters.

An IMAGE may also be an archive, a raw flash dump, or stock:BOARD for the
vendor's image of a board. A SOURCE is an image, an INI file, - for standard
input, or a built-in board's name or PSID.

If a word is new to you, try "fwkit explain WORD".

Guide: fwkit help guides`,
		Example: `  sudo fwkit apply --want 40gbe,ethernet
  fwkit diff testdata/dell.bin testdata/mcx354a.bin
  fwkit patch --profile vpi testdata/dell.bin --onto testdata/mcx354a.bin`,
		Version:           version(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: a.prepare,
	}
	for _, group := range a.commandGroups() {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, command := range group.commands {
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	return root
}

// prepare runs before every command.
func (a *app) prepare(command *cobra.Command, _ []string) error {
	if err := checkFlags(command); err != nil {
		return err
	}
	a.started = true
	maps, err := a.loader.LoadMaps(a.mapFiles)
	a.loader.Maps = maps
	return err
}

// notes prints what the loader noticed while it read the sources.
func (a *app) notes(sources ...*firmware.Firmware) {
	for _, s := range sources {
		for _, note := range s.Notes {
			a.errOut.Note(s.Name + ": " + note)
		}
	}
}

// offlineLoader is the loader for work that the user has not asked to download anything for.
func (a *app) offlineLoader() source.Loader {
	loader := a.loader
	loader.Stock = library.ReadOffline
	return loader
}
