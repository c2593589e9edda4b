package flash

import (
	"fmt"
	"slices"

	"fwkit/internal/card"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/finding"
	"fwkit/internal/offer"
	"fwkit/internal/source"
)

// nextSteps says what to do with a card that holds the image.
func (p *Plan) nextSteps(flags []string) []finding.Step {
	steps := []finding.Step{}
	if !p.UpToDate || p.Card.AwaitsPowerCycle() {
		steps = append(steps, finding.Say(card.PowerCycleAdvice))
	}
	switch {
	case p.UpToDate || !p.bringsChoiceOfPortType():
	case p.Target.Image.Info().Version.Compare(mstflint.MinConfigurable) < 0:
		steps = append(steps, finding.Say(fmt.Sprintf(
			"The port type cannot be stored on the card, because that needs firmware %s or later.", mstflint.MinConfigurable)))
	default:
		steps = append(steps, p.step("To choose the port type (ib, eth or auto), run this after the restart:",
			"config", flags, "--port-type", "ib"))
	}
	return steps
}

// bringsChoiceOfPortType reports an image that lets the user choose, where the old one did not.
func (p *Plan) bringsChoiceOfPortType() bool {
	givesChoice := func(image *source.Source) bool {
		offered := image.Offer()
		return offered.Configurable == offer.Yes && offered.Any(offer.Port.OffersInfiniBand)
	}
	return givesChoice(p.Target) && (p.Card.Image == nil || !givesChoice(p.Card.Image))
}

// rescueSteps says what to do after a burn that began and failed.
func (p *Plan) rescueSteps(state State, failure error, flags []string) []finding.Step {
	advice := map[State]string{
		Unchanged: "The card is unchanged: it reads back as its old image. It is safe to try again. " +
			"If the same error comes back, `fwkit doctor` looks for the cause.",
		Burnt: "The card is burnt: it reads back as the new image, in spite of the failure. " + card.PowerCycleAdvice,
		Unknown: "The card's state is unknown. Keep the power on. Do not reboot, and do not load or reload the " +
			"mlx4_core driver: each of these starts the card from its flash. Burn it again, or restore it.",
	}
	steps := []finding.Step{finding.Say(advice[state])}
	if cause, _ := mstflint.CauseOf(failure); cause == mstflint.Crashed {
		steps = append(steps, p.step("A crash may leave the flash locked. This says how to free it:", "doctor", flags))
	}
	if p.Backup == "" {
		return append(steps, finding.Say("There is no backup to restore. Run the same command again."))
	}
	return append(steps, p.step("To restore its backup:", "restore", flags, p.Backup))
}

// step gives another fwkit command for the same card.
func (p *Plan) step(text, command string, flags []string, args ...string) finding.Step {
	return finding.Run(text, slices.Concat([]string{"fwkit", command, "-d", p.Device}, flags, args)...)
}
