package render

import (
	"fmt"

	"fwkit/internal/build/recipe"
	"fwkit/internal/finding"
)

// Built prints what became of one recipe. For a failure it prints only the keys, if they show the cause.
func (p *Printer) Built(outcome recipe.Outcome) {
	result := outcome.Result
	switch outcome.Status {
	case recipe.Failed:
		if result != nil && result.Shortfall() != nil {
			p.Patched(result.Spec.Patches, result.Result)
			p.Offer(result.Offer)
		}
	case recipe.Written:
		p.Written(outcome.Output, true, result.Image.Info().Sample())
		p.line(span{strong, "SHA-256: "}, span{plain, result.SHA256()})
		p.Offer(result.Offer)
		p.Blank()
		p.patchRemarks(result.Result)
	case recipe.UpToDate:
		p.hanging(span{}, span{good, fmt.Sprintf("%s is exactly its recipe, %s.", outcome.Output, outcome.Recipe)})
	case recipe.Missing:
		p.hanging(span{}, span{danger, fmt.Sprintf("%s, the output of %s, is missing.", outcome.Output, outcome.Recipe)})
		p.NextSteps([]finding.Step{finding.Run("Build it:", "fwkit", "build", outcome.Recipe)})
	case recipe.Differs:
		p.outputDiffers(outcome)
	}
}

func (p *Printer) outputDiffers(outcome recipe.Outcome) {
	verdict := fmt.Sprintf("%s is not what its recipe %s gives.", outcome.Output, outcome.Recipe)
	p.hanging(span{}, span{danger, verdict})
	p.Blank()
	if outcome.Difference == nil {
		p.Paragraph(outcome.Err.Error())
	} else {
		p.Diff(outcome.Difference, false, nil)
	}
	p.Blank()
	p.NextSteps([]finding.Step{finding.Run("If the recipe is right, build it again:", "fwkit", "build", outcome.Recipe)})
}
