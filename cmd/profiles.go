package cmd

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"fwkit/inicfg"
	"fwkit/internal/source"
	"fwkit/profiles"
)

func (a *app) profilesCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "profiles [NAME]",
		Short: "List the built-in boards and curated patches, or show one",
		Long: `List the vendor boards whose settings are built in, and the curated patches.
With a NAME, show one in full, with the evidence for it.

Guide: fwkit help formats`,
		Example: `  fwkit profiles
  fwkit profiles vpi
  fwkit profiles mcx354a-fcc`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeWith(cobra.ShellCompDirectiveNoFileComp, boardNames, patchNames),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return a.listProfiles()
			}
			return a.showProfile(args[0])
		},
	}
	a.formatFlag(command)
	return command
}

func (a *app) listProfiles() error {
	list := struct {
		Boards  []source.Summary `json:"boards"`
		Patches []profiles.Patch `json:"patches"`
	}{Patches: profiles.Patches()}
	for _, board := range profiles.Boards() {
		list.Boards = append(list.Boards, source.Summarize(source.OfBoard(board)))
	}
	return report(a, list, func() { a.out.Profiles(list.Boards, list.Patches) })
}

func (a *app) showProfile(name string) error {
	if patch, ok := profiles.LookupPatch(name); ok {
		return report(a, patch, func() { a.out.PatchProfile(patch) })
	}
	board, ok := profiles.LookupBoard(name)
	if !ok {
		return fmt.Errorf("%s is not a built-in board or patch; choose from %s",
			name, strings.Join(append(boardNames(), patchNames()...), ", "))
	}
	shown := struct {
		source.Summary
		Settings []inicfg.Setting `json:"settings"`
	}{source.Summarize(source.OfBoard(board)), board.Config.Settings()}
	return report(a, shown, func() { a.out.Board(shown.Summary, len(shown.Settings)) })
}
