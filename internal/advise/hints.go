package advise

import (
	"fmt"

	"fwkit/fwimage"
	"fwkit/internal/finding"
	"fwkit/internal/offer"
)

// This file has the short advice that other commands give.

func bare(steps []Step) []finding.Step {
	var plain []finding.Step
	for _, step := range steps {
		plain = append(plain, step.Step)
	}
	return plain
}

// Assess answers for one goal.
func Assess(c Subject, goal offer.Goal) Assessment {
	return c.safestRoute(c.firmwareChoices(), []offer.Goal{goal}).assessments()[0]
}

// Hint says in one step how a card gets to a goal, or why it does not.
func Hint(c Subject, goal offer.Goal) finding.Step {
	r := c.safestRoute(c.firmwareChoices(), []offer.Goal{goal})
	assessment := r.assessments()[0]
	text := fmt.Sprintf("For %s: %s", goal.Title(), assessment.Reason)
	switch {
	case !assessment.Reached():
		return finding.Say(text)
	case !r.canApply() || r.firmware.origin == trial:
		return c.suggest(text+" This prints the steps:", "plan", "--want", string(goal))
	default:
		return r.applyStep(text)
	}
}

func (r route) applyStep(text string) finding.Step {
	return finding.Step{Text: text + " This shows the steps, and asks first:", Command: r.applyCommand(r.burn())}
}

// Update reports a card whose firmware is older than the latest that is known for its board, and returns
// that version. Hint, with the goal Latest, gives the way there.
func Update(c Subject) (latest fwimage.Version, isBehind bool) {
	latest = c.latestOfBoard()
	return latest, c.isOlderThan(latest)
}

// LastRelease is Update for the last release of the card's chip, which its board may never have got.
func LastRelease(c Subject) (last fwimage.Version, isBehind bool) {
	return stockVersion(), c.isOlderThan(stockVersion())
}

func (c Subject) isOlderThan(version fwimage.Version) bool {
	return c.isSupported() && c.knowsVersion() && c.Version.Compare(version) < 0
}
