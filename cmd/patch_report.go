package cmd

import (
	"fmt"

	"fwkit/fwimage"
	"fwkit/internal/build"
	"fwkit/internal/build/references"
	"fwkit/internal/compare"
	"fwkit/internal/identity"
	"fwkit/profiles"
	"fwkit/profiles/fieldmap"
)

// patchOutcome is the JSON of patch.
type patchOutcome struct {
	Output  string `json:"output"`
	Written bool   `json:"written"`
	Sample  bool   `json:"sample"`
	*profiles.Result
	SetAside []references.SetAside `json:"set_aside"`
	Edits    []compare.Fact        `json:"edits"`
	Repairs  []fwimage.Problem     `json:"repairs"`
}

func outcomeOf(result *build.Result, output string) patchOutcome {
	return patchOutcome{
		Output:   output,
		Sample:   result.Image != nil && result.Image.Info().Sample(),
		Result:   result.Result,
		SetAside: result.Spec.ReferencesFor(result.Base).Rejected(),
		Edits:    result.Edits,
		Repairs:  result.Repairs(),
	}
}

func (a *app) reportPatch(result *build.Result, outcome patchOutcome, o patchOptions) error {
	if result.Spec.Identity != (identity.Choice{}) {
		result.Warnings = append(result.Warnings, "GUIDs and MACs change in the file only: "+
			"a burn keeps the card's own, unless you also give --identity-from to `fwkit flash`")
	}
	err := report(a, outcome, func() {
		if o.repair {
			a.out.Repairs(outcome.Repairs)
		}
		a.out.Patched(result.Spec.Patches, result.Result)
		if result.Spec.ChangesParts() {
			a.out.Edits(result.Edits)
		}
		a.out.Written(outcome.Output, outcome.Written, outcome.Sample)
	})
	for _, warning := range result.Warnings {
		a.errOut.Warning(warning)
	}
	if result.Shortfall() == nil {
		return err
	}
	if o.strict {
		return fmt.Errorf("nothing was written, because of --strict: %s", textOnlyAdvice(result))
	}
	a.errOut.Warning(textOnlyAdvice(result))
	return err
}

func (a *app) refuseWiring(refusal *profiles.WiringError, base build.Base) error {
	outcome := struct {
		Written   bool                `json:"written"`
		Obstacles []fieldmap.Obstacle `json:"obstacles"`
		Warnings  []string            `json:"warnings"`
	}{Obstacles: refusal.Obstacles, Warnings: append([]string{}, refusal.Warnings...)}
	err := report(a, outcome, func() { a.out.Obstacles("Wiring keys that cannot be compiled", refusal.Obstacles) })
	if err != nil {
		return err
	}
	for _, warning := range refusal.Warnings {
		a.errOut.Warning(warning)
	}
	return fmt.Errorf("nothing was written: %w. To find their places, give --reference the vendor's images "+
		"of firmware %s that differ in those keys", refusal, base.Firmware())
}
