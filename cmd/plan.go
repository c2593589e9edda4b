package cmd

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"fwkit/internal/advise"
	"fwkit/internal/card"
	"fwkit/internal/offer"
	"fwkit/internal/prose"
)

const goalsHelp = `The goals are ethernet (or eth), 40gbe, 56gbe, infiniband (or ib), fdr, sriov,
optics (modules of up to 3.5 W), latest (firmware) and no-rom.`

func wantFlag(command *cobra.Command, goals *[]offer.Goal, usage string) {
	short := map[string]offer.Goal{"eth": offer.Ethernet, "ib": offer.InfiniBand}
	command.Flags().Var(choices[offer.Goal]{goals, offer.Goals(), short}, "want", usage)
	completeFlag(command, "want", completeList(prose.Words(offer.Goals())))
}

func (a *app) planCommand() *cobra.Command {
	var options cardOptions
	var goals []offer.Goal
	command := &cobra.Command{
		Use:   "plan [BOARD | IMAGE | -d DEV]",
		Short: "Show what a card can become, and the commands for it",
		Long: `Show what a card is, and for each goal whether it has that, can get it, or
cannot. With --want, print the commands, each with its risk and its evidence.
This changes nothing and needs no network.

` + goalsHelp + `

The safest route is taken: a setting before a reported cross-flash, and that
before a patch. The exit code is 1 if a wanted goal has no known route.

BOARD is a PSID, or the part number or model name on the card's sticker. -d
reads the card itself, and gives the most exact plan. If you name nothing, the
machine's only card is read.

Guide: fwkit help plan-guide`,
		Example: `  fwkit plan MCX314A-BCCT
  fwkit plan MCX354A-QCBT --want 40gbe
  sudo fwkit plan -d 04:00.0 --want ethernet,latest`,
		Args: func(_ *cobra.Command, args []string) error {
			if options.given() && len(args) > 0 {
				return errors.New("give a board, an image or -d, but only one of them")
			}
			return nil
		},
		RunE: func(_ *cobra.Command, args []string) error {
			return a.plan(options, strings.Join(args, " "), goals)
		},
	}
	options.addFlags(command)
	wantFlag(command, &goals, "print the commands for these goals")
	a.psidFlag(command)
	a.formatFlag(command)
	return command
}

func (a *app) plan(options cardOptions, name string, goals []offer.Goal) error {
	if _, err := os.Stat(name); err != nil && card.Local().NamesCard(name) {
		options.device, name = name, ""
	}
	subject, err := a.planSubject(options, name)
	if err != nil {
		return err
	}
	subject.Stock = a.offlineLoader()
	if len(goals) == 0 {
		again := subject.Command("plan")
		if name != "" {
			again = options.target().Command("plan", name)
		}
		if a.pick.PSID != "" {
			again.Args = append(again.Args, "--psid", a.pick.PSID)
		}
		overview := advise.Overview(subject)
		return report(a, overview, func() { a.out.Overview(overview, again) })
	}
	plan := advise.For(subject, goals...)
	if err := report(a, plan, func() { a.out.Route(plan) }); err != nil {
		return err
	}
	return findings(!plan.Reached())
}

func (a *app) planSubject(options cardOptions, name string) (advise.Subject, error) {
	access, err := a.optionalAccess(options)
	if err != nil {
		return advise.Subject{}, err
	}
	if name == "" {
		return advise.OfDevice(a.interruptible(), access)
	}
	subject, err := advise.OfName(context.Background(), access, name, a.pick)
	if subject.Firmware != nil {
		a.notes(subject.Firmware)
	}
	return subject, err
}
