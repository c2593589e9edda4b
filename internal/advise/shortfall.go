package advise

import (
	"fmt"
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/build"
	"fwkit/internal/fieldmap"
	"fwkit/internal/finding"
	"fwkit/internal/firmware"
	"fwkit/internal/library"
	"fwkit/internal/offer"
	"fwkit/internal/proof"
	"fwkit/internal/source"
	"fwkit/profiles"
	"fwkit/psid"
)

// noWay starts the advice where no command helps.
const noWay = "No command is known that gets there. "

// AfterShortfall gives a command that gets what a patch did not deliver, or says that there is none.
// The card needs its File or its Device.
func AfterShortfall(c Subject, result *build.Result) []finding.Step {
	var steps []finding.Step
	if result.Count(profiles.TextOnly) > 0 {
		steps = c.textOnlySteps(result)
	} else if len(result.Unmet) > 0 {
		steps = []finding.Step{c.unmetStep(result)}
	}
	if result.Offer != nil && len(result.Offer.Disagreements) > 0 {
		const text = "Please send us the patch and what this command prints, so that we can correct the rules:"
		steps = append(steps, c.suggest(text, "report"))
	}
	return steps
}

func (c Subject) unmetStep(result *build.Result) finding.Step {
	unmet := result.Unmet[0]
	if edit, found := overridingEdit(result, unmet.Patch); found {
		return finding.Say("Leave out your own change of " + edit.Key + ", or leave out the patch.")
	}
	return c.insteadOf(result, unmet.Promise)
}

// overridingEdit finds a change by which the user has undone a part of a patch.
func overridingEdit(result *build.Result, name string) (inicfg.Edit, bool) {
	patch, _ := profiles.LookupPatch(name)
	for _, edit := range result.Spec.Edits {
		overrides := func(s inicfg.Setting) bool { return s.Key == edit.Key && !inicfg.Equal(s.Key, s.Value, edit.Value) }
		if slices.ContainsFunc(patch.Settings, overrides) {
			return edit, true
		}
	}
	return inicfg.Edit{}, false
}

