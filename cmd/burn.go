package cmd

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"fwkit/internal/card"
	"fwkit/internal/card/flash"
	"fwkit/internal/card/gate"
	"fwkit/internal/finding"
	"fwkit/internal/prose"
)

// burnOptions are the flags that flash and restore share.
type burnOptions struct {
	cardOptions
	allow   []gate.Name
	confirm string
	dryRun  bool
}

func (a *app) burnFlags(command *cobra.Command, o *burnOptions) {
	o.addFlags(command)
	required(command, "device")
	choicesFlag(command, &o.allow, "allow", "override one check of the gate", gate.Overridable()...)
	command.Flags().StringVar(&o.confirm, "confirm", "", "the image's `PSID`, in place of the question")
	command.Flags().BoolVarP(&o.dryRun, "dry-run", "n", false, "stop before the question")
	a.formatFlag(command)
}

func untouched(cause error) error {
	return exitError{exitRefused, fmt.Errorf("%w. The card is untouched", cause)}
}

// burnResult is the JSON of flash and restore.
type burnResult struct {
	State    flash.State    `json:"state"`
	Verified bool           `json:"verified"`
	Next     []finding.Step `json:"next"`
	*flash.Plan
}

func (a *app) burn(o burnOptions, makePlan func(context.Context, *card.Card) (*flash.Plan, error)) error {
	access, err := o.access()
	if err != nil {
		return err
	}
	ctx := a.interruptible()
	card, err := access.Open(ctx, o.device)
	if err != nil {
		return untouched(err)
	}
	defer card.Close()
	a.errOut.Paragraph("Reading the card twice...")
	plan, err := makePlan(ctx, card)
	if ctx.Err() != nil {
		return untouched(context.Cause(ctx))
	}
	if err != nil {
		return err
	}
	result := burnResult{Plan: plan, Next: []finding.Step{}}
	err = a.carryOut(ctx, o, &result)
	_ = report(a, result, func() { a.out.Steps("", result.Next) }) // the exit code tells even if nobody reads
	return err
}

func (a *app) carryOut(ctx context.Context, o burnOptions, result *burnResult) error {
	plan, text := result.Plan, a.format == formatText
	if plan.Done {
		result.State, result.Verified, result.Next = flash.UpToDate, true, plan.NextSteps()
		if text {
			a.out.Paragraph("The card already holds this image, and is left alone.")
			a.out.Notes(plan.Notes)
		}
		return nil
	}
	if text {
		a.out.Plan(plan)
	}
	if blocking := plan.Blocking(); len(blocking) > 0 {
		result.State = flash.Refused
		return untouched(refusal(blocking))
	}
	if o.dryRun {
		result.State, result.Next = flash.DryRun, []finding.Step{{Text: "The gate lets this burn through. Run it again without --dry-run."}}
		return nil
	}
	result.State = flash.Declined
	if err := a.confirm(ctx, o.confirm, plan.PSID); err != nil {
		return untouched(err)
	}
	a.errOut.Paragraph("Keep the power on. From here on, Ctrl-C does not stop the burn.")
	progress := a.errOut.Progress("Burning")
	outcome, err := plan.Burn(progress, func() {
		progress(-1)
		a.errOut.Paragraph("Reading the card back...")
	})
	if err != nil {
		return untouched(fmt.Errorf("the burn could not begin: %w", err))
	}
	a.burnt = true
	result.State, result.Verified = outcome.State, outcome.Failure == nil
	if outcome.Failure != nil {
		result.Next = plan.RescueSteps(outcome, o.repeated())
		return exitError{exitUnverified, fmt.Errorf("the burn failed: %w. The card's state: %s", outcome.Failure, outcome.State)}
	}
	if result.Next = plan.NextSteps(); text {
		a.out.Paragraph("Burnt and verified: the card reads back as the image.")
	}
	return nil
}

func refusal(blocking []gate.Name) error {
	if slices.ContainsFunc(blocking, func(name gate.Name) bool { return !slices.Contains(gate.Overridable(), name) }) {
		return fmt.Errorf("the gate refuses this burn (%s), and not all of that can be overridden", strings.Join(prose.Words(blocking), ", "))
	}
	return fmt.Errorf("the gate refuses this burn; if you accept each consequence, add --allow %s", strings.Join(prose.Words(blocking), ","))
}

// confirm has the user name the image, so that no burn starts on a reflex.
func (a *app) confirm(ctx context.Context, answer, psid string) error {
	if answer == "" {
		if file, ok := a.stdin.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
			return fmt.Errorf("there is no terminal to ask on; to burn, add --confirm %s", psid)
		}
		a.errOut.Prompt(fmt.Sprintf("To burn, type the image's PSID (%s): ", psid))
		typed := make(chan string, 1)
		go func() {
			line, _ := bufio.NewReader(a.stdin).ReadString('\n')
			typed <- line
		}()
		select {
		case answer = <-typed:
		case <-ctx.Done():
			a.errOut.Blank()
		}
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if answer = strings.TrimSpace(answer); answer == "" || !strings.EqualFold(answer, psid) {
		return errors.New("that is not the image's PSID, " + psid)
	}
	return nil
}
