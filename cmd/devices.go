package cmd

import (
	"errors"

	"github.com/spf13/cobra"

	"fwkit/internal/card"
	"fwkit/internal/card/doctor"
	"fwkit/internal/card/mstflint"
)

func (a *app) devicesCommand() *cobra.Command {
	var o cardOptions
	command := &cobra.Command{
		Use:   "devices",
		Short: "List the adapters in this machine",
		Example: `  fwkit devices
  fwkit devices --format json`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			access, err := o.access()
			if err != nil && !errors.Is(err, mstflint.ErrMissing) {
				return err
			}
			ctx := a.interruptible()
			list := struct {
				Devices []card.Adapter `json:"devices"`
			}{doctor.Devices(ctx, access)}
			return report(a, list, func() { a.out.Adapters(list.Devices) })
		},
	}
	o.toolFlag(command)
	a.formatFlag(command)
	return command
}
