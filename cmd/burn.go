package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"fwkit/internal/card"
	"fwkit/internal/card/flash"
	"fwkit/internal/card/gate"
	"fwkit/internal/finding"
	"fwkit/internal/prose"
	"fwkit/internal/system"
)

// burnOptions are the flags that flash and restore share.
type burnOptions struct {
	cardOptions
	allow   []finding.Check
	confirm string
	dryRun  bool
	recover bool
	all     bool
}

func (a *app) burnFlags(command *cobra.Command, o *burnOptions) {
	o.addFlags(command)
	flags := command.Flags()
	choicesFlag(command, &o.allow, "allow", "override one check of the gate", gate.Overridable()...)
	flags.StringVar(&o.confirm, "confirm", "", "give the image's `PSID`, and do not be asked for it")
	flags.BoolVarP(&o.dryRun, "dry-run", "n", false, "check everything, but do not burn")
	flags.BoolVar(&o.recover, "recover", false, "burn an unreadable card without a backup")
	flags.BoolVar(&o.all, "all", false, "show every setting that changes")
	a.mapFlag(command)
	a.formatFlag(command)
}

// planner plans a burn for a card that has been read.
type planner func(context.Context, *card.Session) (*flash.Plan, error)

// untouched ends a command that has not written to the card.
func untouched(cause error) error {
	return exitError{code: exitRefused, cause: fmt.Errorf("%w. The card is untouched", cause)}
}

func (a *app) burn(o burnOptions, makePlan planner) error {
	access, err := a.accessToCard(o.cardOptions)
	if err != nil {
		return err
	}
	ctx := a.interruptible()
	c, err := access.Open(ctx)
	if err != nil {
		return untouched(err)
	}
	defer c.Close()
	flash.Read(ctx, c)
	plan, err := makePlan(ctx, c)
	if ctx.Err() != nil {
		return untouched(context.Cause(ctx))
	}
	if errors.Is(err, flash.ErrSettings) {
		return untouched(err)
	}
	if err != nil {
		return err
	}
	if a.format == formatText {
		a.out.BurnPlan(plan, o.all)
	}
	result, err := plan.Run(a.runOptions("Burning", o.dryRun, func() error {
		// A card can have an empty PSID, and so can its backup.
		return a.confirmBurn(ctx, o.confirm, cmp.Or(plan.PSID, "none"))
	}))
	a.burnt = result.State.Began()
	// The exit code must tell the card's state even if the output cannot be written.
	_ = report(a, result, func() { a.out.BurnResult(result) })
	return burnExit(result.State, err)
}

func (a *app) runOptions(label string, dryRun bool, confirm func() error) flash.Options {
	progress := a.errOut.Progress(label)
	return flash.Options{
		DryRun: dryRun,
		Confirm: func() error {
			if err := confirm(); err != nil {
				return err
			}
			a.errOut.Paragraph("Keep the power on. From here on, Ctrl-C does not stop the writing.")
			return nil
		},
		Progress:    progress,
		ReadingBack: func() { progress(-1) },
	}
}

// burnExit gives the error of a run its exit code and its last words.
func burnExit(state flash.State, err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, flash.ErrSettings) {
		return exitError{code: exitUnverified, cause: err}
	}
	if state.Began() {
		return exitError{code: exitUnverified, cause: fmt.Errorf("the burn failed: %w. The card's state: %s", err, state)}
	}
	refused, isRefusal := errors.AsType[*flash.RefusedError](err)
	if !isRefusal {
		return untouched(err)
	}
	final := slices.DeleteFunc(slices.Clone(refused.Checks), gate.CanOverride)
	if len(final) > 0 {
		return untouched(fmt.Errorf("%w, and no flag overrides %s", err, strings.Join(prose.Words(final), ", ")))
	}
	names := strings.Join(prose.Words(refused.Checks), ",")
	return untouched(fmt.Errorf("%w; if you accept each consequence, add --allow %s", err, names))
}

// confirmBurn has the user name the image, so that no burn starts on a reflex.
func (a *app) confirmBurn(ctx context.Context, answer, psid string) error {
	if answer == "" {
		if !a.canAsk() {
			return fmt.Errorf("there is no terminal to ask on; to burn, add --confirm %s", system.Current().Quote(psid))
		}
		typed, err := a.ask(ctx, fmt.Sprintf("To burn, type the image's PSID (%s): ", psid))
		if err != nil {
			return err
		}
		answer = typed
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	answer = strings.TrimSpace(answer)
	if answer == "" || !strings.EqualFold(answer, strings.TrimSpace(psid)) {
		return fmt.Errorf("that is not the image's PSID, which is %s", psid)
	}
	return nil
}
