package cmd

import (
	"fmt"

	"github.com/spf13/cobra"
)

func (a *app) iniCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "ini SOURCE",
		Short: "Print the INI text, byte for byte",
		Example: `  fwkit ini dell.bin > dell.ini
  fwkit ini mcx354a-fcc`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeSources,
		RunE: func(_ *cobra.Command, args []string) error {
			s, err := a.loader.Load(args[0])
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
		},
	}
	return command
}
