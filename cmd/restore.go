package cmd

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"fwkit/internal/card"
	"fwkit/internal/card/flash"
)

type restoreOptions struct {
	burnOptions
	oldest, last, keepSettings bool
}

func (a *app) restoreCommand() *cobra.Command {
	var o restoreOptions
	command := &cobra.Command{
		Use:   "restore [-d DEV] [FILE]",
		Short: "Burn a card's backup, with its identity and settings",
		Long: `Burn a backup through the same gate as flash. Without FILE, find the card's
backups, and list them if there are several. Each --last goes one burn further
back. A backup that is shown to be this card's needs no --allow, and another
card's is refused. For a card in flash recovery, name its FILE.

The backup's stored settings, such as the port types, are put back too.

Guide: fwkit help recover`,
		Example: `  fwkit restore -d 04:00.0 --last
  fwkit restore -d 04:00.0 --oldest
  fwkit restore -d 04:00.0 backup.bin`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return a.restore(o, args) },
	}
	command.Flags().BoolVar(&o.last, "last", false, "undo the last burn")
	command.Flags().BoolVar(&o.oldest, "oldest", false, "take the card's oldest backup")
	command.Flags().BoolVar(&o.keepSettings, "keep-settings", false, "leave the stored settings as they are")
	command.MarkFlagsMutuallyExclusive("last", "oldest")
	a.burnFlags(command, &o.burnOptions)
	return command
}

func (a *app) restore(o restoreOptions, args []string) error {
	request := flash.RestoreRequest{Allow: o.allow, Recover: o.recover, KeepSettings: o.keepSettings}
	switch {
	case len(args) > 0 && (o.oldest || o.last):
		return errors.New("--oldest and --last choose the backup, so leave out the FILE or the flag")
	case len(args) > 0:
		request.Path = args[0]
	case o.oldest:
		request.Which = flash.Oldest
	case o.last:
		request.Which = flash.Last
	}
	err := a.burn(o.burnOptions, func(ctx context.Context, c *card.Session) (*flash.Plan, error) {
		return flash.PlanRestore(ctx, c, request)
	})
	if choice, mustChoose := errors.AsType[*flash.ChoiceError](err); mustChoose {
		return errors.Join(err, report(a, choice, func() { a.out.Backups(choice.Candidates) }))
	}
	return err
}
