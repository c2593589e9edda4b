package cmd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"fwkit/internal/apply"
	"fwkit/internal/card/flash"
	"fwkit/internal/card/gate"
	"fwkit/internal/prose"
	"fwkit/profiles"
)

type applyOptions struct {
	cardOptions
	apply.Request
	all, yes, dryRun bool
}

func (a *app) applyCommand() *cobra.Command {
	var o applyOptions
	command := &cobra.Command{
		Use:   "apply --want GOAL,... [-d DEV | --all]",
		Short: "Make a card what you want it to be, in one command",
		Long: `Carry out what "fwkit plan" prints: download, back up, patch, burn through the
gate, and store the settings. It shows the plan and the gate's findings, and
asks first. It changes nothing on the machine, and ends with the commands that
are left to you. Run again, it goes on from where the card is.

` + goalsHelp + `

Your yes accepts the findings that belong to the route, such as psid-change in
a cross-flash. --yes skips the question and accepts none, so add --allow.
"fwkit restore --last" undoes the change.

Exit 3 means that no card was changed. Exit 4 means that a change began and did
not end verified. This has been tested on an emulated chip only.

Guide: fwkit help plan-guide`,
		Example: `  sudo fwkit apply --want ethernet
  sudo fwkit apply --want ib,optics --dry-run
  sudo fwkit apply --all --want latest --yes`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return a.apply(o) },
	}
	flags := command.Flags()
	wantFlag(command, &o.Goals, "the goals, such as 40gbe,ethernet")
	required(command, "want")
	o.addFlags(command)
	flags.BoolVar(&o.all, "all", false, "take each ConnectX-3 of the machine in turn")
	command.MarkFlagsMutuallyExclusive("device", "all")
	choicesFlag(command, &o.Allow, "allow", "override one check of the gate", gate.Overridable()...)
	flags.StringVar(&o.Trial, "trial", "", "let it burn the untried patch of this `name`")
	flags.BoolVarP(&o.yes, "yes", "y", false, "do not ask first")
	flags.BoolVarP(&o.dryRun, "dry-run", "n", false, "show the plan; download and change nothing")
	a.formatFlag(command)
	return command
}

// applier takes all cards through one step before the next, so that a refusal comes before any change.
type applier struct {
	*app
	applyOptions
	jobs         []*apply.Job
	hasShownGate map[*apply.Job]bool
}

func (a *app) apply(o applyOptions) error {
	if _, isCurated := profiles.LookupPatch(o.Trial); o.Trial != "" && !isCurated {
		return fmt.Errorf("--trial: there is no patch %q; `fwkit profiles` lists them", o.Trial)
	}
	jobs, err := a.jobsFor(o)
	if err != nil {
		return err
	}
	for _, job := range jobs {
		defer job.Close()
	}
	run := applier{app: a, applyOptions: o, jobs: jobs, hasShownGate: map[*apply.Job]bool{}}
	ctx := a.interruptible()
	state, err := run.agree(ctx)
	outcomes := make([]apply.Outcome, len(jobs))
	for i, job := range jobs {
		outcomes[i] = job.Untouched(state)
	}
	for i, job := range jobs {
		if err == nil && !o.dryRun && job.HasWork() {
			outcomes[i], err = run.change(ctx, job)
		}
	}
	return run.finish(outcomes, err)
}

func (a *app) jobsFor(o applyOptions) ([]*apply.Job, error) {
	access, err := a.access(o.cardOptions)
	if err != nil {
		return nil, err
	}
	devices := access.Host.Cards()
	if !o.all {
		access, err = access.OrOnlyCard()
		devices = []string{access.Device}
	} else if len(devices) == 0 {
		err = access.Host.NoCard()
	}
	var jobs []*apply.Job
	for _, device := range devices {
		jobs = append(jobs, &apply.Job{Access: access.For(device), Request: o.Request})
	}
	return jobs, err
}

// prepare holds on to a single card. Of several it holds one at a time, because cards without a MAC share a lock.
func (r applier) prepare(ctx context.Context) error {
	for _, job := range r.jobs {
		if err := job.Prepare(ctx); err != nil {
			return untouched(err)
		}
		if len(r.jobs) > 1 {
			job.Close()
		}
	}
	return nil
}