func (c Subject) textOnlySteps(result *build.Result) []finding.Step {
	keys := result.TextOnlyKeys()
	goal := firstGoalOf(result)
	only := func(text string) []finding.Step { return []finding.Step{finding.Say(noWay + text)} }
	isUnknown := func(key string) bool { return c.Firmware.Setting(key).From == firmware.Unknown }
	switch {
	case result.Image == nil:
		return []finding.Step{finding.Say("An INI file is only a record. Run the same command on the card's image.")}
	case slices.Equal(keys, []string{"PSID"}):
		return []finding.Step{c.suggest("Tools read the PSID from Image Info. This changes it there too:",
			"patch", "--set-psid", string(result.Config.Value("PSID")))}
	case allHaveRemark(c.Firmware.View, keys, func(r fieldmap.Remarks) bool { return r.ReadOnly }):
		return only("References would not help. Leave out that change, or start from a vendor's image that has it.")
	case allHaveRemark(c.Firmware.View, keys, func(r fieldmap.Remarks) bool { return r.Twin != "" || r.With != nil }):
		return only("Make that change together with the keys that the report names for it.")
	case len(result.Obstacles) > 0:
		return only("Add references that differ in the keys that are in the way. " +
			"`fwkit learn` says which kind of image would help.")
	case goal == "" && slices.ContainsFunc(keys, proof.Applied(c.Firmware).View.RefutedByCode):
		return []finding.Step{c.refutedHint()}
	case goal == "" && slices.ContainsFunc(keys, isUnknown):
		return only("The image's text cannot be believed on that key. Start from the vendor's image.")
	}
	return []finding.Step{c.insteadOf(result, goal)}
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

// firstGoalOf returns the first goal whose patch gives a text-only key the value that was asked for.
// It is empty for keys that no curated patch sets.
func firstGoalOf(result *build.Result) offer.Goal {
	wasMissed := func(s inicfg.Setting) bool {
		return slices.ContainsFunc(result.Keys, func(key profiles.KeyResult) bool {
			return key.Effect == profiles.TextOnly && key.Key == s.Key && inicfg.Equal(s.Key, s.Value, key.New)
		})
	}
	for _, goal := range []offer.Goal{offer.InfiniBand, offer.Ethernet56, offer.SRIOV, offer.Optics} {
		if slices.ContainsFunc(curated(patchFor(goal)).Settings, wasMissed) {
			return goal
		}
	}
	return ""
}

func (c Subject) refutedHint() finding.Step {
	return c.suggest(noWay+"This build keeps those keys elsewhere. Please send us what this command prints:", "report")
}

// insteadOf returns the one step to a goal that a patch has missed.
func (c Subject) insteadOf(result *build.Result, goal offer.Goal) finding.Step {
	again := func(text string, more ...string) finding.Step {
		return c.suggest(text, "patch", slices.Concat(result.Spec.Flags, more)...)
	}
	isTextOnly := result.Count(profiles.TextOnly) > 0
	if onto := result.Spec.Onto; onto != nil && isTextOnly {
		origin := onto.Origin().OriginPhrase()
		why := fmt.Sprintf("Those keys have no known place in %s, whose origin is %s.", onto.Name, origin)
		return finding.Say(noWay + why)
	}
	if c.hasSFPPorts() && goal != offer.SRIOV && goal != "" {
		return finding.Say(noWay + Assess(c, goal).Reason)
	}
	if name := patchFor(goal); !isTextOnly && !slices.Contains(result.Spec.Flags, name) {
		if _, err := applyPatches(result.Firmware(""), []string{name}); err == nil {
			return again(fmt.Sprintf("The patch %s adds what is missing:", name), "--profile", name)
		}
	}
	newer, hasNewer := c.newerFirmware()
	if hasNewer && isTextOnly && havePlaces(result.TextOnlyKeys()) &&
		c.isOlderThan(newer.version) {
		text := fmt.Sprintf("The places of these keys are known in firmware %s. This moves the board onto that, "+
			"which has not been tried on a card:", newer.version)
		return again(text, c.ontoFlags(newer.operand(), newer.content)...)
	}
	if goal == "" {
		return c.referenceHint("those keys")
	}
	route := c.safestRoute(c.firmwareChoices(), []offer.Goal{goal})
	reference, mayHelp := missingReference(c.Firmware, goal)
	switch assessment := route.assessments()[0]; {
	case assessment.Status == CanGet || assessment.Status == CanTry:
		return route.mainStep()
	case isTextOnly && mayHelp && !result.Spec.References.HasBoard(reference.PSID):
		text := fmt.Sprintf("One more image may show where these keys go. `fwkit fetch %s` downloads it, "+
			"and so does this command:", reference.Name())
		return again(text, "--reference", source.StockPrefix+reference.Name())
	case isTextOnly && isRefuted(c.Firmware, goal):
		return c.refutedHint()
	case isTextOnly:
		return c.referenceHint(goal.Title())
	default:
		return finding.Say(noWay + assessment.Reason)
	}
}

// havePlaces reports keys that can all be written in the build of a built-in map.
func havePlaces(keys []string) bool {
	return slices.ContainsFunc(fieldmap.Builtin(), func(m *fieldmap.Map) bool {
		return !slices.ContainsFunc(keys, func(key string) bool {
			isPlaced := slices.ContainsFunc(m.Fields(), func(field fieldmap.Field) bool { return field.Key == key })
			return !isPlaced || m.Remarks(key).ReadOnly
		})
	})
}

// mainStep returns the one command for a route.
func (r route) mainStep() finding.Step {
	if r.canApply() {
		return r.applyStep(r.assessments()[0].Reason)
	}
	steps, _ := r.steps()
	return append(steps, powerCycleStep())[0].Step
}

// newerFirmware picks a stock image that the card's board can be moved onto: that of its trials, its own, or
// that of any VPI board with the same chip and as many ports.
func (c Subject) newerFirmware() (choice, bool) {
	base, _ := psid.Lookup(c.quirks().TrialBase)
	boards := []psid.Entry{base, c.runningBoard()}
	for _, stock := range library.Stocks() {
		if stock.Board.Protocol == psid.VPI && stock.Board.Ports == c.portCount() && !stock.Inferred && !c.hasSFPPorts() {
			boards = append(boards, stock.Board)
		}
	}
	for _, board := range boards {
		if newer, found := c.stockFirmware(board, crossFlash); found {
			return newer, true
		}
	}
	return choice{}, false
}

// ontoFlags has what `fwkit patch` needs to move the card's board onto a firmware. newer may be nil.
func (c Subject) ontoFlags(operand string, newer *firmware.Firmware) []string {
	flags := []string{"--onto", operand}
	if newer == nil || build.WiringPatch(c.Firmware, newer) != nil {
		return flags
	}
	isPin := func(d firmware.Difference) bool { return d.Key == offer.VoltagePinKey }
	if slices.ContainsFunc(firmware.Diff(c.Firmware, newer), isPin) {
		flags = append(flags, "--allow", string(inicfg.Clock))
	}
	return flags
}

func (c Subject) referenceHint(subject string) finding.Step {
	return finding.Say(fmt.Sprintf(noWay+"fwkit can learn the places from two vendor images of firmware %s for the %s "+
		"that differ in %s. We know of no such pair; if you have one, give each with --reference.",
		c.Version, c.Board.Chip, subject))
}
