package cmd

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"fwkit/internal/compare"
	"fwkit/internal/inspect/lint"
)

type lintOptions struct {
	policy compare.Policy
	allow  []lint.Rule
}

func (a *app) lintCommand() *cobra.Command {
	var o lintOptions
	command := &cobra.Command{
		Use:   "lint SOURCE...",
		Short: "Find mistakes in a configuration",
		Long: `Find typos, misplaced and repeated keys, values that do not fit, and settings
that contradict each other, the image or the catalog. Each finding names its
rule, which --allow switches off. Exits 1 on any finding.`,
		Example: `  fwkit lint dell.ini mcx354a.bin
  fwkit lint --allow one-port-only --format github dell.ini`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeSources,
		RunE:              func(_ *cobra.Command, args []string) error { return a.lint(args, o) },
	}
	failOnFlag(command, &o.policy)
	choicesFlag(command, &o.allow, "allow", "switch a rule off", lint.Waivable()...)
	a.psidFlag(command)
	a.formatFlag(command, formatMarkdown, formatGitHub)
	return command
}

func (a *app) lint(names []string, o lintOptions) error {
	result := struct {
		OK       bool           `json:"ok"`
		Findings []lint.Finding `json:"findings"`
	}{Findings: []lint.Finding{}}
	code, read := exitDone, 0
	for _, name := range names {
		found, err := lint.File(a.loader, name, a.pick)
		if err != nil {
			a.errOut.Error(err.Error())
			code = exitFailed
			continue
		}
		read++
		for _, f := range slices.DeleteFunc(found, func(f lint.Finding) bool { return slices.Contains(o.allow, f.Rule) }) {
			if result.Findings = append(result.Findings, f); f.Rule == lint.Syntax || o.policy.Stops(f.Category) {
				code = max(code, exitFindings)
			}
		}
	}
	result.OK = code == exitDone
	err := reportAs(a, result, printers{
		formatText:     func() { a.out.Lint(result.Findings, read) },
		formatMarkdown: func() { a.out.LintMarkdown(result.Findings, read) },
		formatGitHub:   func() { a.out.LintGitHub(result.Findings) },
	})
	return cmp.Or[error](err, exitError{code: code})
}
