package cmd

import (
	"errors"

	"github.com/spf13/cobra"

	"fwkit/internal/card"
	"fwkit/internal/finding"
)

func (a *app) unlockCommand() *cobra.Command {
	var o cardOptions
	var yes bool
	command := &cobra.Command{
		Use:   "unlock [-d DEV]",
		Short: "Free the lock that a killed mstflint left on a card",
		Long: `Free the lock on a card's flash. An mstflint that was killed leaves it taken,
and then nothing can read or burn the card.

First make sure that no mstflint, flint or mstconfig is running: freeing the
lock during a burn corrupts the flash. fwkit sees only the burns that it began.

Guide: fwkit help recover`,
		Example: `  fwkit unlock -d 04:00.0 --yes`,
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.unlock(o, yes) },
	}
	o.addFlags(command)
	command.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask first")
	return command
}

func (a *app) unlock(o cardOptions, yes bool) error {
	access, err := a.accessToCard(o)
	if err != nil {
		return err
	}
	ctx := a.interruptible()
	a.errOut.Paragraph("Freeing the lock during a burn corrupts the flash. No mstflint or flint may be running.")
	if err := a.confirm(ctx, yes, "free the lock"); err != nil {
		return untouched(err)
	}
	err = access.Unlock(ctx)
	if errors.Is(err, card.ErrBusy) {
		return untouched(err)
	}
	if err != nil {
		return err
	}
	check := access.Suggest("The lock is free. Check that the flash is sound, before you reboot:", "doctor")
	a.out.Steps("", []finding.Step{check})
	return nil
}
