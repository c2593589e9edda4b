package cmd

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"fwkit/internal/card"
	"fwkit/internal/card/backup"
	"fwkit/internal/identity"
	"fwkit/internal/safefile"
)

type backupOptions struct {
	cardOptions
	output string
	list   bool
}

func (a *app) backupCommand() *cobra.Command {
	var o backupOptions
	command := &cobra.Command{
		Use:   "backup [-d DEV]",
		Short: "Save a card's image, identity and settings",
		Long: `Read the card twice and, if both reads agree, save its image with a JSON record
beside it. mstflint alone can burn the image. Backups are never overwritten.
They go to ~/.local/state/fwkit/backups, unless you set XDG_STATE_HOME or give
--backup-dir or -o.

--list shows the backups of the card, or without -d those of all cards.

Guide: fwkit help recover`,
		Example: `  fwkit backup -d 04:00.0
  fwkit backup -d mlx4_0 -o my-card.bin
  fwkit backup --list`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if o.list {
				return a.listBackups(o.cardOptions)
			}
			return a.backup(o)
		},
	}
	o.addFlags(command)
	command.Flags().StringVarP(&o.output, "output", "o", "", "save the backup as this `file`")
	command.Flags().BoolVar(&o.list, "list", false, "list the backups, and save none")
	command.MarkFlagsMutuallyExclusive("output", "list")
	a.formatFlag(command)
	return command
}

func (a *app) backup(o backupOptions) error {
	if o.output == "-" {
		return errors.New("a backup has a record beside it, so it cannot go to standard output; give -o a file name")
	}
	ctx := a.interruptible()
	c, err := a.openCard(ctx, o.cardOptions)
	if err != nil {
		return err
	}
	defer c.Close()
	if err := c.Read(ctx, card.ToBackUp); err != nil {
		return fmt.Errorf("%s: no backup was saved: %w. `fwkit doctor` says what can be done", c.Device, err)
	}
	c.ReadSettings(ctx)
	saved, err := saveBackup(c, o.output)
	if errors.Is(err, safefile.ErrExists) {
		return fmt.Errorf("%w; a backup replaces nothing, so choose another name", err)
	}
	if err != nil {
		return fmt.Errorf("%s: no backup was saved: %w", c.Device, err)
	}
	if saved.Damage != "" {
		a.errOut.Warning("the backup holds the card as it is: " + saved.Damage)
	}
	if !c.Stored.Seen() {
		a.errOut.Warning("the backup may lack stored settings, because " + c.Stored.Remark())
	}
	described := backup.Describe([]backup.Backup{saved})
	return report(a, described[0], func() { a.out.Backups(described) })
}

func saveBackup(c *card.Session, output string) (backup.Backup, error) {
	if output == "" {
		return c.Store.Save(c.Content, c.Record())
	}
	return backup.SaveAs(output, c.Content, c.Record())
}

func (a *app) listBackups(o cardOptions) error {
	store, err := o.store()
	if err != nil {
		return err
	}
	all := store.Read()
	backups, problems := all.Backups, all.Problems
	if o.given() {
		history, err := a.historyOf(o)
		if err != nil {
			return err
		}
		if history != nil {
			backups, problems = history.Backups, history.Problems
		}
	}
	if len(problems) > 0 && problems[0].File == "" {
		return problems[0].Cause
	}
	list := struct {
		Folder   string           `json:"folder"`
		Backups  []backup.Backup  `json:"backups"`
		Problems []backup.Problem `json:"problems,omitempty"`
	}{Folder: store.Dir, Backups: backup.Describe(backups), Problems: problems}
	err = report(a, list, func() { a.out.BackupList(list.Folder, list.Backups, len(problems) == 0) })
	for _, problem := range problems {
		a.errOut.Warning("a backup may be missing from this list: " + problem.String())
	}
	if elsewhere := store.Elsewhere(); elsewhere != "" {
		a.errOut.Note(elsewhere)
	}
	return err
}

// historyOf returns nil for a card that cannot be told from others.
func (a *app) historyOf(o cardOptions) (*backup.History, error) {
	ctx := a.interruptible()
	c, err := a.openCard(ctx, o)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	if err := c.Read(ctx, card.ToLook); err != nil && !c.Unreadable() {
		return nil, err
	}
	history := c.History
	id, _ := c.Identity()
	if _, own := identity.OwnMAC(id); !own && len(history.Backups) == 0 {
		a.errOut.Note("the card's MAC is unreadable or a placeholder, so these are the backups of all cards")
		return nil, nil
	}
	if slices.ContainsFunc(history.Backups, func(b backup.Backup) bool { return !b.Own }) {
		a.errOut.Note("a backup that is not marked as this card's own shares only a MAC with it")
	}
	return &history, nil
}
