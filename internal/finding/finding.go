// Package finding is the one shape in which verify, lint, doctor and the gate say
// that something is wrong, and what to do about it.
//
// Each of them keeps its findings in a list type of its own, whose MarshalJSON gives
// the JSON fields that its command has promised.
package finding

import (
	"errors"

	"al.essio.dev/pkg/shellescape"

	"fwkit/inicfg"
)

// Check is the stable name of the check that made a finding. Each package that
// checks something declares its names as constants of this type.
type Check string

// Severity says how bad a finding is.
type Severity string

// The severities, the worst first.
const (
	Error   Severity = "error"
	Warning Severity = "warning" // it may be what the user wants
	Note    Severity = "note"    // worth knowing, and no problem
)

// Finding is one thing that is wrong, or worth knowing.
type Finding struct {
	Check    Check
	Severity Severity
	Where    Where
	// Message says what was found.
	Message string
	// Consequence says what happens if the user goes on all the same.
	Consequence string
	Next        []Step
	// Allowed says that the user has accepted the finding by its name.
	Allowed bool
	// Keys lists the settings that the finding is about, if there are several.
	Keys []inicfg.Change
}

// Where says what a finding is about. What does not apply is zero.
type Where struct {
	Device string
	File   string
	// Offset counts bytes from the start of an image.
	Offset int
	Line   int
	// InImage says that Line counts in the INI text inside an image.
	InImage  bool
	Section  string
	Key      string
	Category inicfg.Category
}

// Step is something for the user to do, with the command for it if there is one.
type Step struct {
	Text    string `json:"text"`
	Command string `json:"command,omitempty"`
}

// Say returns a step that has no command.
func Say(text string) Step { return Step{Text: text} }

// Run returns a step with a command, whose words are quoted for a shell.
func Run(text string, command ...string) Step {
	return Step{Text: text, Command: shellescape.QuoteCommand(command)}
}

// StepsError is a failure with what the user can do about it.
type StepsError struct {
	Cause error
	Next  []Step
}

func (e *StepsError) Error() string { return e.Cause.Error() }
func (e *StepsError) Unwrap() error { return e.Cause }

// WithSteps adds the next steps to an error.
func WithSteps(cause error, next ...Step) error { return &StepsError{Cause: cause, Next: next} }

// StepsOf returns the steps that an error carries, if any.
func StepsOf(err error) []Step {
	if withSteps, ok := errors.AsType[*StepsError](err); ok {
		return withSteps.Next
	}
	return nil
}
