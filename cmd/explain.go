package cmd

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"fwkit/inicfg"
	"fwkit/internal/glossary"
	"fwkit/internal/inspect"
)

func (a *app) explainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "explain KEY|TERM",
		Short: "Explain a key of the INI text, or a term such as PSID",
		Long: `For a key, show its meaning, its risk, its place in the image and its value on
the built-in boards. For a term such as VPI or drift, show a definition.

Guide: docs/glossary.md`,
		Example: `  fwkit explain dpdp_en
  fwkit explain VPI
  fwkit explain --map learnt.map ref_clk_to_use`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: offer(cobra.ShellCompDirectiveNoFileComp, inicfg.KnownKeys, glossary.Names),
		RunE: func(_ *cobra.Command, args []string) error {
			typed := strings.Join(args, " ")
			if term, ok := glossary.Lookup(typed); ok {
				return a.explainTerm(term, typed)
			}
			if len(args) > 1 {
				return fmt.Errorf("%q is not in the glossary; ask for one key or term at a time", typed)
			}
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
