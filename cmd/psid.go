package cmd

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"fwkit/psid"
)

// catalogResult is what the catalog has for a query.
type catalogResult struct {
	Boards       []psid.Entry      `json:"boards"`
	CrossFlashes []psid.CrossFlash `json:"cross_flashes"`
}

func (a *app) psidCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "psid QUERY",
		Short: "Look up a PSID or part number, and reported cross-flashes",
		Long: `Look up a board by its PSID, by the part number or model name on its sticker, or
by any part of them. If nothing matches, the exit code is 1. The catalog is
incomplete, so that does not mean that something is wrong with the board.

Guide: fwkit help cross-flash`,
		Example: `  fwkit psid DEL1110001023
  fwkit psid MCX354A-FCBT
  fwkit psid 544+FLR`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeWith(cobra.ShellCompDirectiveNoFileComp, psids),
		RunE: func(_ *cobra.Command, args []string) error {
			return a.searchCatalog(strings.Join(args, " "))
		},
	}
	a.formatFlag(command)
	return command
}

func (a *app) searchCatalog(query string) error {
	found := catalogResult{Boards: psid.Search(query), CrossFlashes: psid.CrossFlashes(query)}
	named := psid.Find(query)
	for _, entry := range named {
		if entry.PSID == "" { // Search has given the others.
			found.Boards = append(found.Boards, entry)
		}
	}
	show := func() {
		a.out.Catalog(found.Boards, found.CrossFlashes)
		if len(named) > 1 {
			a.out.BoardChoices(named)
		}
	}
	if err := report(a, found, show); err != nil {
		return err
	}
	if unknown := (&psid.NameError{Name: query}); len(found.Boards) == 0 && unknown.HasReason() {
		return exitError{code: exitFindings, cause: unknown}
	}
	if len(found.Boards)+len(found.CrossFlashes) == 0 {
		missing := fmt.Errorf("%s is not in the catalog, which is incomplete. "+
			"To see how a board describes itself, run `fwkit info` on its image", query)
		return exitError{code: exitFindings, cause: missing}
	}
	return nil
}

func psids() []string {
	var all []string
	for _, entry := range psid.All() {
		all = append(all, entry.PSID)
	}
	return all
}
