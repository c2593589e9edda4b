package cmd

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"fwkit/internal/card"
	"fwkit/internal/card/flash"
)

func (a *app) restoreCommand() *cobra.Command {
	var o burnOptions
	command := &cobra.Command{
		Use:   "restore -d DEV [FILE]",
		Short: "Burn a card's backup, identity included",
		Long: `Burn a backup through the same gate as flash. Without FILE, find the card's
backups by its MAC, and list them if there are several. A card's own backup
needs no --allow, and another card's is refused. A card in flash recovery has
no MAC to go by, so name its FILE.`,
		Example: `  fwkit restore -d 04:00.0
  fwkit restore -d 04:00.0 backup.bin`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			path := append(args, "")[0]
			err := a.burn(o, func(ctx context.Context, c *card.Card) (*flash.Plan, error) {
				return flash.PlanRestore(ctx, c, path, o.allow)
			})
			if choice, ok := errors.AsType[*flash.ChoiceError](err); ok {
				return errors.Join(err, report(a, choice, func() { a.out.Backups(choice.Candidates) }))
			}
			return err
		},
	}
	a.burnFlags(command, &o)
	return command
}
