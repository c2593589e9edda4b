package advise

import (
	"fmt"
	"slices"
	"strings"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/finding"
)

// This file has the short advice that other commands give.

// title returns a goal's name in a sentence.
func (g Goal) title() string {
	titles := map[Goal]string{
		InfiniBand: "InfiniBand", Ethernet: "Ethernet", Ethernet56: "56GbE", SRIOV: "SR-IOV",
		Optics: "high-power optics", Latest: "the latest firmware", NoROM: "a boot without the ROM",
	}
	return titles[g]
}

// Steps returns the commands that lead to a goal, without their risk and evidence. If there is no
// way, the one step says why.
func Steps(c Card, goal Goal) []finding.Step {
	plan := For(c, goal)
	if !plan.Reached() {
		return []finding.Step{Hint(c, goal)}
	}
	return bare(plan.Steps)
}

func bare(steps []Step) []finding.Step {
	var plain []finding.Step
	for _, step := range steps {
		plain = append(plain, step.Step)
	}
	return plain
}

// Assess answers for one goal.
func Assess(c Card, goal Goal) Assessment {
	return c.safestRoute(c.firmwareChoices(), []Goal{goal}).assessments()[0]
}

// Hint says in one step how a card gets to a goal, or why it does not.
func Hint(c Card, goal Goal) finding.Step {
	assessment := Assess(c, goal)
	text := fmt.Sprintf("For %s: %s", goal.title(), assessment.Reason)
	if !assessment.Reached() {
		return finding.Say(text)
	}
	return c.planStep(text, goal)
}

func (c Card) planStep(text string, goal Goal) finding.Step {
	command := c.command("plan", "--want", string(goal))
	if c.File != "" {
		command = slices.Concat([]string{"fwkit", "plan"}, c.fileArguments(), []string{"--want", string(goal)})
	}
	return finding.Run(text+" This prints the commands:", command...)
}

// Update reports a card whose firmware is older than the latest that is known for its board, and returns
// that version. Hint, with the goal Latest, gives the way there.
func Update(c Card) (latest fwimage.Version, isBehind bool) {
	latest = c.latestOfBoard()
	return latest, c.isOlderThan(latest)
}

// LastRelease is Update for the last release of the card's chip, which its board may never have got.
func LastRelease(c Card) (last fwimage.Version, isBehind bool) {
	return stockVersion(), c.isOlderThan(stockVersion())
}

func (c Card) isOlderThan(version fwimage.Version) bool {
	return c.isSupported() && c.knowsVersion() && c.Firmware.Compare(version) < 0
}

// TextOnly says what to do about keys that a patch could not compile into the card's image.
// The card needs its File or its Device.
func TextOnly(c Card, keys []string) []finding.Step {
	var steps []finding.Step
	for _, goal := range goalsOf(keys) {
		steps = append(steps, c.insteadOfTextOnly(goal)...)
	}
	if steps == nil {
		return []finding.Step{c.referenceHint("those keys")}
	}
	return steps
}

// goalsOf returns the goals whose patches set any of the keys.
func goalsOf(keys []string) []Goal {
	return slices.DeleteFunc([]Goal{InfiniBand, Ethernet56, SRIOV, Optics}, func(goal Goal) bool {
		return !slices.ContainsFunc(curated(patchFor(goal)).Settings, func(setting inicfg.Setting) bool {
			return slices.Contains(keys, setting.Key)
		})
	})
}

func (c Card) insteadOfTextOnly(goal Goal) []finding.Step {
	if goal == InfiniBand && c.isDell() {
		return c.dellPatches()
	}
	assessment := Assess(c, goal)
	reference, hasReference := vpiReference(c.Board.Chip, c.Firmware)
	switch {
	case assessment.Status == CanGet:
		return []finding.Step{Hint(c, goal)}
	case c.hasSFPPorts() && goal != SRIOV:
		return []finding.Step{finding.Say(assessment.Reason)}
	case goal == InfiniBand && hasReference:
		return []finding.Step{finding.Say("A VPI image of the same build can show where the InfiniBand keys go. " +
			"Run the command again with --reference " + reference + ".")}
	}
	return []finding.Step{c.referenceHint(goal.title())}
}

func (c Card) dellPatches() []finding.Step {
	trials := c.remainingTrials()
	if len(trials) == 0 {
		return []finding.Step{Hint(c, InfiniBand)}
	}
	base := trials[0]
	text := fmt.Sprintf("No VPI image of this firmware is known. For InfiniBand, start from stock %s with the patch %s. "+
		"Both are untried.", base.board.Name(), strings.Join(trialPatches(), ", and then "))
	return []finding.Step{c.planStep(text, InfiniBand)}
}

func (c Card) referenceHint(subject string) finding.Step {
	return finding.Say(fmt.Sprintf("fwkit can learn the places from two vendor images of firmware %s for the %s that "+
		"differ in %s. We know of no such pair; if you have one, give each with --reference.",
		c.Firmware, c.Board.Chip, subject))
}
