package cmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"fwkit/internal/card/backup"
)

func (a *app) backupCommand() *cobra.Command {
	var o cardOptions
	command := &cobra.Command{
		Use:   "backup -d DEV",
		Short: "Save a card's image, identity and settings",
		Long: `Read the card twice and, if both reads agree, save its image with a JSON record
beside it. mstflint alone can burn the image. Backups are never overwritten, and
go to ~/.local/state/fwkit/backups unless XDG_STATE_HOME or --backup-dir is set.`,
		Example: `  fwkit backup -d 04:00.0
  fwkit backup -d mlx4_0 --backup-dir backups`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return a.backup(o) },
	}
	o.addFlags(command)
	required(command, "device")
	a.formatFlag(command)
	return command
}

func (a *app) backup(o cardOptions) error {
	access, err := o.access()
	if err != nil {
		return err
	}
	ctx := a.interruptible()
	card, err := access.Open(ctx, o.device)
	if err != nil {
		return err
	}
	defer card.Close()
	saved, err := card.Backup(ctx)
	if err != nil {
		return fmt.Errorf("%s: no backup was saved: %w. `fwkit doctor` says what can be done", o.device, err)
	}
	if saved.Damage != "" {
		a.errOut.Warning("on the card " + saved.Damage + "; the backup holds it as it is")
	}
	if saved.SettingsError != "" {
		a.errOut.Note("the record has no mstconfig settings: " + saved.SettingsError)
	}
	return report(a, saved, func() { a.out.Backups([]backup.Backup{saved}) })
}
