package cmd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"fwkit/inicfg"
	"fwkit/internal/compare"
	"fwkit/internal/prose"
	"fwkit/internal/render"
)

// format is an output format.
type format string

const (
	formatText     format = "text"
	formatJSON     format = "json"
	formatMarkdown format = "markdown"
	formatGitHub   format = "github"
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
		return fmt.Errorf("choose from %s", strings.Join(prose.Words(c.allowed), ", "))
	}
	*c.target = value
	return nil
}

// choices is a flag that takes several such words. It can be repeated, or list them with commas.
type choices[T ~string] struct {
	target  *[]T
	allowed []T
	// short has other words for some of them.
	short map[string]T
}

func (c choices[T]) String() string { return strings.Join(prose.Words(*c.target), ",") }
func (c choices[T]) Type() string   { return "name" }

func (c choices[T]) Set(text string) error {
	for part := range strings.SplitSeq(text, ",") {
		var value T
		one := choice[T]{target: &value, allowed: c.allowed}
		if err := one.Set(cmp.Or(string(c.short[strings.ToLower(strings.TrimSpace(part))]), part)); err != nil {
			return err
		}
		*c.target = append(*c.target, value)
	}
	return nil
}

func choicesFlag[T ~string](command *cobra.Command, target *[]T, name, usage string, allowed ...T) {
	command.Flags().Var(choices[T]{target: target, allowed: allowed}, name, usage)
	completeFlag(command, name, completeList(prose.Words(allowed)))
}

// formatFlag adds --format with text, json and any others.
func (a *app) formatFlag(command *cobra.Command, others ...format) {
	allowed := append([]format{formatText, formatJSON}, others...)
	a.format = formatText
	names := prose.Words(allowed)
	command.Flags().Var(choice[format]{&a.format, allowed}, "format", strings.Join(names, ", "))
	completeFlag(command, "format", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp))
}

func (a *app) mapFlag(command *cobra.Command) {
	command.Flags().StringArrayVar(&a.mapFiles, "map", nil, "use a field map `file` from fwkit learn")
}

func (a *app) psidFlag(command *cobra.Command) {
	a.pick.Flag = "--psid"
	command.Flags().StringVar(&a.pick.PSID, "psid", "", "take the image with this `PSID` from an archive")
	completeFlag(command, "psid", completeWith(cobra.ShellCompDirectiveNoFileComp, psids))
}

func allFlag(command *cobra.Command, all *bool) {
	command.Flags().BoolVar(all, "all", false, "show everything: SerDes keys, and each port by itself")
}

func failOnFlag(command *cobra.Command, policy *compare.Policy) {
	choicesFlag(command, &policy.FailOn, "fail-on", "exit 1 only for keys of these categories", inicfg.Categories()...)
}

func policyFlags(command *cobra.Command, policy *compare.Policy, further ...compare.Concern) {
	failOnFlag(command, policy)
	concerns := append(compare.Waivable(), further...)
	choicesFlag(command, &policy.Allow, "allow", "accept a concern, such as code or drift", concerns...)
}

// printers holds the function that prints a result, for each format except JSON.
type printers map[format]func()

// reportAs prints value in the format that was asked for.
func reportAs[T any](a *app, value T, ways printers) error {
	if a.format == formatJSON {
		return render.JSON(a.out, value)
	}
	ways[a.format]()
	return nil
}

// report is reportAs for a command with text and JSON alone.
func report[T any](a *app, value T, text func()) error {
	return reportAs(a, value, printers{formatText: text})
}
