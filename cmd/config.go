package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"fwkit/internal/card"
	"fwkit/internal/card/backup"
	"fwkit/internal/card/config"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/finding"
	"fwkit/internal/offer"
	"fwkit/internal/stored"
)

// configOptions are the flags of config.
type configOptions struct {
	cardOptions
	portTypes  []stored.PortType
	vfs        int
	bootROM    string
	fromBackup string
	reset      bool
	yes        bool
}

func (a *app) configCommand() *cobra.Command {
	var o configOptions
	command := &cobra.Command{
		Use:   "config [-d DEV]",
		Short: "Show or set a card's port types, SR-IOV and boot ROM",
		Long: `Show or change the settings that are stored on a card. They apply from the next
boot, survive a burn, and override the settings of the image.

fwkit asks first and reads the settings back. It exits 3 if a port would stop
working. It uses mstconfig where that can do the job, and otherwise writes the
settings through mstflint, which has not been tried on a card.

Guide: fwkit help config-guide`,
		Example: `  fwkit config -d 04:00.0
  fwkit config -d 04:00.0 --port-type eth
  fwkit config -d 04:00.0 --port-type ib,eth --vfs 16 --yes`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			request, err := o.request(command)
			if err != nil {
				return err
			}
			return a.config(o, request)
		},
	}
	flags := command.Flags()
	o.addFlags(command)
	choicesFlag(command, &o.portTypes, "port-type", "ib, eth or auto; or one for each port: ib,eth",
		stored.InfiniBand, stored.Ethernet, stored.Auto)
	flags.IntVar(&o.vfs, "vfs", 0, "the `number` of virtual functions; 0 turns SR-IOV off")
	flags.Var(choice[string]{&o.bootROM, []string{"on", "off"}}, "boot-rom", "turn the boot ROM on or off")
	completeFlag(command, "boot-rom", cobra.FixedCompletions([]string{"on", "off"}, cobra.ShellCompDirectiveNoFileComp))
	flags.StringVar(&o.fromBackup, "from-backup", "", "put back the settings of this backup `file`")
	flags.BoolVar(&o.reset, "reset", false, "forget all stored settings")
	flags.BoolVarP(&o.yes, "yes", "y", false, "do not ask first")
	a.formatFlag(command)
	return command
}

func (o configOptions) request(command *cobra.Command) (config.Request, error) {
	request := config.Request{PortTypes: o.portTypes}
	if command.Flags().Changed("vfs") {
		if o.vfs < 0 || o.vfs > offer.MostVFs {
			return request, fmt.Errorf("%d virtual functions do not fit the %d MB with which a host is known to boot; "+
				"give --vfs a number from 0 to %d", o.vfs, offer.BARLimitMB, offer.MostVFs)
		}
		request.VFs = &o.vfs
	}
	if o.bootROM != "" {
		request.BootROM = new(o.bootROM == "on")
	}
	if command.Flags().Changed("from-backup") {
		saved, err := backup.SettingsOf(o.fromBackup)
		if err != nil {
			return request, err
		}
		if why := saved.WhyNone(); why != "" {
			return request, fmt.Errorf("%s was saved without the card's settings (%s); name another backup", o.fromBackup, why)
		}
		request.Saved = &saved
	}
	if o.reset && !request.IsEmpty() {
		return request, errors.New("--reset cannot be combined with new settings; reset first, then set them")
	}
	request.Reset = o.reset
	return request, nil
}

func (a *app) config(o configOptions, request config.Request) error {
	access, err := a.accessToCard(o.cardOptions)
	// Without mstflint the driver's way is still open, but a mistyped path is an error.
	if err != nil && (o.mstflint != "" || !errors.Is(err, mstflint.ErrMissing)) {
		return err
	}
	ctx := a.interruptible()
	purpose := card.ToBackUp
	if request.IsEmpty() {
		purpose = card.ToLook
	}
	session, err := config.Open(ctx, access, purpose)
	if err != nil && request.IsEmpty() {
		return err
	}
	if err != nil {
		return untouched(err)
	}
	defer session.Close()

	result := config.NewReport(session.State)
	if request.IsEmpty() {
		return a.showSettings(session, result)
	}
	err = a.changeSettings(ctx, o, session, request, &result)
	if result.State == "" {
		return err
	}
	// The error comes first, so that the output ends with the next step.
	exit := exitFor(err)
	if exit.cause != nil {
		a.errOut.Error(exit.cause.Error())
	}
	_ = report(a, result, func() { a.out.ConfigOutcome(result) }) // the exit code tells even if nobody reads
	return exitError{code: exit.code}
}

func (a *app) showSettings(session *card.Session, result config.Report) error {
	result.State = config.Shown
	if result.Settings != nil {
		return report(a, result, func() { a.out.StoredSettings(result) })
	}
	result.State = config.Unknown
	next := session.Suggest("Look for the cause:", "doctor")
	if result.Stored.Status == stored.Corrupt {
		next = config.ResetStep(session.Target)
	}
	result.Next = append(result.Next, next)
	failure := finding.WithSteps(fmt.Errorf("%s: %s", session.Device, result.Stored.Remark), next)
	return cmp.Or(report(a, result, func() {}), failure)
}

// changeSettings plans, asks and applies. It leaves result without a State after wrong usage.
func (a *app) changeSettings(
	ctx context.Context, o configOptions, session *card.Session, request config.Request, result *config.Report,
) error {
	plan, err := config.NewPlan(session.State, request)
	if refusal, refused := errors.AsType[*config.Refusal](err); refused {
		result.AddRefusal(refusal)
		return untouched(fmt.Errorf("%s: %w", session.Device, refusal.Cause))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", session.Device, err)
	}
	result.AddPlan(plan)
	if plan.Done() {
		result.AddOutcome(plan, config.Outcome{State: config.UpToDate, Card: session.State})
		return nil
	}
	if a.format == formatText {
		a.out.ConfigPlan(*result)
	} else if !o.yes {
		a.errOut.ConfigPlan(*result) // nobody should agree to changes without seeing them
	}
	action := "store these settings"
	if plan.Way == config.ByMstflint {
		action += " in a way that has not been tried on a card"
	}
	if err := a.confirm(ctx, o.yes, action); err != nil {
		result.State = config.Declined
		return untouched(err)
	}
	result.Backup, err = plan.BackUp(session)
	if err != nil {
		result.State = config.Refused
		result.Reason = err.Error()
		return untouched(err)
	}
	outcome := plan.Apply(session)
	a.burnt = true
	result.AddOutcome(plan, outcome)
	if outcome.Failure != nil {
		return exitError{exitUnverified, fmt.Errorf("%s: storing the settings failed: %w", session.Device, outcome.Failure)}
	}
	return nil
}
