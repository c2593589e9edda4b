package cmd

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"fwkit/internal/evidence"
	"fwkit/internal/firmware"
)

func (a *app) reportCommand() *cobra.Command {
	var device cardOptions
	command := &cobra.Command{
		Use:   "report IMAGE|DIR...",
		Short: "Print evidence about images or a card, for you to send to us",
		Long: `Print one block of Markdown to paste into an issue or a forum. It has the board
and the build, whether each row of the field map is confirmed, contradicted or
not stated, and the answers of the model. With -d it also has what the card's
ports really do. Of a folder or an archive it takes every image.

The report holds no GUID, MAC, serial number, host name, file name or firmware
code, and fwkit sends it nowhere.

Guide: fwkit help contributing`,
		Example: `  fwkit report stock.bin
  fwkit report vendor > report.md
  sudo fwkit report -d 04:00.0`,
		Args: func(command *cobra.Command, args []string) error {
			if device.given() {
				return device.orOperand(cobra.ExactArgs(1))(command, args)
			}
			return cobra.MinimumNArgs(1)(command, args)
		},
		RunE: func(_ *cobra.Command, args []string) error { return a.reportEvidence(device, args) },
	}
	device.operandFlags(command)
	a.formatFlag(command)
	return command
}

func (a *app) reportEvidence(device cardOptions, paths []string) error {
	result := evidence.New(version())
	var err error
	if device.given() {
		err = a.addCard(result, device)
	} else {
		err = a.addImages(result, paths)
	}
	if err != nil {
		return err
	}
	return report(a, result, func() {
		fits := a.out.Report(result)
		if !fits {
			a.errOut.Note("this report is too long for a comment on GitHub, so save it in a file and attach that")
		}
	})
}

func (a *app) addCard(result *evidence.Report, device cardOptions) error {
	c, err := a.readCard(device)
	if err != nil {
		return err
	}
	result.AddCard(c)
	return nil
}

// addImages leaves out what is not an image. The names of files go to stderr alone.
func (a *app) addImages(result *evidence.Report, paths []string) error {
	files, err := a.loader.ListFiles(paths)
	if err != nil {
		return err
	}
	var problems []error
	found := 0
	visit := func(_ string, image *firmware.Firmware, err error) {
		if err == nil {
			err = image.NeedImage()
		}
		if err != nil {
			problems = append(problems, err)
			return
		}
		found++
		if found <= evidence.MaxImages {
			result.AddImage(image)
		}
	}
	for _, file := range files {
		if err := a.loader.LoadAll(file, visit); err != nil {
			problems = append(problems, err)
		}
		if found > evidence.MaxImages {
			return fmt.Errorf("%s: a report takes at most %d images; name fewer", file, evidence.MaxImages)
		}
	}
	if found == 0 && len(problems) == 1 {
		return problems[0]
	}
	for _, problem := range problems {
		a.errOut.Warning("left out of the report: " + problem.Error())
	}
	if found == 0 {
		return errors.New("no firmware image was found; name an image, an archive, or a folder that holds some")
	}
	return nil
}
