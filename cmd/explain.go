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
	var image string
	command := &cobra.Command{
		Use:   "explain KEY|TERM",
		Short: "Explain a key of the INI text, or a term such as PSID",
		Long: `For a key, show its meaning, its risk, its place in the image and its value on
the built-in boards. --image adds the value that one image runs on. For a term
such as VPI or drift, show a definition.

Guide: fwkit help glossary`,
		Example: `  fwkit explain dpdp_en
  fwkit explain ref_clk_to_use --image mcx354a.bin
  fwkit explain VPI
  fwkit explain --map learnt.map ref_clk_to_use`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeWith(cobra.ShellCompDirectiveNoFileComp, inicfg.KnownKeys, glossary.Names),
		RunE: func(_ *cobra.Command, args []string) error {
			typed := strings.Join(args, " ")
			if term, ok := glossary.Lookup(typed); ok {
				return a.explainTerm(term, typed, image)
			}
			if len(args) > 1 {
				return fmt.Errorf("%q is not in the glossary; ask for one key or term at a time", typed)
			}
			key, err := a.describeKey(args[0], image)
			if err != nil {
				return suggestTerm(typed, err)
			}
			return report(a, key, func() { a.out.Key(key) })
		},
	}
	command.Flags().StringVar(&image, "image", "", "show the key's compiled value in this `IMAGE`")
	a.psidFlag(command)
	a.mapFlag(command)
	a.formatFlag(command)
	return command
}

// describeKey adds the key's value in an image, if one is named.
func (a *app) describeKey(name, image string) (inspect.Key, error) {
	key, err := inspect.OfKey(name, a.loader.Maps)
	if err != nil || image == "" {
		return key, err
	}
	s, err := a.loader.LoadImage(image, a.pick)
	if err != nil {
		return key, err
	}
	a.notes(s)
	key.ReadIn(s)
	return key, nil
}
