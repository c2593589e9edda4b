package cmd

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"fwkit/fwimage"
	"fwkit/internal/card"
	"fwkit/internal/card/flash"
)

func (a *app) flashCommand() *cobra.Command {
	var o burnOptions
	var id identityOptions
	var order flash.Order
	command := &cobra.Command{
		Use:   "flash -d DEV IMAGE",
		Short: "Back up a card, check an image against it, burn and verify",
		Long: `Back up the card, show what will change, run the safety gate, ask for the
image's PSID, burn through mstflint, and read the card back. The card keeps its
GUIDs, MACs and VSD. One that holds the image already is left alone.

--allow takes: psid-change, wiring, clock, flash, port-count, downgrade,
non-failsafe, rom-loss, text-only, settings-loss.

Exit 3: refused, and the card is untouched. Exit 4: the burn did not end
verified. Flashing has been tested on a simulated card only.`,
		Example: `  fwkit flash -d 04:00.0 --dry-run image.bin
  fwkit flash -d 04:00.0 --allow psid-change --confirm MT_1090111019 image.bin
  fwkit flash -d 04:00.0 --guid f452140300aa0070 --mac f45214aa0071 image.bin`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) (err error) {
			if order.Identity, err = a.chosenIdentity(id); err != nil {
				return err
			}
			if order.Recover && !order.Identity.Complete() {
				return errors.New("--recover needs --guid and --mac, from the card's sticker, or --identity-from")
			}
			if order.Image, err = a.loader.LoadImage(args[0], a.pick); errors.As(err, new(*fwimage.FormatError)) {
				return untouched(err)
			} else if err != nil {
				return err
			}
			a.notes(order.Image)
			order.Allow = o.allow
			return a.burn(o, func(ctx context.Context, c *card.Card) (*flash.Plan, error) { return flash.PlanImage(ctx, c, order) })
		},
	}
	a.burnFlags(command, &o)
	id.addFlags(command)
	command.Flags().BoolVar(&order.Recover, "recover", false, "burn an unreadable card with no backup")
	a.mapFlag(command)
	a.psidFlag(command)
	return command
}