// agree downloads only after a yes. It asks a second time only if the download brings something new to agree to.
// It returns the state of the cards that have work.
func (r applier) agree(ctx context.Context) (flash.State, error) {
	if err := r.prepare(ctx); err != nil {
		return flash.Refused, err
	}
	for {
		mayDownload := r.yes && !r.dryRun && slices.ContainsFunc(r.jobs, (*apply.Job).NeedsDownload)
		if !mayDownload {
			if state, err := r.askOnce(ctx); err != nil || state != flash.NotStarted {
				return state, err
			}
		}
		at := slices.IndexFunc(r.jobs, (*apply.Job).NeedsDownload)
		if at < 0 {
			return flash.NotStarted, nil
		}
		if err := r.download(ctx, r.jobs[at]); err != nil {
			return flash.Refused, err
		}
	}
}

func (r applier) download(ctx context.Context, job *apply.Job) error {
	wanted := job.Plan.Work.Burn.Stock
	if err := job.Download(r.loader); err != nil {
		return untouched(err)
	}
	if err := r.prepare(ctx); err != nil {
		return err
	}
	if job.NeedsDownload() && job.Plan.Work.Burn.Stock == wanted {
		return untouched(fmt.Errorf("the library did not keep %s; run `fwkit fetch --list` to see why", wanted))
	}
	return nil
}

// askOnce shows what has not been agreed to yet, and asks.
func (r applier) askOnce(ctx context.Context) (flash.State, error) {
	for _, job := range r.jobs {
		r.show(job)
	}
	for _, job := range r.jobs {
		if err := job.Refusal(!r.yes && (r.dryRun || r.canAsk())); err != nil {
			return flash.Refused, r.withYesHint(burnExit(flash.Refused, fmt.Errorf("%s: %w", job.Device, err)))
		}
	}
	if r.dryRun {
		return flash.DryRun, nil
	}
	if slices.ContainsFunc(r.jobs, (*apply.Job).NeedsAnswer) {
		if err := r.confirm(ctx, r.yes, apply.Question(r.jobs)); err != nil {
			return flash.Declined, untouched(err)
		}
	}
	for _, job := range r.jobs {
		job.Agree()
	}
	return flash.NotStarted, nil
}

func (r applier) show(job *apply.Job) {
	out := r.out
	if r.format != formatText {
		if r.yes || !r.canAsk() {
			return
		}
		out = r.errOut // Nobody should agree to changes without seeing them.
	}
	switch {
	case job.IsNews():
		out.ApplyPlan(job, !r.yes)
	case job.Change != nil && !r.hasShownGate[job]:
		out.GateVerdict(job.Change, nil)
	}
	r.hasShownGate[job] = job.Change != nil
}

func (r applier) withYesHint(err error) error {
	exit := exitFor(err)
	if !r.yes && !r.dryRun && !r.canAsk() {
		exit.cause = fmt.Errorf("%w. There is no terminal to ask on, so add --yes too", exit.cause)
	}
	return exit
}

func (r applier) change(ctx context.Context, job *apply.Job) (apply.Outcome, error) {
	defer job.Close()
	if len(r.jobs) > 1 {
		err := job.Prepare(ctx)
		if err == nil && (job.NeedsAnswer() || job.Change == nil) {
			err = errors.New("the card has changed since the plan was shown; run the command again")
		}
		if err != nil {
			return job.Untouched(flash.Refused), untouched(fmt.Errorf("%s: %w", job.Device, err))
		}
	}
	outcome, err := job.Run(r.runOptions("Burning "+job.Device, false, func() error { return context.Cause(ctx) }))
	r.burnt = r.burnt || outcome.State.Began()
	return outcome, burnExit(outcome.State, err)
}

// finish gives exit 3 only if no card was changed.
func (r applier) finish(outcomes []apply.Outcome, err error) error {
	result := struct {
		Changed bool            `json:"changed"`
		Cards   []apply.Outcome `json:"cards"`
	}{r.burnt, outcomes}
	_ = report(r.app, result, func() { r.out.Applied(outcomes, r.all) }) // The exit code tells even if nobody reads.
	var withoutRoute []string
	for _, outcome := range outcomes {
		if outcome.State == apply.NoRoute {
			withoutRoute = append(withoutRoute, outcome.Device)
		}
	}
	if err == nil && withoutRoute != nil {
		err = untouched(fmt.Errorf("%s: no known route reaches %s. `fwkit plan` shows what is possible",
			strings.Join(withoutRoute, ", "), strings.Join(prose.Words(r.Goals), " with ")))
	}
	exit := exitFor(err)
	if exit.code == exitRefused && r.burnt {
		exit.code = exitFindings
	}
	return exit
}
