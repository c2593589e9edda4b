package cmd

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"fwkit/inicfg"
	"fwkit/internal/compare"
	"fwkit/internal/source"
)

type diffOptions struct{ all, unified bool }

func (a *app) diffCommand() *cobra.Command {
	var o diffOptions
	command := &cobra.Command{
		Use:   "diff A [B]",
		Short: "Show what differs between two images, INIs or boards",
		Long: `Compare two sources by key and value, the dangerous changes first. Order,
spacing, comments and the spelling of a value are no difference. Two images are
also compared in code, ROM, identity, header words and compiled settings.

With one operand, compare the built-in board of its PSID, or else the nearest
one, with it. Exits 1 if there is a difference.`,
		Example: `  fwkit diff dell.bin mcx354a.bin
  fwkit diff --all dell.bin mcx353a-fcc
  fwkit diff --unified dell.bin mcx354a.bin`,
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: completeSources,
		RunE:              func(_ *cobra.Command, args []string) error { return a.diff(args, o) },
	}
	command.Flags().BoolVar(&o.all, "all", false, "fold nothing: list SerDes keys and each port")
	command.Flags().BoolVarP(&o.unified, "unified", "u", false, "print a line diff of the texts, for patch(1)")
	a.mapFlag(command)
	a.formatFlag(command)
	command.MarkFlagsMutuallyExclusive("unified", "format")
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
	if err := report(a, r, func() { a.out.Diff(r, o.all) }); err != nil {
		return err
	}
	return findings(r.Differs)
}

func (a *app) diffOperands(names []string) (from, to *source.Source, err error) {
	if len(names) == 2 && names[0] == source.Stdin && names[1] == source.Stdin {
		return nil, nil, errors.New("only one side can be standard input")
	}
	if from, err = a.loader.LoadConfig(names[0]); err != nil {
		return nil, nil, err
	}
	if len(names) == 2 {
		if to, err = a.loader.LoadConfig(names[1]); err == nil {
			a.notes(from, to)
		}
		return from, to, err
	}
	if from.Config == nil {
		return nil, nil, fmt.Errorf("%s has no INI text to compare with a board; give a second image", from.Name)
	}
	board, why := from.Counterpart()
	a.notes(from)
	a.errOut.Note(fmt.Sprintf("comparing with the built-in board %s, %s", board.Name, why))
	return board, from, nil
}
