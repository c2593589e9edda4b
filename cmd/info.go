package cmd

import (
	"github.com/spf13/cobra"

	"fwkit/internal/inspect"
)

func (a *app) infoCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "info IMAGE",
		Short: "Show an image's board, ports, speeds, ROMs and GUIDs",
		Example: `  fwkit info dell.bin
  fwkit info --format json dell.bin`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			s, err := a.loader.LoadImage(args[0], a.pick)
			if err != nil {
				return err
			}
			a.notes(s)
			image := inspect.OfImage(s)
			err = report(a, image, func() { a.out.Info(image) })
			a.warnOf(image.Problems)
			return err
		},
	}
	a.mapFlag(command)
	a.psidFlag(command)
	a.formatFlag(command)
	return command
}

func (a *app) warnOf(problems []inspect.Finding) {
	const few = 5
	for _, problem := range problems[:min(few, len(problems))] {
		if problem.Severity == inspect.Error {
			problem.Message = "the image is damaged: " + problem.Message
		}
		a.errOut.Warning(problem.Message)
	}
	if len(problems) > few {
		a.errOut.Warning("there are more problems; `fwkit verify` lists them all")
	}
}
