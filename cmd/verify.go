package cmd

import (
	"github.com/spf13/cobra"

	"fwkit/internal/inspect"
)

func (a *app) verifyCommand() *cobra.Command {
	var strict bool
	command := &cobra.Command{
		Use:   "verify IMAGE...",
		Short: "Check structure, every CRC, and text against compiled settings",
		Long: `Check each image's structure and every CRC, the full-image one too, and compare
its INI text with its compiled settings wherever a key's place is known.

Damage exits 1. A stale size word, drift and text-only edits are warnings.

Guide: fwkit help field-map`,
		Example: `  fwkit verify dell.bin mcx354a.bin
  fwkit verify --strict dell.bin`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return a.verify(args, strict) },
	}
	command.Flags().BoolVar(&strict, "strict", false, "exit 1 on warnings too")
	a.mapFlag(command)
	a.psidFlag(command)
	a.formatFlag(command)
	return command
}

func (a *app) verify(names []string, strict bool) error {
	var result struct {
		OK     bool             `json:"ok"`
		Images []inspect.Report `json:"images"`
	}
	code := exitDone
	for verdict := range inspect.CheckAll(a.loader, names, a.pick, strict) {
		for _, note := range verdict.Notes {
			a.errOut.Note(verdict.Name + ": " + note)
		}
		if a.format == formatJSON {
			result.Images = append(result.Images, verdict)
		} else if verdict.Err == nil {
			a.out.Verdict(verdict)
		}
		if verdict.Err != nil {
			a.errOut.Error(verdict.Err.Error())
			code = exitFailed
		} else if !verdict.OK {
			code = max(code, exitFindings)
		}
	}
	result.OK = code == exitDone
	if err := report(a, result, func() {}); err != nil {
		return err
	}
	return exitError{code: code}
}
