package cmd

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"fwkit/internal/advise"
	"fwkit/internal/card"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/library"
	"fwkit/internal/source"
	"fwkit/psid"
)

func (a *app) planCommand() *cobra.Command {
	var options cardOptions
	var goals []advise.Goal
	command := &cobra.Command{
		Use:   "plan [BOARD | IMAGE | -d DEV]",
		Short: "Show what a card can become, and the commands for it",
		Long: `Show what a card is, and for each goal whether it has that, can get it, or
cannot. With --want, print the commands, each with its risk and its evidence.
This changes nothing and needs no network.

The goals are infiniband, ethernet, 56gbe, sriov, optics (modules of up to
3.5 W), latest (firmware) and no-rom. The safest route is taken: a setting
before a reported cross-flash, and that before a patch. The exit code is 1 if a
wanted goal has no known route.

BOARD is a PSID, or the part number or model name on the card's sticker. -d
reads the card itself, and gives the most exact plan. If you name nothing, the
machine's only card is read.

Guide: docs/plan.md`,
		Example: `  fwkit plan MCX314A-BCCT
  fwkit plan 544+FLR --want 56gbe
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
	choicesFlag(command, &goals, "want", "print the commands for these goals", advise.Goals()...)
	a.psidFlag(command)
	a.formatFlag(command)
	return command
}

func (a *app) plan(options cardOptions, name string, goals []advise.Goal) error {
	subject, err := a.planSubject(options, name)
	if err != nil {
		return err
	}
	subject.Stock = library.ReadOffline
	subject.Flags = options.repeated()
	subject.Pick = a.pick.PSID
	if len(goals) == 0 {
		again := append([]string{"fwkit", "plan", name}, flagIfSet("--psid", a.pick.PSID)...)
		if name == "" {
			again = []string{"fwkit", "plan", "-d", subject.Device}
		}
		overview := advise.Overview(subject)
		return report(a, overview, func() { a.out.Overview(overview, append(again, subject.Flags...)) })
	}
	plan := advise.For(subject, goals...)
	if err := report(a, plan, func() { a.out.Route(plan) }); err != nil {
		return err
	}
	return findings(!plan.Reached())
}

func (a *app) planSubject(options cardOptions, name string) (advise.Card, error) {
	host := card.Local()
	if name != "" {
		subject, err := a.namedSubject(name)
		if err != nil {
			return advise.Card{}, err
		}
		subject = subject.In(host)
		if subject.Device != "" {
			subject.Release = options.release()
		}
		return subject, nil
	}
	if !options.given() {
		cards := host.Cards()
		if len(cards) != 1 {
			return advise.Card{}, fmt.Errorf("this machine shows %d ConnectX-3 cards. "+
				"Give the part number on the card's sticker, an image, or -d with the card's address", len(cards))
		}
		options.device = cards[0]
	}
	return a.deviceSubject(options, host)
}

// namedSubject takes a name for a file if there is one, and otherwise for a board.
func (a *app) namedSubject(name string) (advise.Card, error) {
	if board, isStock := source.StockBoard(name); isStock {
		return boardSubject(board) // The image might have to be downloaded, and the board says as much.
	}
	_, err := os.Stat(name)
	if name != source.Stdin && errors.Is(err, fs.ErrNotExist) {
		subject, err := boardSubject(name)
		if unknown, ok := errors.AsType[*psid.NameError](err); ok && len(unknown.Matches) == 0 {
			err = fmt.Errorf("there is no such file, and %w", err)
		}
		return subject, err
	}
	image, err := a.loader.LoadConfig(name, a.pick)
	if err != nil {
		return advise.Card{}, err
	}
	a.notes(image)
	return advise.OfFile(image), nil
}

func boardSubject(name string) (advise.Card, error) {
	board, err := psid.Resolve(name)
	return advise.OfBoard(board), err
}

// deviceSubject reads the card. If it cannot, as without root, what the driver shows has to do.
func (a *app) deviceSubject(options cardOptions, host card.Host) (advise.Card, error) {
	adapter, _ := host.Find(options.device)
	if adapter.Recovery {
		return advise.Card{}, fmt.Errorf("%s is in flash recovery. `fwkit doctor` says what to do", options.device)
	}
	release := options.release()
	read, err := a.readCard(options)
	var subject advise.Card
	switch {
	case err == nil:
		if err := read.CheckBoots(); err != nil {
			return advise.Card{}, fmt.Errorf("%s: %w. `fwkit doctor` says what to do", options.device, err)
		}
		subject = advise.OfCard(read)
	case mustWait(err):
		return advise.Card{}, err
	case adapter.Ours && adapter.PSID != "":
		subject = advise.OfAdapter(host, adapter)
		subject.Notes = []string{fmt.Sprintf("This plan uses only what the driver shows, because the card cannot be "+
			"read (%v). `fwkit doctor` says what to do about that.", err)}
	default:
		return advise.Card{}, fmt.Errorf("%w. You can also give the part number on the card's sticker in place of -d", err)
	}
	subject.Device = options.device
	subject.Release = release
	return subject, nil
}

// mustWait reports a failure after which no plan may be given. A burn may be running or may have
// failed, and most plans lead to a reboot.
func mustWait(err error) bool {
	return mstflint.Failed(err, mstflint.Locked, mstflint.NoFlash) ||
		errors.Is(err, card.ErrBusy) || errors.Is(err, card.ErrMayNotBoot) ||
		errors.Is(err, context.Canceled)
}

// release returns mstflint's release, or zero if it is missing or does not tell.
func (o cardOptions) release() mstflint.Release {
	tool, err := o.tool()
	if err != nil {
		return mstflint.Release{}
	}
	release, _ := tool.Release(context.Background())
	return release
}
