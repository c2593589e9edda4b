package cmd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"fwkit/internal/render"
)

// format is an output format.
type format string

const (
	formatText format = "text"
	formatJSON format = "json"
)

// choice is a flag that takes one of a few words, in any letter case.
type choice[T ~string] struct {
	target  *T
	allowed []T
}

func (c choice[T]) String() string { return string(*c.target) }
func (c choice[T]) Type() string   { return "name" }

func (c choice[T]) Set(text string) error {
	value := T(strings.ToLower(strings.TrimSpace(text)))
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("choose from %s", strings.Join(words(c.allowed), ", "))
	}
	*c.target = value
	return nil
}

// choices is a flag that takes several, repeated or with commas.
type choices[T ~string] struct {
	target  *[]T
	allowed []T
}

func (c choices[T]) String() string { return strings.Join(words(*c.target), ",") }
func (c choices[T]) Type() string   { return "name" }

func (c choices[T]) Set(text string) error {
	for part := range strings.SplitSeq(text, ",") {
		var value T
		if err := (choice[T]{&value, c.allowed}).Set(part); err != nil {
			return err
		}
		*c.target = append(*c.target, value)
	}
	return nil
}

func words[T ~string](values []T) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = string(value)
	}
	return texts
}

func choicesFlag[T ~string](command *cobra.Command, target *[]T, name, usage string, allowed ...T) {
	command.Flags().Var(choices[T]{target, allowed}, name, usage)
	completeFlag(command, name, cobra.FixedCompletions(words(allowed), cobra.ShellCompDirectiveNoFileComp))
}

// formatFlag adds --format with text, json and any others.
func (a *app) formatFlag(command *cobra.Command, others ...format) {
	allowed := append([]format{formatText, formatJSON}, others...)
	a.format = formatText
	command.Flags().Var(choice[format]{&a.format, allowed}, "format", strings.Join(words(allowed), ", "))
	completeFlag(command, "format", cobra.FixedCompletions(words(allowed), cobra.ShellCompDirectiveNoFileComp))
}

func (a *app) mapFlag(command *cobra.Command) {
	command.Flags().StringArrayVar(&a.mapFiles, "map", nil, "use a field map `file` from fwkit learn")
}

// report prints value as JSON if that was asked for, and calls text otherwise.
func report[T any](a *app, value T, text func()) error {
	if a.format == formatJSON {
		return render.JSON(a.out, value)
	}
	text()
	return nil
}
