package cmd

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"fwkit/internal/advise"
	"fwkit/internal/compare"
	"fwkit/internal/firmware"
	"fwkit/internal/linediff"
	"fwkit/internal/review/gitrepo"
)

type diffOptions struct {
	all, unified bool
	policy       compare.Policy
	card         cardOptions
}

func (a *app) diffCommand() *cobra.Command {
	var o diffOptions
	command := &cobra.Command{
		Use:   "diff A [B]",
		Short: "Show what differs between two images, INIs or boards",
		Long: `Compare two sources by key and value, the dangerous changes first. Order,
spacing, comments and the spelling of a value do not count. Two images are
also compared in code, ROM, identity, header words and compiled settings.

With one operand, compare the library's image of its board with it. If there is
none, a built-in board stands in, and the code is not compared. With -d, the
card is A.

Exits 1 if there is a difference. --fail-on limits that to keys of some
categories; code, rom, header, unexplained and drift still fail, unless --allow
names them.

Guide: fwkit help review-guide`,
		Example: `  fwkit diff dell.bin mcx354a.bin
  fwkit diff --all dell.bin mcx353a-fcc
  fwkit diff --unified dell.bin mcx354a.bin
  fwkit diff -d 04:00.0 stock.bin`,
		Args:              o.card.orOperand(cobra.RangeArgs(1, 2)),
		ValidArgsFunction: completeSources,
		RunE:              func(_ *cobra.Command, args []string) error { return a.diff(args, o) },
	}
	o.card.operandFlags(command)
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
	from, to, err := a.diffOperands(names, o.card)
	if err != nil {
		return err
	}
	if o.unified {
		return a.lineDiff(from, to)
	}
	r := compare.Sources(from, to)
	result := struct {
		*compare.Report
		Failures []string `json:"failures"`
	}{r, o.policy.Judge(r)}
	err = reportAs(a, result, printers{
		formatText: func() {
			a.out.Diff(r, o.all, advise.AfterDiff(r, o.card.subject(from), to))
			a.out.Outcome(result.Failures, o.policy)
		},
		formatMarkdown: func() { a.out.DiffMarkdown(r, o.policy, o.all) },
		formatGitHub:   func() { a.out.DiffGitHub(r, o.policy, gitrepo.PathsFromTop()) },
	})
	return cmp.Or(err, findings(len(result.Failures) > 0))
}

func (a *app) lineDiff(from, to *firmware.Firmware) error {
	// A missing text is not an empty one.
	if err := cmp.Or(from.NeedConfig(), to.NeedConfig()); err != nil {
		return fmt.Errorf("%w; leave out --unified to compare the compiled settings", err)
	}
	lines, err := linediff.Unified(from.Name, to.Name, from.Config.Text(), to.Config.Text())
	if err != nil {
		return err
	}
	a.out.Raw(lines)
	return findings(len(lines) > 0)
}

func (a *app) diffOperands(names []string, card cardOptions) (from, to *firmware.Firmware, err error) {
	switch {
	case len(names) == 2:
		from, to, err = a.loader.LoadPair(names[0], names[1], a.pick)
	case len(names) == 1 && card.given():
		from, to, err = a.cardAndFile(card, names[0])
	default:
		return a.boardAndOperand(names, card)
	}
	if err != nil {
		return nil, nil, err
	}
	a.notes(from, to)
	return from, to, nil
}

func (a *app) cardAndFile(card cardOptions, name string) (from, to *firmware.Firmware, err error) {
	to, err = a.loader.LoadConfig(name, a.pick)
	if err != nil {
		return nil, nil, err
	}
	from, err = a.loadOperand(card, nil, a.loader.LoadConfig)
	return from, to, err
}

func (a *app) boardAndOperand(names []string, card cardOptions) (board, operand *firmware.Firmware, err error) {
	operand, err = a.loadOperand(card, names, a.loader.LoadConfig)
	if err != nil {
		return nil, nil, err
	}
	board, what := a.loader.Counterpart(operand)
	if operand.Config == nil && board.Image == nil {
		return nil, nil, fmt.Errorf("%s has no INI text to compare with a board; give a second image", operand.Name)
	}
	a.notes(operand)
	a.errOut.Note("comparing with " + what)
	return board, operand, nil
}
