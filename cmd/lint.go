package cmd

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"fwkit/internal/compare"
	"fwkit/internal/finding"
	"fwkit/internal/inspect/lint"
	"fwkit/internal/review/gitrepo"
)

type lintOptions struct {
	policy compare.Policy
	allow  []finding.Check
	card   cardOptions
}

func (a *app) lintCommand() *cobra.Command {
	var o lintOptions
	command := &cobra.Command{
		Use:   "lint SOURCE...",
		Short: "Find mistakes in a configuration",
		Long: `Find typos, misplaced and repeated keys, values that do not fit, and settings
that contradict each other, the image, the catalog or the firmware's rules. Each
finding names its rule, which --allow switches off. Exits 1 on any finding.

Guide: fwkit help lint-guide`,
		Example: `  fwkit lint dell.ini mcx354a.bin
  fwkit lint --allow one-port-only --format github dell.ini
  fwkit lint -d 04:00.0`,
		Args:              o.card.orOperand(cobra.MinimumNArgs(1)),
		ValidArgsFunction: completeSources,
		RunE:              func(_ *cobra.Command, args []string) error { return a.lint(args, o) },
	}
	o.card.operandFlags(command)
	failOnFlag(command, &o.policy)
	choicesFlag(command, &o.allow, "allow", "switch a rule off", lint.Waivable()...)
	a.psidFlag(command)
	a.formatFlag(command, formatMarkdown, formatGitHub)
	return command
}

// lintResult is the JSON of lint.
type lintResult struct {
	OK       bool          `json:"ok"`
	Findings lint.Findings `json:"findings"`
	// checked counts the sources that could be read.
	checked int
	code    int
}

func (a *app) lint(names []string, o lintOptions) error {
	var result lintResult
	add := func(found lint.Findings, err error) {
		if err != nil {
			a.errOut.Error(err.Error())
			result.code = exitFailed
			return
		}
		result.add(found, o)
	}
	if o.card.given() {
		add(a.lintCard(o.card))
	}
	for _, name := range names {
		add(lint.File(a.loader, name, a.pick))
	}
	result.OK = result.code == exitDone
	err := reportAs(a, result, printers{
		formatText:     func() { a.out.Lint(result.Findings, result.checked) },
		formatMarkdown: func() { a.out.LintMarkdown(result.Findings, result.checked) },
		formatGitHub:   func() { a.out.LintGitHub(result.Findings, gitrepo.PathsFromTop()) },
	})
	return cmp.Or[error](err, exitError{code: result.code})
}

func (a *app) lintCard(o cardOptions) (lint.Findings, error) {
	card, err := a.readCard(o)
	if err != nil {
		return nil, err
	}
	return lint.Source(card.Firmware)
}

func (r *lintResult) add(found lint.Findings, o lintOptions) {
	r.checked++
	for _, f := range found {
		if slices.Contains(o.allow, f.Check) {
			continue
		}
		r.Findings = append(r.Findings, f)
		if f.Check == lint.Syntax || o.policy.Stops(f.Where.Category) {
			r.code = max(r.code, exitFindings)
		}
	}
}
