package cmd

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"fwkit/internal/advise"
	"fwkit/internal/build"
	"fwkit/internal/build/recipe"
	"fwkit/internal/compare"
	"fwkit/internal/finding"
	"fwkit/internal/render"
)

func (a *app) buildCommand() *cobra.Command {
	var check bool
	command := &cobra.Command{
		Use:   "build RECIPE...",
		Short: "Make the image that a recipe describes",
		Long: `Make the image that a recipe describes. A recipe is a short INI file that names
a base image, its SHA-256, the patches and the output. The image is the same as
patch would make, and patch --save-recipe writes a recipe for you. A folder
stands for the recipes in it.

A build is always strict: nothing is written if the SHA-256 is missing or wrong,
or if the card would not do all that the recipe asks for. A recipe reads and
writes only inside its git repository, or its own folder if it is not in one.

Exit 1: with --check, an output is missing or is not what its recipe gives.
Exit 2: a recipe cannot be built. The other recipes are still built.

Guide: fwkit help recipes`,
		Example: `  fwkit patch -p 56gbe -o card.bin --save-recipe card.ini stock:MCX354A-FCCT
  fwkit build card.ini
  fwkit build --check card.ini`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return a.buildAll(args, check) },
	}
	command.Flags().BoolVar(&check, "check", false, "write nothing, and compare with the output on disk")
	a.formatFlag(command)
	return command
}

// recipeOutcome is what became of one recipe.
type recipeOutcome struct {
	Recipe string        `json:"recipe"`
	Output string        `json:"output"`
	Status recipe.Status `json:"status"`
	// Error says why the build failed, or why the output on disk cannot be compared.
	Error string `json:"error,omitempty"`
	// Difference goes from the output on disk to the recipe's image.
	Difference *compare.Report `json:"difference,omitempty"`
	*builtImage
}

func (a *app) buildAll(operands []string, check bool) error {
	files, err := recipe.FilesIn(operands)
	if err != nil {
		return err
	}
	run := recipe.Run{Loader: a.loader, Check: check}
	run.Announce(files)
	outcomes := make([]recipeOutcome, len(files))
	code := exitDone
	for i, file := range files {
		outcome := run.Build(file)
		if outcome.Status == recipe.Failed {
			outcome.Err = explainFailure(outcome)
		}
		a.printRecipeOutcome(outcome)
		if a.format == formatJSON {
			outcomes[i] = describeRecipeOutcome(outcome)
		}
		code = max(code, exitCodeOf(outcome.Status))
	}
	if a.format == formatJSON {
		all := struct {
			Recipes []recipeOutcome `json:"recipes"`
		}{outcomes}
		if err := render.JSON(a.out, all); err != nil {
			return err
		}
	}
	return exitError{code: code}
}

func exitCodeOf(status recipe.Status) int {
	switch status {
	case recipe.Failed:
		return exitFailed
	case recipe.Differs, recipe.Missing:
		return exitFindings
	default:
		return exitDone
	}
}

func describeRecipeOutcome(outcome recipe.Outcome) recipeOutcome {
	described := recipeOutcome{
		Recipe: outcome.Recipe, Output: outcome.Output, Status: outcome.Status, Difference: outcome.Difference,
	}
	if outcome.Err != nil {
		described.Error = outcome.Err.Error()
	}
	if outcome.Result != nil {
		described.builtImage = describeBuilt(outcome.Result)
	}
	return described
}

func (a *app) printRecipeOutcome(outcome recipe.Outcome) {
	if result := outcome.Result; result != nil {
		a.notes(result.Base.Firmware)
		a.noteSetAside(result.Spec.ReferencesFor(result.Base))
		for _, warning := range result.Warnings {
			a.errOut.Warning(outcome.Recipe + ": " + warning)
		}
	}
	if a.format == formatText {
		a.out.Built(outcome)
	}
	if outcome.Status == recipe.Failed {
		a.errOut.Error(fmt.Sprintf("%s: %v", outcome.Recipe, outcome.Err))
	}
}

// explainFailure ends the error of a recipe with the next step.
func explainFailure(outcome recipe.Outcome) error {
	if !errors.As(outcome.Err, new(*build.ShortfallError)) {
		return withNextStep(outcome.Err, asRecipeLine)
	}
	subject := advise.OfFile(outcome.Result.Base.Firmware)
	subject.File = outcome.Base
	steps := advise.AfterShortfall(subject, outcome.Result)
	return fmt.Errorf("it is refused, because a build is always strict: %w", finding.InOneMessage(outcome.Err, steps...))
}
