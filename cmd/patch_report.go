package cmd

import (
	"cmp"
	"fmt"
	"slices"

	"fwkit/fwimage"
	"fwkit/internal/build"
	"fwkit/internal/build/references"
	"fwkit/internal/compare"
	"fwkit/internal/fieldmap"
	"fwkit/internal/finding"
	"fwkit/internal/identity"
	"fwkit/internal/offer"
	"fwkit/internal/render"
	"fwkit/profiles"
)

// builtImage is what patch and build say in JSON about a new image.
type builtImage struct {
	SHA256     string `json:"sha256"`
	BaseSHA256 string `json:"base_sha256"`
	Sample     bool   `json:"sample"`
	*profiles.Result
	AddedReferences   []string              `json:"added_references"`
	SetAside          []references.SetAside `json:"set_aside"`
	ReferenceWarnings []string              `json:"reference_warnings"`
	Edits             []compare.Fact        `json:"edits"`
	Repairs           []fwimage.Problem     `json:"repairs"`
}

func describeBuilt(result *build.Result) *builtImage {
	usable := result.Spec.ReferencesFor(result.Base)
	return &builtImage{
		SHA256:            result.SHA256(),
		BaseSHA256:        result.Base.SHA256(),
		Sample:            isSample(result),
		Result:            result.Result,
		AddedReferences:   append([]string{}, result.AddedReferences...),
		SetAside:          usable.Rejected(),
		ReferenceWarnings: usable.Warnings(),
		Edits:             result.Edits,
		Repairs:           result.Repairs(),
	}
}

func isSample(result *build.Result) bool { return result.Image != nil && result.Image.Info().Sample() }

// reportPatch ends with what the card will offer and the next step, or else with why the patch falls short.
func (a *app) reportPatch(result *build.Result, o patchOptions, written bool) (err error) {
	if result.Spec.Identity != (identity.Choice{}) {
		result.Warnings = append(result.Warnings, "GUIDs and MACs change in the file only: "+
			"a burn keeps the card's own, unless you also give --identity-from to `fwkit flash`")
	}
	if a.format == formatJSON {
		err = a.printPatchJSON(result, o, written)
	} else {
		a.printPatch(result, o, written)
	}
	shortfall := result.Shortfall()
	if shortfall == nil {
		return err
	}
	switch {
	case o.recipe != "":
		return finding.WithSteps(fmt.Errorf("nothing was written, because %w", shortfall), o.nextSteps(result)...)
	case o.strict:
		refusal := fmt.Errorf("nothing was written, because %w. --strict=false writes it all the same", shortfall)
		return finding.WithSteps(refusal, o.nextSteps(result)...)
	}
	a.errOut.Warning(finding.InOneMessage(shortfall, o.nextSteps(result)...).Error())
	return err
}

func (a *app) printPatch(result *build.Result, o patchOptions, written bool) {
	if o.repair {
		a.out.Repairs(result.Repairs())
	}
	a.out.Patched(result.Patches(), result.Result)
	if result.Spec.ChangesParts() || len(result.Edits) > 0 {
		a.out.Edits(result.Edits)
	}
	a.warnAll(result.Warnings)
	a.out.Written(o.output, written, isSample(result))
	if o.recipe != "" {
		a.out.Written(o.recipe, written, false)
	}
	if result.Offer != nil {
		a.out.Blank()
		a.out.Offer(result.Offer)
	}
	if result.Shortfall() == nil {
		a.out.NextSteps(o.nextSteps(result))
	}
}

func (a *app) printPatchJSON(result *build.Result, o patchOptions, written bool) error {
	outcome := struct {
		Output  string `json:"output"`
		Written bool   `json:"written"`
		Recipe  string `json:"recipe,omitempty"`
		*builtImage
		Next []finding.Step `json:"next"`
	}{
		Output: o.output, Written: written, Recipe: o.recipe,
		builtImage: describeBuilt(result), Next: append([]finding.Step{}, o.nextSteps(result)...),
	}
	err := render.JSON(a.out, outcome)
	a.warnAll(result.Warnings)
	return err
}

func (a *app) warnAll(warnings []string) {
	for _, warning := range warnings {
		a.errOut.Warning(warning)
	}
}

func (a *app) refuseWiring(refusal *profiles.WiringError, o patchOptions) error {
	outcome := struct {
		Written   bool                `json:"written"`
		Obstacles []fieldmap.Obstacle `json:"obstacles"`
		Warnings  []string            `json:"warnings"`
	}{Obstacles: refusal.Obstacles, Warnings: append([]string{}, refusal.Warnings...)}
	err := report(a, outcome, func() { a.out.Obstacles("Wiring keys that cannot be compiled", refusal.Obstacles) })
	if err != nil {
		return err
	}
	a.warnAll(refusal.Warnings)
	isBoardType := func(obstacle fieldmap.Obstacle) bool { return obstacle.Key == offer.BoardKey(1) }
	if slices.ContainsFunc(refusal.Obstacles, isBoardType) && o.request.Onto != "" {
		return fmt.Errorf("nothing was written: %w. The two boards are of different types, so no command gets there. "+
			"Give --onto the firmware of a board with the same kind of ports", refusal)
	}
	if refusal.ValuesUnknown {
		return fmt.Errorf("nothing was written: %w. Use the original image of the board that the wiring comes from", refusal)
	}
	return fmt.Errorf("nothing was written: %w. To find their places, give --reference the vendor's images "+
		"of the release of %s that differ in those keys", refusal, cmp.Or(o.request.Onto, "the input"))
}
