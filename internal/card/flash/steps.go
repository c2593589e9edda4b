package flash

import (
	"errors"
	"fmt"
	"slices"

	"fwkit/internal/card"
	"fwkit/internal/card/backup"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/finding"
	"fwkit/internal/firmware"
	"fwkit/internal/offer"
)

// nextSteps says what to do with a card that holds the image.
func (p *Plan) nextSteps() []finding.Step {
	steps := []finding.Step{}
	if !p.UpToDate || p.Card.AwaitsPowerCycle() {
		steps = append(steps, finding.Say(card.PowerCycleAdvice))
	}
	if p.UpToDate && p.settings != nil && len(steps) == 0 {
		steps = p.Settings.Next
	}
	switch {
	case p.UpToDate || p.Stored.DescribePortTypes() != "" || !p.bringsChoiceOfPortType():
	case p.Target.Image.Info().Version.Compare(mstflint.MinConfigurable) < 0:
		steps = append(steps, finding.Say(fmt.Sprintf(
			"The port type cannot be stored on the card, because that needs firmware %s or later.", mstflint.MinConfigurable)))
	default:
		steps = append(steps, p.Card.Suggest("To choose the port type (ib, eth or auto), run:",
			"config", "--port-type", "ib"))
	}
	return steps
}

// bringsChoiceOfPortType reports an image that lets the user choose, where the old one did not.
func (p *Plan) bringsChoiceOfPortType() bool {
	givesChoice := func(image *firmware.Firmware) bool {
		offered := offer.ByRules(image)
		return offered.Configurable == offer.Yes && offered.Any(offer.Port.OffersInfiniBand)
	}
	return givesChoice(p.Target) && (p.Card.Firmware == nil || !givesChoice(p.Card.Firmware))
}

// stepsToSettings is for a card that has got its image, and not its settings. `restore --last` would go further back.
func (p *Plan) stepsToSettings() []finding.Step {
	if !p.PutsSettingsBack {
		return []finding.Step{finding.Say("Run the same command again before you reboot. It stores what is missing.")}
	}
	return []finding.Step{
		p.Card.Suggest("Store the backup's settings before you reboot:", "config", "--from-backup", p.Image),
		finding.Say("Then start the firmware. " + card.PowerCycleAdvice),
	}
}

// rescueSteps says what to do after a burn that began and failed.
func (p *Plan) rescueSteps(state State, failure error) []finding.Step {
	var steps []finding.Step
	if errors.Is(failure, errLeftLocked) {
		steps = append(steps, p.Card.UnlockStep())
	}
	switch {
	case errors.Is(failure, errTwoImages):
		steps = append(steps, finding.Say("Both images are whole, and it is not known which of them the card "+
			"would start. Run the same command again."))
	case state == Unchanged:
		return append(steps, finding.Say("The card is unchanged: it reads back as its old image."), p.retryStep(failure))
	case state == Burnt:
		steps = append(steps, finding.Say("The card is burnt: it reads back as the new image, in spite of the failure. "+
			card.PowerCycleAdvice))
	default:
		warning := finding.Say("The card's state is unknown. Keep the power on. Do not reboot, and do not load or " +
			"reload the mlx4_core driver: each of these starts the card from its flash. Burn it again, or restore it.")
		steps = slices.Insert(steps, 0, warning)
	}
	if state == Unknown && mstflint.Failed(failure, mstflint.NotWritten) {
		steps = append(steps, p.retryStep(failure))
	}
	return append(steps, p.restoreStep(state))
}

func (p *Plan) retryStep(failure error) finding.Step {
	flash := p.Card.Hardware
	switch {
	case !mstflint.Failed(failure, mstflint.NotWritten):
		return finding.Say("It is safe to try again.")
	case !flash.ShowsProtection:
		return finding.Say(fmt.Sprintf("The flash did not take what was written, so it is probably write-protected. "+
			"mstflint can neither show nor lift that on this type of flash (%s). Try once more. If the same error "+
			"comes back, only a chip programmer can change this card.", flash.FlashType))
	}
	return finding.Say("The flash did not take what was written, though it is not write-protected. Try once more. " +
		"If the same error comes back, the flash chip is probably worn out, and would have to be replaced.")
}

// restoreStep names the backup from before the burn, or the nearest earlier one if that is damaged.
func (p *Plan) restoreStep(state State) finding.Step {
	path := p.Backup
	if path == "" || !p.Card.Firmware.CanBoot() {
		earlier, _, found := backup.FirstSound(p.Card.Store.HistoryOf(p.Card.Record()).StepsBack())
		if !found {
			return finding.Say("There is no sound backup to restore. Run the same command again.")
		}
		path = earlier.Path
	}
	if state == Unknown {
		return p.Card.Suggest("To restore its backup:", "restore", "--recover", path) // The flash may be unreadable now.
	}
	return p.Card.Suggest("To restore its backup:", "restore", path)
}
