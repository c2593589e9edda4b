package cmd

import (
	"strings"

	"fwkit/internal/advise"
	"fwkit/internal/build"
	"fwkit/internal/card/gate"
	"fwkit/internal/finding"
	"fwkit/internal/prose"
)

// nextSteps says what to do after a patch.
func (o patchOptions) nextSteps(result *build.Result) []finding.Step {
	switch {
	case result.Shortfall() != nil:
		return advise.AfterShortfall(o.card.subject(result.Base.Firmware), result)
	case result.Image == nil:
		return nil
	case !result.ChangesCard():
		return say("There is nothing new to burn: a card would behave as it does with the input.")
	case o.dryRun:
		return say("To write the image, run the same command without --dry-run.")
	case isSample(result):
		return say("Patch a real image in the same way. `fwkit plan` says which one suits your card.")
	}
	const text = "Burn the image, and then switch the machine off and on. fwkit first backs up the card, checks " +
		"the image against it, and asks you."
	burn := o.card.target().OrAnyDevice().Suggest(text, "flash", o.output)
	if result.Spec.RemoveROM {
		burn.Command.Args = append(burn.Command.Args, "--remove-rom") // It tells the gate that this is wanted.
	}
	if result.Spec.Onto != nil {
		if checks := gate.Preview(result.Base.Firmware, nil, result.Firmware(o.output)); len(checks) > 0 {
			burn.Command.Args = append(burn.Command.Args, "--allow", strings.Join(prose.Words(checks), ","))
		}
	}
	return []finding.Step{burn.AsRoot()}
}

func say(text string) []finding.Step { return []finding.Step{finding.Say(text)} }
