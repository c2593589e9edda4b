package advise

import (
	"fmt"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/build"
	"fwkit/internal/fieldmap"
	"fwkit/internal/finding"
	"fwkit/internal/firmware"
	"fwkit/internal/offer"
	"fwkit/profiles"
)

// AfterShortfall says how to get what a patch of the card's firmware did not deliver. The card needs
// its File or its Device.
func AfterShortfall(c Subject, result *build.Result) []finding.Step {
	var steps []finding.Step
	if result.Count(profiles.TextOnly) > 0 {
		steps = c.textOnlySteps(result)
	} else if len(result.Unmet) > 0 {
		steps = append(steps, c.suggest("This says what the board can become:", "plan"))
	}
	if result.Offer != nil && len(result.Offer.Disagreements) > 0 {
		const text = "Please send us the patch and what this command prints, so that we can correct the rules:"
		steps = append(steps, c.suggest(text, "report"))
	}
	return steps
}

func (c Subject) textOnlySteps(result *build.Result) []finding.Step {
	keys := result.TextOnlyKeys()
	only := func(text string) []finding.Step { return []finding.Step{finding.Say(text)} }
	isUnknown := func(key string) bool { return c.Firmware.Setting(key).From == firmware.Unknown }
	switch {
	case result.Image == nil:
		return only("An INI file is only a record. Run the same command on the card's image.")
	case slices.Equal(keys, []string{"PSID"}):
		return only("Tools read the PSID from Image Info. `fwkit patch --set-psid` changes it there too.")
	case allHaveRemark(c.Firmware.View, keys, func(r fieldmap.Remarks) bool { return r.ReadOnly }):
		return only("References would not help. Leave out that change, or start from a vendor's image that has it.")
	case allHaveRemark(c.Firmware.View, keys, func(r fieldmap.Remarks) bool { return r.Twin != "" || r.With != nil }):
		return only("Make that change together with the keys that the report names for it.")
	case len(result.Obstacles) > 0:
		return only("Add references that differ in the keys that are in the way. " +
			"`fwkit learn` says which kind of image would help.")
	case len(goalsOf(keys)) == 0 && slices.ContainsFunc(keys, isUnknown):
		return only("The image's text cannot be believed on that key. Start from the vendor's image.")
	}
	var steps []finding.Step
	for _, goal := range goalsOf(keys) {
		steps = append(steps, c.insteadOfTextOnly(goal)...)
	}
	if steps == nil {
		return []finding.Step{c.referenceHint("those keys")}
	}
	return steps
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

// goalsOf returns the goals whose patches set any of the keys.
func goalsOf(keys []string) []offer.Goal {
	withPatch := []offer.Goal{offer.InfiniBand, offer.Ethernet56, offer.SRIOV, offer.Optics}
	return slices.DeleteFunc(withPatch, func(goal offer.Goal) bool {
		return !slices.ContainsFunc(curated(patchFor(goal)).Settings, func(setting inicfg.Setting) bool {
			return slices.Contains(keys, setting.Key)
		})
	})
}

func (c Subject) insteadOfTextOnly(goal offer.Goal) []finding.Step {
	if goal == offer.InfiniBand && c.hasTrials() {
		return c.trialHint()
	}
	assessment := Assess(c, goal)
	reference, hasReference := vpiReference(c.Board.Chip, c.Version)
	switch {
	case assessment.Status == CanGet:
		return []finding.Step{Hint(c, goal)}
	case c.hasSFPPorts() && goal != offer.SRIOV:
		return []finding.Step{finding.Say(assessment.Reason)}
	case goal == offer.InfiniBand && hasReference:
		return []finding.Step{finding.Say("A VPI image of the same build can show where the InfiniBand keys go. " +
			"Run the command again with --reference " + reference + ".")}
	}
	return []finding.Step{c.referenceHint(goal.Title())}
}

func (c Subject) trialHint() []finding.Step {
	trials := c.remainingTrials()
	if len(trials) == 0 {
		return []finding.Step{Hint(c, offer.InfiniBand)}
	}
	base := trials[0]
	text := fmt.Sprintf("No VPI image of this firmware is known. For InfiniBand, start from stock %s with the patch %s. "+
		"Both are untried.", base.board.Name(), strings.Join(c.quirks().Trials, ", and then "))
	return []finding.Step{c.planStep(text, offer.InfiniBand)}
}

func (c Subject) referenceHint(subject string) finding.Step {
	return finding.Say(fmt.Sprintf("fwkit can learn the places from two vendor images of firmware %s for the %s that "+
		"differ in %s. We know of no such pair; if you have one, give each with --reference.",
		c.Version, c.Board.Chip, subject))
}
