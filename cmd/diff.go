package cmd

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"fwkit/inicfg"
	"fwkit/internal/compare"
	"fwkit/internal/source"
)

type diffOptions struct {
	all, unified bool
	policy       compare.Policy
}

func (a *app) diffCommand() *cobra.Command {
	var o diffOptions
	command := &cobra.Command{
		Use:   "diff A [B]",
		Short: "Show what differs between two images, INIs or boards",
		Long: `Compare two sources by key and value, the dangerous changes first. Order,
spacing, comments and the spelling of a value are no difference. Two images are
also compared in code, ROM, identity, header words and compiled settings.

With one operand, compare the built-in board of its PSID, or else the nearest
one, with it.

Exits 1 if there is a difference. --fail-on limits that to keys of some
categories; code, rom, header, unexplained and drift still fail, unless --allow
names them.`,
		Example: `  fwkit diff dell.bin mcx354a.bin
  fwkit diff --all dell.bin mcx353a-fcc
  fwkit diff --unified dell.bin mcx354a.bin`,
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: completeSources,
		RunE:              func(_ *cobra.Command, args []string) error { return a.diff(args, o) },
	}
	allFlag(command, &o.all)
	command.Flags().BoolVarP(&o.unified, "unified", "u", false, "print a line diff of the texts, for patch(1)")
	policyFlags(command, &o.policy)
	a.mapFlag(command)
	a.psidFlag(command)
	a.formatFlag(command, formatMarkdown, formatGitHub)
	for _, byKey := range []string{"format", "fail-on", "allow"} {
		command.MarkFlagsMutuallyExclusive("unified", byKey)
	}
	return command
}

func (a *app) diff(names []string, o diffOptions) error {
	from, to, err := a.diffOperands(names)
	if err != nil {
		return err
	}
	if o.unified {
		lines, err := inicfg.Unified(from.Name, to.Name, from.Config.Text(), to.Config.Text())
		if err != nil {
			return err
		}
		a.out.Raw(lines)
		return findings(len(lines) > 0)
	}
	r := compare.Sources(from, to)
	result := struct {
		*compare.Report
		Failures []string `json:"failures"`
	}{r, o.policy.Judge(r)}
	err = reportAs(a, result, printers{
		formatText: func() {
			a.out.Diff(r, o.all)
			a.out.Outcome(result.Failures, o.policy)
		},
		formatMarkdown: func() { a.out.DiffMarkdown(r, o.policy, o.all) },
		formatGitHub:   func() { a.out.DiffGitHub(r, o.policy) },
	})
	return cmp.Or(err, findings(len(result.Failures) > 0))
}

func (a *app) diffOperands(names []string) (from, to *source.Source, err error) {
	if len(names) == 2 {
		if from, to, err = a.loader.LoadPair(names[0], names[1], a.pick); err == nil {
			a.notes(from, to)
		}
		return from, to, err
	}
	if from, err = a.loader.LoadConfig(names[0], a.pick); err != nil {
		return nil, nil, err
	}
	if from.Config == nil {
		return nil, nil, fmt.Errorf("%s has no INI text to compare with a board; give a second image", from.Name)
	}
	board, why := from.Counterpart()
	a.notes(from)
	a.errOut.Note(fmt.Sprintf("comparing with the built-in board %s, %s", board.Name, why))
	return board, from, nil
}
