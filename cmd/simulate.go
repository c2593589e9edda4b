package cmd

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"fwkit/internal/firmware"
	"fwkit/internal/offer"
	"fwkit/internal/render"
	"fwkit/internal/simulate"
	"fwkit/internal/stored"
)

func (a *app) simulateCommand() *cobra.Command {
	var device cardOptions
	var portTypes []stored.PortType
	command := &cobra.Command{
		Use:   "simulate IMAGE",
		Short: "Ask an image's own code what the card will offer",
		Long: `Boot an image in a model of the card, and show what its code tells the driver:
the ports, their protocols and speeds, the module power, the lane wiring, the
GUIDs, SR-IOV and the BAR sizes. It is a model, and it cannot show that a link
comes up.

In a build that it does not list, such as the plain chip's or an OEM's, the
model looks for the routines that it needs. If some are missing, it names them
and exits 2. If the firmware stops, or the model cannot answer, the exit code is
1. The settings that are stored on the card of -d, or in a raw dump, count too.

Guide: fwkit help model`,
		Example: `  fwkit simulate stock.bin
  fwkit simulate --port-type ib,eth stock.bin
  sudo fwkit simulate -d 04:00.0`,
		Args: device.orOperand(cobra.ExactArgs(1)),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(portTypes) > stored.MaxPorts {
				return fmt.Errorf("--port-type: %d port types were given, but a card has at most two ports; "+
					"give one type for both ports, or two such as ib,eth", len(portTypes))
			}
			if device.given() {
				return a.simulateCard(device, portTypes)
			}
			image, err := a.loader.LoadImage(args[0], a.pick)
			if err != nil {
				return err
			}
			a.notes(image)
			if image.Dump != nil {
				return a.simulateWith(image, stored.InDump(image), portTypes)
			}
			return a.simulate(image, stored.OfPortTypes(portTypes...))
		},
	}
	choicesFlag(command, &portTypes, "port-type", "the stored `type`: ib, eth or auto, or one for each port",
		stored.InfiniBand, stored.Ethernet, stored.Auto)
	device.operandFlags(command)
	a.psidFlag(command)
	a.formatFlag(command)
	return command
}

func (a *app) simulateCard(device cardOptions, portTypes []stored.PortType) error {
	c, err := a.readCard(device)
	if err != nil {
		return err
	}
	return a.simulateWith(c.Firmware, c.Stored, portTypes)
}

// simulateWith lets the user's port types override those that were read.
func (a *app) simulateWith(image *firmware.Firmware, settings stored.Settings, portTypes []stored.PortType) error {
	if !settings.Seen() && portTypes == nil && simulate.Knows(image.Image) {
		a.errOut.Warning(fmt.Sprintf("%s, so the model may miss some. If you know the port types, "+
			"give them with --port-type", settings.Remark()))
	}
	return a.simulate(image, settings.Records.With(stored.LinkTypes(portTypes...), nil))
}

func (a *app) simulate(image *firmware.Firmware, records stored.Records) error {
	offered := offer.Of(image, records)
	if silence, ok := errors.AsType[*simulate.NoAnswerError](offered.Silence); ok {
		return a.reportNoAnswer(image, silence)
	}
	if !offered.ModelRuns() {
		return cannotRun(image, offered.Silence)
	}
	answer := offered.Model
	if err := report(a, answer, func() { a.out.Simulation(image.Name, answer, records) }); err != nil {
		return err
	}
	if a.format == formatJSON {
		a.errOut.Note(strings.Join(slices.Insert(answer.Caveats(), 0, render.ModelCaveat), " "))
	}
	if damage := image.Image.Damage(); damage != nil {
		a.errOut.Warning(fmt.Sprintf("%s: %v. Do not burn it; `fwkit verify` lists its problems", image.Name, damage))
	}
	return nil
}

func cannotRun(image *firmware.Firmware, cause error) error {
	const instead = "`fwkit info` shows what the image's settings say it offers"
	info := image.Image.Info()
	if info.Sample() {
		return fmt.Errorf("%s is a sample, which has no code for the model to run. %s", image.Name, instead)
	}
	return fmt.Errorf("%s (%s %s): %w. %s. If it is a vendor's image, please send us the output of `fwkit report`",
		image.Name, info.Chip(), info.Version, cause, instead)
}

func (a *app) reportNoAnswer(image *firmware.Firmware, silence *simulate.NoAnswerError) error {
	result := struct {
		NoAnswer *simulate.NoAnswerError `json:"no_answer"`
	}{silence}
	if err := report(a, result, func() {}); err != nil {
		return err
	}
	advice := noAnswerAdvice(image, silence)
	return exitError{code: exitFindings, cause: fmt.Errorf("%s: %w. %s", image.Name, silence, advice)}
}

func noAnswerAdvice(image *firmware.Firmware, silence *simulate.NoAnswerError) string {
	switch {
	case image.Image.Damage() != nil:
		return "The image is damaged, so do not burn it; `fwkit verify` lists its problems"
	case silence.Listed && silence.Cause == simulate.FirmwareStopped:
		return "A card would probably do the same, so do not burn this image. " +
			"`fwkit diff` shows how it differs from the vendor's"
	}
	return "This does not show whether a card would work. Please send us the output of `fwkit report`"
}
