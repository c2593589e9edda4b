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
		Long: `List the machine's Mellanox cards and other RDMA devices, one on each line,
with its board, its firmware beside the latest, and its ports. -d takes the
address, and also the name of a network interface or RDMA device.

Guide: fwkit help doctor-guide`,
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
