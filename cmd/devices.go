package cmd

import (
	"github.com/spf13/cobra"

	"fwkit/internal/doctor"
)

func (a *app) devicesCommand() *cobra.Command {
	var o cardOptions
	command := &cobra.Command{
		Use:   "devices",
		Short: "List the cards in this machine",
		Long: `List the machine's Mellanox cards and other RDMA devices, with each card's
board, firmware and ports. Any name that is shown here can be given to -d.

Guide: docs/doctor.md`,
		Example: `  fwkit devices
  fwkit devices --format json`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			access, err := a.optionalAccess(o)
			if err != nil {
				return err
			}
			inventory := doctor.Devices(a.interruptible(), access)
			return report(a, inventory, func() { a.out.Devices(inventory) })
		},
	}
	o.toolFlag(command)
	a.formatFlag(command)
	return command
}
