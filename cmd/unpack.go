package cmd

import (
	"github.com/spf13/cobra"

	"fwkit/internal/source/unpack"
)

func (a *app) unpackCommand() *cobra.Command {
	var order unpack.Order
	command := &cobra.Command{
		Use:   "unpack ARCHIVE|IMAGE",
		Short: "List or extract a .zip, .tgz or .mfa; save an image's INI and ROM",
		Long: `List the boards in an archive, and with --psid extract one board's image. Given
an image, save its INI and ROM; given a raw flash dump, a burnable image too.

Files go to the current folder. -o names another, or one image's .bin file.`,
		Example: `  fwkit unpack bundle.tgz
  fwkit unpack --psid MT_1090111019 bundle.tgz
  fwkit unpack -o parts dell.bin`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			order.Input, order.PSID = args[0], a.pick.PSID
			result, err := unpack.Run(a.loader, order)
			if err != nil {
				return withForceHint(err)
			}
			for _, note := range result.Notes {
				a.errOut.Note(order.Input + ": " + note)
			}
			return report(a, result, func() { a.out.Unpacked(result.Images, result.Written) })
		},
	}
	a.psidFlag(command)
	command.Flags().StringVarP(&order.Output, "output", "o", "", "write into this `folder`")
	command.Flags().BoolVar(&order.Force, "force", false, "overwrite files")
	a.formatFlag(command)
	return command
}
