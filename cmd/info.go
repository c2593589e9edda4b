package cmd

import (
	"github.com/spf13/cobra"

	"fwkit/internal/finding"
	"fwkit/internal/inspect"
	"fwkit/internal/stored"
)

func (a *app) infoCommand() *cobra.Command {
	var card cardOptions
	command := &cobra.Command{
		Use:   "info IMAGE",
		Short: "Show an image's board, ports, speeds, ROMs and GUIDs",
		Long: `Show what an image is, and what it makes a card offer. Protocols, speeds and
wiring come from the compiled settings wherever their place is known. Stored
settings can override them. Those of a card or a raw flash dump are shown too.

Guide: fwkit help enable-infiniband`,
		Example: `  fwkit info dell.bin
  fwkit info --format json dell.bin
  fwkit info -d 04:00.0`,
		Args: card.orOperand(cobra.ExactArgs(1)),
		RunE: func(_ *cobra.Command, args []string) error { return a.info(args, card) },
	}
	card.operandFlags(command)
	a.mapFlag(command)
	a.psidFlag(command)
	a.formatFlag(command)
	return command
}

func (a *app) info(args []string, card cardOptions) error {
	image, err := a.describe(args, card)
	if err != nil {
		return err
	}
	err = report(a, image, func() { a.out.Info(image) })
	a.warnOf(image.Problems)
	return err
}

func (a *app) describe(args []string, card cardOptions) (inspect.Image, error) {
	if card.given() {
		c, err := a.readCard(card)
		if err != nil {
			return inspect.Image{}, err
		}
		a.notes(c.Firmware)
		return inspect.OfImage(c.Firmware).WithStored(c.Firmware, c.Stored), nil
	}
	s, err := a.loader.LoadImage(args[0], a.pick)
	if err != nil {
		return inspect.Image{}, err
	}
	a.notes(s)
	if s.Dump != nil {
		return inspect.OfImage(s).WithStored(s, stored.InDump(s)), nil
	}
	return inspect.OfImage(s), nil
}

func (a *app) warnOf(problems inspect.Problems) {
	const few = 5
	for _, problem := range problems[:min(few, len(problems))] {
		if problem.Severity == finding.Error {
			problem.Message = "the image is damaged: " + problem.Message
		}
		a.errOut.Warning(problem.Message)
	}
	if len(problems) > few {
		a.errOut.Warning("there are more problems; `fwkit verify` lists them all")
	}
}
