package finding

import (
	"errors"
	"fmt"
	"strings"
)

// Step is something for the user to do, with the command for it if there is one.
type Step struct {
	Text    string  `json:"text"`
	Command Command `json:"command,omitzero"`
}

// Say returns a step that has no command.
func Say(text string) Step { return Step{Text: text} }

// Run returns a step that runs another program than fwkit.
func Run(text, program string, args ...string) Step {
	return Step{Text: text, Command: Command{Program: program, Args: args}}
}

// AsRoot returns the step with a command that needs root.
func (s Step) AsRoot() Step {
	s.Command.AsRoot = true
	return s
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

// InOneMessage is WithSteps for a place that has room for one message only.
func InOneMessage(cause error, steps ...Step) error {
	var sentences []string
	for i, step := range steps {
		sentence := step.Text
		if !step.Command.IsZero() {
			sentence += " `" + step.Command.String() + "`"
		}
		if !step.Command.IsZero() && i < len(steps)-1 {
			sentence += "."
		}
		sentences = append(sentences, sentence)
	}
	return fmt.Errorf("%w. %s", cause, strings.Join(sentences, " "))
}
