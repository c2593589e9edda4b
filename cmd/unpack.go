package cmd

import (
	"github.com/spf13/cobra"

	"fwkit/internal/source/unpack"
)

func (a *app) unpackCommand() *cobra.Command {
	var options unpack.Options
	command := &cobra.Command{
		Use:   "unpack ARCHIVE|IMAGE",
		Short: "Extract an archive's images, or an image's INI and ROM",
		Long: `List the images in an archive. With --psid, extract the image of one board.
An archive is a .zip, .tgz, .gz or .mfa file, a self-extracting program such as
mlxup, or a Dell .BIN file. fwkit only reads these programs. It never runs them.

For an image, save its INI text and its ROM. For a raw flash dump or a
stock:BOARD, also save an image that you can burn.

Files go to the current folder. -o names another folder, or the .bin file for
one image.

Guide: fwkit help inputs`,
		Example: `  fwkit unpack bundle.tgz
  fwkit unpack --psid MT_1090111019 bundle.tgz
  fwkit unpack -o parts dell.bin`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			options.Input = args[0]
			options.PSID = a.pick.PSID
			return a.unpack(options)
		},
	}
	a.psidFlag(command)
	command.Flags().StringVarP(&options.Output, "output", "o", "", "write into this `folder`")
	command.Flags().BoolVar(&options.Overwrite, "force", false, "overwrite files that exist")
	a.formatFlag(command)
	return command
}

func (a *app) unpack(options unpack.Options) error {
	result, err := unpack.Run(a.loader, options)
	if err != nil {
		return withForceHint(err)
	}
	for _, note := range result.Notes {
		a.errOut.Note(options.Input + ": " + note)
	}
	return report(a, result, func() { a.out.Unpacked(result.Images, result.Written) })
}
