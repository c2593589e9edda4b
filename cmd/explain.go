package cmd

import (
	"github.com/spf13/cobra"

	"fwkit/inicfg"
	"fwkit/internal/inspect"
)

func (a *app) explainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "explain KEY",
		Short: "Show a key's meaning, risk, place and value on known boards",
		Example: `  fwkit explain dpdp_en
  fwkit explain --map learnt.map ref_clk_to_use`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: offer(cobra.ShellCompDirectiveNoFileComp, inicfg.KnownKeys),
		RunE: func(_ *cobra.Command, args []string) error {
			key, err := inspect.OfKey(args[0], a.loader.Maps)
			if err != nil {
				return err
			}
			return report(a, key, func() { a.out.Key(key) })
		},
	}
	a.mapFlag(command)
	a.formatFlag(command)
	return command
}
