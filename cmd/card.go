package cmd

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"time"

	"github.com/spf13/cobra"

	"fwkit/internal/card"
	"fwkit/internal/card/backup"
	"fwkit/internal/card/mstflint"
)

// cardOptions are the flags of every command that reaches a card.
type cardOptions struct{ device, mstflint, backupDir string }

func (o *cardOptions) toolFlag(command *cobra.Command) {
	command.Flags().StringVar(&o.mstflint, "mstflint", "", "run the mstflint or flint at this `path`")
}

func (o *cardOptions) addFlags(command *cobra.Command) {
	command.Flags().SortFlags = false
	command.Flags().StringVarP(&o.device, "device", "d", "", "the card, by any `name` that mstflint takes")
	o.toolFlag(command)
	command.Flags().StringVar(&o.backupDir, "backup-dir", "", "keep backups in this `folder`")
	completeFlag(command, "device", offer(cobra.ShellCompDirectiveDefault, func() []string { return card.Local().Cards() }))
}

// repeated returns the flags that another command needs to reach the same things.
func (o cardOptions) repeated() (flags []string) {
	if o.mstflint != "" {
		flags = append(flags, "--mstflint", o.mstflint)
	}
	if o.backupDir != "" {
		flags = append(flags, "--backup-dir", o.backupDir)
	}
	return flags
}

// access is usable, without its Tool, when the error is mstflint.ErrMissing.
func (o cardOptions) access() (access card.Access, err error) {
	access.Host = card.Local()
	if access.Store, err = backup.In(o.backupDir); err != nil {
		return access, err
	}
	if access.Tool, err = mstflint.Find(o.mstflint); err != nil {
		return access, err
	}
	if limit := os.Getenv("FWKIT_TIMEOUT"); limit != "" {
		if access.Tool.Timeout, err = time.ParseDuration(limit); err != nil {
			return access, fmt.Errorf("FWKIT_TIMEOUT takes a time such as 90s: %w", err)
		}
	}
	return access, nil
}

// interruptible turns the signals that would end fwkit into the end of a context.
// Reads stop on it and clean up; a burn does not look at it. It lasts until Run
// returns, so that printing to a closed pipe cannot replace the exit code.
func (a *app) interruptible() context.Context {
	ctx, stop := signal.NotifyContext(context.Background(), mstflint.Signals()...)
	a.stopSignals = stop
	return ctx
}

func required(command *cobra.Command, flag string) {
	if err := command.MarkFlagRequired(flag); err != nil {
		panic(err) // the flag's name is mistyped
	}
}
