package cmd

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"fwkit/psid"
)

func (a *app) psidCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "psid QUERY",
		Short: "Look up a PSID or part number, and reported cross-flashes",
		Long: `Look up a PSID, or any part of a PSID, vendor or part number. The catalog is
incomplete, so no match, which exits 1, says nothing against a board.`,
		Example: `  fwkit psid DEL1110001023
  fwkit psid mcx354a`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: offer(cobra.ShellCompDirectiveNoFileComp, psids),
		RunE: func(_ *cobra.Command, args []string) error {
			query := strings.Join(args, " ")
			found := struct {
				Boards       []psid.Entry      `json:"boards"`
				CrossFlashes []psid.CrossFlash `json:"cross_flashes"`
			}{psid.Search(query), psid.CrossFlashes(query)}
			if err := report(a, found, func() { a.out.Catalog(found.Boards, found.CrossFlashes) }); err != nil {
				return err
			}
			if len(found.Boards)+len(found.CrossFlashes) == 0 {
				return exitError{exitFindings, fmt.Errorf("%s is not in the catalog, which is incomplete; `fwkit info IMAGE` reads a board's own description", query)}
			}
			return nil
		},
	}
	a.formatFlag(command)
	return command
}

func psids() (all []string) {
	for _, entry := range psid.All() {
		all = append(all, entry.PSID)
	}
	return all
}
