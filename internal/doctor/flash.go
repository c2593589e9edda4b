package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"fwkit/internal/card"
	"fwkit/internal/card/backup"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/finding"
	"fwkit/internal/identity"
	"fwkit/internal/source"
)

// checkFlash reports whether it makes sense to check more.
func (e *examination) checkFlash() (goOn bool) {
	if e.Err != nil {
		return e.explainNoAccess(e.Err)
	}
	switch {
	case e.ReadErr != nil && !e.Erased():
		message := fmt.Sprintf("The card's image cannot be read: %v.", e.ReadErr)
		e.add(problem(Unreadable, message, slices.Concat([]finding.Step{finding.Say("Try again. If it stays so:")},
			e.recoverySteps(), []finding.Step{card.KeepRunning()})...))
	case e.Adapter.Recovery && (!e.Firmware.CanBoot() || !e.Info().Suits(e.Hardware.Hardware)):
		e.add(e.inRecovery())
	case e.Erased():
		message := fmt.Sprintf("The card's flash holds no usable image (%v).", e.ReadErr)
		e.add(problem(Recovery, message, append(e.recoverySteps(), card.KeepRunning())...))
	case e.Damage() != nil:
		e.add(problem(Damaged, fmt.Sprintf("The card's flash is damaged: %v.", e.Damage()),
			append(e.repairSteps(), card.KeepRunning())...))
	case e.TwoImages:
		message := fmt.Sprintf("The flash holds two live images, as after a burn that was cut at its very end. "+
			"mstflint reads the one with %s for %s, and the card may start either.", e.Info().Version, e.Info().PSID)
		e.add(problem(TwoImages, message,
			e.Suggest("Repeat that burn. Or keep the image that mstflint reads, by burning it again:", "flash")))
	case e.Adapter.Recovery:
		e.add(problem(PowerCycle, "The card has started in flash recovery, and its flash is sound. It needs no burn.",
			finding.Say("Take off the recovery jumper, if it is on. "+card.PowerCycleAdvice),
			finding.Say("If it starts in flash recovery again, burn another image with `fwkit restore` or `fwkit flash`.")))
	case e.AwaitsPowerCycle():
		e.add(e.powerCycle())
	default:
		e.checkWriteProtection()
		return true
	}
	return false
}

// explainNoAccess says why the card could not be opened, and whether its ports can still be checked.
func (e *examination) explainNoAccess(err error) (goOn bool) {
	steps := finding.StepsOf(err)
	cause := fmt.Sprintf("The card cannot be reached: %v.", err)
	switch {
	case errors.Is(err, card.ErrBusy):
		e.add(problem(Busy, "Another fwkit is working on this card, or a burn that it started is still running.",
			finding.Say("Wait for it to end."), card.KeepRunning()))
	case mstflint.Failed(err, mstflint.Locked):
		e.add(problem(FlashLock, "The card's flash is locked by an mstflint that is still running or was killed.", steps...))
	case mstflint.Failed(err, mstflint.NoFlash):
		e.add(problem(NoFlash, cause, steps...))
	case mstflint.Failed(err, mstflint.UnknownFlash):
		e.add(problem(UnknownFlash, cause, steps...))
	case mstflint.Failed(err, mstflint.Crashed, mstflint.NoFilter):
		e.add(problem(MstflintCrashes, cause, steps...))
		return true
	default:
		e.add(problem(Unreachable, cause, steps...))
		return true
	}
	return false
}

func (e *examination) inRecovery() finding.Finding {
	return problem(Recovery, "The card is in flash recovery: it has booted no firmware.", e.recoverySteps()...)
}

// repairSteps replaces the image of a card that still runs.
func (e *examination) repairSteps() []finding.Step {
	id, _ := e.Identity()
	_, hasOwnMAC := identity.OwnMAC(id)
	saved, _, found := backup.FirstSound(e.History.StepsBack())
	switch {
	case found:
		return []finding.Step{e.Suggest("Restore its last sound backup:", "restore", saved.Path)}
	case hasOwnMAC:
		return []finding.Step{e.Suggest("Burn the vendor's image. Replace BOARD with the part number on the card's "+
			"sticker:", "flash", source.StockPrefix+"BOARD")}
	}
	return e.recoverySteps()
}

// recoverySteps is for a card that may not say which it is. The last backup from its address may be of another.
func (e *examination) recoverySteps() []finding.Step {
	candidates := append(e.History.StepsBack(), e.History.From(e.Address())...)
	var steps []finding.Step
	if saved, _, found := backup.FirstSound(candidates); found {
		text := fmt.Sprintf("If %s is the MAC on the card's sticker, restore this backup:", saved.Identity.MACs[0])
		steps = append(steps, e.Suggest(text, "restore", "--recover", saved.Path))
	}
	return append(steps, e.Suggest("Without a backup, burn the vendor's image. Replace MAC and BOARD with the MAC and "+
		"the part number on the card's sticker:", "flash", "--recover", "--mac", "MAC", source.StockPrefix+"BOARD"))
}

func (e *examination) powerCycle() finding.Finding {
	running := e.runningVersion().String()
	if e.Adapter.PSID != "" {
		running += " for " + e.Adapter.PSID
	}
	message := fmt.Sprintf("The last burn needs a power cycle. The flash holds %s for %s, and the card still runs %s.",
		e.Info().Version, e.Info().PSID, running)
	if e.runningVersion() == e.Info().Version && cmp.Or(e.Adapter.PSID, e.Info().PSID) == e.Info().PSID {
		message = "The last burn needs a power cycle. The machine has not been restarted since."
	}
	return problem(PowerCycle, message, finding.Say(card.PowerCycleAdvice))
}

func (e *examination) checkWriteProtection() {
	if protection := e.Hardware.WriteProtection; protection != "" {
		message := fmt.Sprintf("The card's flash is write-protected (%s), so it cannot be burnt.", protection)
		e.add(note(WriteProtected, message,
			finding.Say("fwkit cannot lift the protection. That takes a build of flint that has `hw set`.")))
	}
}
