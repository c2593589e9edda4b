package cmd

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"fwkit/internal/card/doctor"
	"fwkit/internal/card/mstflint"
)

func (a *app) doctorCommand() *cobra.Command {
	var o cardOptions
	var board string
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Find out why a card cannot be reached or does not link",
		Long: `Check mstflint, the machine and each card, and name cause and fix. It only
reads. Exits 1 if it finds a problem.`,
		Example: `  fwkit doctor
  fwkit doctor -d 04:00.0 --board dell-mcx384a`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return a.doctor(o, board) },
	}
	o.addFlags(command)
	command.Flags().StringVar(&board, "board", "", "the card's original backup, INI or board `NAME`")
	completeFlag(command, "board", completeSources)
	a.psidFlag(command)
	a.formatFlag(command)
	return command
}

func (a *app) doctor(o cardOptions, board string) error {
	access, err := o.access()
	if err != nil && !errors.Is(err, mstflint.ErrMissing) {
		return err
	}
	visit := doctor.Visit{Access: access, ToolErr: err, Device: o.device, Root: os.Geteuid() <= 0} // -1 on Windows
	if board != "" {
		if visit.Board, err = a.loader.LoadConfig(board, a.pick); err != nil {
			return err
		}
		if err := visit.Board.NeedConfig(); err != nil {
			return err
		}
	}
	ctx := a.interruptible()
	diagnosis := doctor.Examine(ctx, visit)
	if err := report(a, diagnosis, func() { a.out.Diagnosis(diagnosis) }); err != nil {
		return err
	}
	return findings(!diagnosis.OK)
}
