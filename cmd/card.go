package cmd

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"time"

	"github.com/spf13/cobra"

	"fwkit/internal/card"
	"fwkit/internal/card/backup"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/finding"
)

// cardOptions are the flags of every command that reaches a card.
type cardOptions struct{ device, mstflint, backupDir string }

// deviceName is the value of -d. It counts how often it is given, so that no card is dropped unseen.
type deviceName struct {
	name  *string
	times int
}

func (d *deviceName) String() string { return *d.name }
func (d *deviceName) Type() string   { return "string" }

func (d *deviceName) Set(name string) error {
	*d.name = name
	d.times++
	return nil
}

func (o *cardOptions) deviceFlag(command *cobra.Command, usage string) {
	command.Flags().VarP(&deviceName{name: &o.device}, "device", "d", usage)
	completeFlag(command, "device", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return card.Local().Cards(), cobra.ShellCompDirectiveDefault
	})
}

func (o *cardOptions) toolFlag(command *cobra.Command) {
	command.Flags().StringVar(&o.mstflint, "mstflint", "", "run the mstflint or flint at this `path`")
}

func (o *cardOptions) addFlags(command *cobra.Command) {
	command.Flags().SortFlags = false
	o.deviceFlag(command, "the card's `name`, if there are several")
	o.toolFlag(command)
	command.Flags().StringVar(&o.backupDir, "backup-dir", "", "keep backups in this `folder`")
}

// target returns what a suggested command must repeat.
func (o cardOptions) target() finding.Target {
	return finding.Target{Device: o.device, Mstflint: o.mstflint, BackupDir: o.backupDir}
}

// access returns the ways to reach cards. With the error mstflint.ErrMissing, all but its
// Tool can still be used.
func (a *app) access(o cardOptions) (card.Access, error) {
	store, err := o.store()
	if err != nil {
		return card.Access{}, err
	}
	access := card.Access{Host: card.Local(), Store: store, Loader: a.offlineLoader(), Target: o.target()}
	access.Tool, err = o.tool()
	access.Tool.Watch = a.showActivity
	return access, err
}

// accessToCard is access for a command that needs a card: that of -d, or else the machine's only one.
func (a *app) accessToCard(o cardOptions) (card.Access, error) {
	access, err := a.access(o)
	access, noCard := access.OrOnlyCard()
	return access, cmp.Or(noCard, err)
}

func (a *app) showActivity(activity mstflint.Activity) (done func()) {
	if activity == mstflint.Reading {
		return a.errOut.Waiting("Reading the card", 0)
	}
	return a.errOut.Waiting("Waiting for the card, whose flash may be locked", 2*time.Second)
}

func (o cardOptions) store() (backup.Store, error) {
	store, err := backup.In(o.backupDir)
	if err != nil {
		return store, fmt.Errorf("%w; name a folder with --backup-dir", err)
	}
	return store, nil
}

func (o cardOptions) tool() (mstflint.Tool, error) {
	tool, err := mstflint.Find(o.mstflint)
	limit := os.Getenv("FWKIT_TIMEOUT")
	if err != nil || limit == "" {
		return tool, err
	}
	tool.Timeout, err = time.ParseDuration(limit)
	if err != nil {
		return tool, fmt.Errorf("FWKIT_TIMEOUT is %q, which is not a time; write it like 90s", limit)
	}
	return tool, nil
}

// openCard claims the card of -d. The caller closes it.
func (a *app) openCard(ctx context.Context, o cardOptions) (*card.Session, error) {
	access, err := a.accessToCard(o)
	if err != nil {
		return nil, err
	}
	return access.Open(ctx)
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
