package cmd

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"fwkit/internal/compare/canonical"
	"fwkit/internal/firmware"
	"fwkit/internal/source"
)

func (a *app) iniCommand() *cobra.Command {
	var isCanonical bool
	var card cardOptions
	command := &cobra.Command{
		Use:   "ini SOURCE",
		Short: "Print the INI text, byte for byte",
		Long: `Print the INI text of an image, a file or a built-in board, byte for byte.
With -d, read it from a card.

--canonical prints a form that is made for git's textconv. The keys are sorted,
each value has one spelling, and the only comments are the text-only marks. For
an image, it also lists everything else that the image holds. A file that is
not firmware is printed as it is, or as a digest, so that git does not stop.

Guide: fwkit help inputs`,
		Example: `  fwkit ini dell.bin > dell.ini
  fwkit ini mcx354a-fcc
  fwkit ini --canonical dell.bin`,
		Args:              card.orOperand(cobra.ExactArgs(1)),
		ValidArgsFunction: completeSources,
		RunE: func(_ *cobra.Command, args []string) error {
			if isCanonical && !card.given() && mayComeFromGit(args[0]) {
				return a.textconv(args[0])
			}
			s, err := a.loadOperand(card, args, a.loader.Load)
			if err != nil {
				return err
			}
			if isCanonical {
				a.out.Raw(canonical.Of(s))
				return nil
			}
			return a.printINI(s)
		},
	}
	command.Flags().BoolVar(&isCanonical, "canonical", false, "print the sorted form, for git")
	a.psidFlag(command)
	card.operandFlags(command)
	return command
}

func (a *app) printINI(s *firmware.Firmware) error {
	a.notes(s)
	if s.Text == nil && s.ConfigErr != nil {
		return s.NeedReadableConfig()
	}
	if s.Text == nil {
		return fmt.Errorf("%s has no INI text; `fwkit info` shows what it has", s.Name)
	}
	a.out.Raw(s.Text)
	return nil
}

// mayComeFromGit is false for a board, a stock image, and a bundle that is too large for memory.
func mayComeFromGit(name string) bool {
	info, err := os.Stat(name)
	return name == source.Stdin || (err == nil && info.Size() <= source.MaxSize)
}

// textconv prints something for any content, because git stops if its converter fails.
func (a *app) textconv(name string) error {
	data, err := a.loader.Read(name, source.MaxSize)
	if err != nil {
		return err
	}
	a.out.Raw(canonical.OfFile(a.loader, name, data, a.pick))
	return nil
}
