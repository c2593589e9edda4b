package cmd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fwkit/internal/advise"
	"fwkit/internal/build"
	"fwkit/internal/finding"
	"fwkit/internal/source"
	"fwkit/profiles"
	"fwkit/profiles/fieldmap"
)

// nextSteps says what to do after a patch.
func (o patchOptions) nextSteps(result *build.Result) []finding.Step {
	switch {
	case result.Shortfall() != nil && (o.card.given() || result.Base.Name == source.Stdin):
		return stepsAfterShortfall(result, baseOrigin{device: o.card.device})
	case result.Shortfall() != nil:
		return stepsAfterShortfall(result, baseOrigin{file: result.Base.Name})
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
	device := cmp.Or(o.card.device, "DEV")
	return []finding.Step{finding.Run(text, "sudo", "fwkit", "flash", "-d", device, o.output)}
}

func say(text string) []finding.Step { return []finding.Step{finding.Say(text)} }

// withSteps makes one message of a cause and its steps, so that the last thing printed says why.
func withSteps(cause error, steps []finding.Step) error {
	var sentences []string
	for i, step := range steps {
		sentence := step.Text
		if step.Command != "" {
			sentence += " `" + step.Command + "`"
		}
		if step.Command != "" && i < len(steps)-1 {
			sentence += "."
		}
		sentences = append(sentences, sentence)
	}
	return fmt.Errorf("%w. %s", cause, strings.Join(sentences, " "))
}

// baseOrigin says how a command can name the base again. It is zero for standard input.
type baseOrigin struct{ file, device string }

// stepsAfterShortfall says how to get what a patch did not deliver.
func stepsAfterShortfall(result *build.Result, origin baseOrigin) []finding.Step {
	var steps []finding.Step
	if result.Count(profiles.TextOnly) > 0 {
		steps = textOnlySteps(result, origin)
	} else if len(result.Unmet) > 0 {
		steps = append(steps, origin.step("This says what the board can become:", "plan"))
	}
	if result.Offer != nil && len(result.Offer.Disagreements) > 0 {
		const text = "Please send us the patch and what this command prints, so that we can correct the rules:"
		steps = append(steps, origin.step(text, "report"))
	}
	return steps
}

func textOnlySteps(result *build.Result, origin baseOrigin) []finding.Step {
	keys := result.TextOnlyKeys()
	switch {
	case result.Image == nil:
		return say("An INI file is only a record. Run the same command on the card's image.")
	case slices.Equal(keys, []string{"PSID"}):
		return say("Tools read the PSID from Image Info. `fwkit patch --set-psid` changes it there too.")
	case allHaveRemark(result.View, keys, func(r fieldmap.Remarks) bool { return r.ReadOnly }):
		return say("References would not help. Leave out that change, or start from a vendor's image that has it.")
	case allHaveRemark(result.View, keys, func(r fieldmap.Remarks) bool { return r.Twin != "" || r.With != nil }):
		return say("Make that change together with the keys that the report names for it.")
	case len(result.Obstacles) > 0:
		return say("Add references that differ in the keys that are in the way. " +
			"`fwkit learn` says which kind of image would help.")
	}
	return advise.TextOnly(origin.describe(result.Base.Source), keys)
}

// allHaveRemark reports whether every key has a known place, and a map's rule about writing it.
func allHaveRemark(view *fieldmap.View, keys []string, isRule func(fieldmap.Remarks) bool) bool {
	for _, key := range keys {
		_, located := view.Read(key)
		hasRule := func(m *fieldmap.Map) bool { return isRule(m.Remarks(key)) }
		if !located || !slices.ContainsFunc(view.Maps(), hasRule) {
			return false
		}
	}
	return true
}

func (origin baseOrigin) describe(base *source.Source) advise.Card {
	if origin.device != "" {
		board := advise.OfFirmware(base, nil)
		board.Device = origin.device
		return board
	}
	renamed := *base
	renamed.Name = cmp.Or(origin.file, source.Stdin)
	return advise.OfFile(&renamed)
}

// step returns a command that takes the base.
func (origin baseOrigin) step(text, command string) finding.Step {
	if origin.device != "" {
		return finding.Run(text, "sudo", "fwkit", command, "-d", origin.device)
	}
	return finding.Run(text, "fwkit", command, cmp.Or(origin.file, "IMAGE"))
}
