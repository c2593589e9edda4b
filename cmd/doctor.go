package cmd

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"fwkit/internal/card"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/doctor"
)

func (a *app) doctorCommand() *cobra.Command {
	var o cardOptions
	var board string
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Find out why a card cannot be reached or does not link",
		Long: `Check mstflint, the machine and each card. For each problem, doctor names the
cause and the next step. It only reads, and it exits 1 if it finds a problem.

Guide: fwkit help doctor-guide`,
		Example: `  fwkit doctor
  fwkit doctor -d 04:00.0 --board dell-mcx384a`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return a.doctor(o, board) },
	}
	o.addFlags(command)
	command.Flags().StringVar(&board, "board", "", "the card's first backup, INI or board `NAME`")
	completeFlag(command, "board", completeSources)
	a.psidFlag(command)
	a.formatFlag(command)
	return command
}

func (a *app) doctor(o cardOptions, board string) error {
	access, err := a.optionalAccess(o)
	if err != nil {
		return err
	}
	request := doctor.Request{Access: access}
	if board != "" {
		request.Board, err = a.loader.LoadConfig(board, a.pick)
		if err != nil {
			return err
		}
		if err := request.Board.NeedConfig(); err != nil {
			return err
		}
	}
	ctx := a.interruptible()
	diagnosis := doctor.Examine(ctx, request)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err := report(a, diagnosis, func() { a.out.Diagnosis(diagnosis) }); err != nil {
		return err
	}
	return findings(!diagnosis.OK)
}

// optionalAccess is access for a command that still has something to say without mstflint.
func (a *app) optionalAccess(o cardOptions) (card.Access, error) {
	access, err := a.access(o)
	if errors.Is(err, mstflint.ErrMissing) {
		return access, nil
	}
	return access, err
}
