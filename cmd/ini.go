package cmd

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"fwkit/internal/compare/canonical"
	"fwkit/internal/source"
)

func (a *app) iniCommand() *cobra.Command {
	var sorted bool
	command := &cobra.Command{
		Use:   "ini SOURCE",
		Short: "Print the INI text, byte for byte",
		Long: `Print the INI text, byte for byte.

--canonical is for git's textconv: keys sorted, values normalised, and no
comments but the text-only marks. An image adds all else that it holds. So that
git goes on, a file that is no firmware is printed as it is, or as a digest.`,
		Example: `  fwkit ini dell.bin > dell.ini
  fwkit ini mcx354a-fcc
  fwkit ini --canonical dell.bin`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeSources,
		RunE: func(_ *cobra.Command, args []string) error {
			if sorted {
				return a.canonicalINI(args[0])
			}
			return a.ini(args[0])
		},
	}
	command.Flags().BoolVar(&sorted, "canonical", false, "print the one form that all spellings share")
	a.psidFlag(command)
	return command
}

func (a *app) ini(name string) error {
	s, err := a.loader.Load(name, a.pick)
	if err != nil {
		return err
	}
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

func (a *app) canonicalINI(name string) error {
	data, err := a.loader.Read(name, source.MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		board, err := a.loader.Load(name, a.pick)
		if err == nil {
			a.out.Raw(canonical.Of(board))
		}
		return err
	}
	if err == nil {
		a.out.Raw(canonical.OfFile(a.loader, name, data, a.pick))
	}
	return err
}
