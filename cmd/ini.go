package cmd

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"fwkit/internal/compare/canonical"
	"fwkit/internal/source"
)

func (a *app) iniCommand() *cobra.Command {
	var isCanonical bool
	command := &cobra.Command{
		Use:   "ini SOURCE",
		Short: "Print the INI text, byte for byte",
		Long: `Print the INI text of an image, a file or a built-in board, byte for byte.

--canonical prints a form that is made for git's textconv. The keys are sorted,
each value has one spelling, and the only comments are the text-only marks. For
an image, it also lists everything else that the image holds. A file that is
not firmware is printed as it is, or as a digest, so that git does not stop.

Guide: docs/inputs.md`,
		Example: `  fwkit ini dell.bin > dell.ini
  fwkit ini mcx354a-fcc
  fwkit ini --canonical dell.bin`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeSources,
		RunE: func(_ *cobra.Command, args []string) error {
			name := args[0]
			if isCanonical && mayComeFromGit(name) {
				return a.textconv(name)
			}
			s, err := a.loader.Load(name, a.pick)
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
	return command
}

func (a *app) printINI(s *source.Source) error {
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
