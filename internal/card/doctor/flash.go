package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"fwkit/internal/card"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/finding"
	"fwkit/internal/source"
)

// keepRunning warns of the ways to reset a card, because a reset boots from the flash.
func keepRunning() finding.Step {
	return finding.Say("Until then, keep the power on, do not reboot, and do not load or reload the mlx4 driver. " +
		"Each of those makes the card boot from its flash.")
}

// checkFlash reads the card, and reports whether it makes sense to check more.
func (e *examination) checkFlash(ctx context.Context) (goOn bool) {
	c, err := e.Open(ctx, e.device)
	if err != nil {
		return e.explainNoAccess(err)
	}
	defer c.Close()
	e.read = c
	readErr := c.Read(ctx)
	switch {
	case c.Empty():
		message := fmt.Sprintf("The card's flash holds no usable image (%v).", c.QueryErr)
		e.add(problem(Recovery, message, append(e.recoverySteps(), keepRunning())...))
	case readErr != nil || c.Image == nil:
		e.add(problem(Unreadable, fmt.Sprintf("The card's image cannot be read: %v.", cmp.Or(readErr, c.QueryErr)),
			finding.Say("Try again. No backup can be made before the image can be read."), keepRunning()))
	case c.Image.Image.Damage() != nil:
		e.add(problem(Damaged, fmt.Sprintf("The card's flash is damaged: %v.", c.Image.Image.Damage()),
			e.command("Restore a backup, or burn an undamaged image with `fwkit flash`:", "restore", "--last"), keepRunning()))
	case c.AwaitsPowerCycle():
		e.add(e.powerCycle())
	default:
		c.ReadSettings(ctx)
		e.checkWriteProtection()
		return true
	}
	return false
}

// explainNoAccess says why the card could not be opened, and whether its ports can still be checked.
func (e *examination) explainNoAccess(err error) (goOn bool) {
	failure, failed := errors.AsType[*mstflint.Failure](err)
	switch {
	case errors.Is(err, card.ErrBusy):
		e.add(problem(Busy, "Another fwkit is working on this card, or a burn that it started is still running.",
			finding.Say("Wait for it to end."), keepRunning()))
		return false
	case failed && failure.Cause == mstflint.Locked:
		e.add(problem(FlashLock, "The card's flash is locked by an mstflint that is still running or was killed.",
			finding.Run("Make sure that no mstflint, flint or mstconfig runs, because freeing the lock during a burn "+
				"corrupts the flash. Then free it:", e.Tool.Path, "-d", e.Host.ToolName(e.device), "--clear_semaphore"),
			e.command("Then check that the flash is not damaged:", "doctor"), keepRunning()))
		return false
	case failed && e.isFaultOfRelease(failure):
		e.releaseFailure = failure
	case failed && failure.Cause == mstflint.Crashed:
		e.add(problem(MstflintCrashes, "mstflint crashes when it queries this card.", useOlderRelease()))
	case failed && failure.Cause == mstflint.CannotOpen:
		e.add(problem(Unreachable, "mstflint cannot open the card. It says: "+failure.Said, e.stepToOpen()))
	default:
		e.add(problem(Unreachable, fmt.Sprintf("The card cannot be reached: %v.", err), e.stepToOpen()))
	}
	return true
}

// isFaultOfRelease blames the release for a failure to open only if nothing else explains it.
func (e *examination) isFaultOfRelease(failure *mstflint.Failure) bool {
	unexplained := e.IsRoot && e.Host.Lockdown() == "" && !e.isMissingFromSysfs()
	cannotOpen := failure.Cause == mstflint.CannotOpen && unexplained
	return e.release.Crashes() && (failure.Cause == mstflint.Crashed || cannotOpen)
}

func (e *examination) isMissingFromSysfs() bool { return e.adapter.Address == "" && e.Host.ShowsPCI() }

func (e *examination) stepToOpen() finding.Step {
	switch {
	case !e.IsRoot || e.Host.Lockdown() != "":
		return finding.Say("Fix the problems of the machine, above, and try again.")
	case e.adapter.Address == "":
		return finding.Run("Check the card's name:", "fwkit", "devices")
	case !mstflint.CanOpen(e.adapter.DeviceID):
		return finding.Say(fmt.Sprintf("The card has the PCI device id %04x, which mstflint does not open. "+
			"It needs its recovery jumper; see docs/guides/recover.md.", e.adapter.DeviceID))
	default:
		return finding.Say("Check that no other program uses the card, and that it is not passed to a virtual machine.")
	}
}

// recoverySteps names the last backup from this address. It may be of another card.
func (e *examination) recoverySteps() []finding.Step {
	var steps []finding.Step
	for _, saved := range slices.Backward(e.Store.All()) {
		if saved.Device == e.Host.Canonical(e.device) && saved.Damage == "" {
			text := fmt.Sprintf("If %s is the MAC on the card's sticker, restore this backup:", saved.Identity.MACs[0])
			steps = append(steps, e.command(text, "restore", "--recover", saved.Path))
			break
		}
	}
	return append(steps, e.command("Without a backup, burn the vendor's image. Replace MAC and BOARD with the MAC and "+
		"the part number on the card's sticker:", "flash", "--recover", "--mac", "MAC", source.StockPrefix+"BOARD"))
}

func (e *examination) powerCycle() finding.Finding {
	running := e.runningVersion().String()
	if e.adapter.PSID != "" {
		running += " for " + e.adapter.PSID
	}
	message := fmt.Sprintf("The last burn needs a power cycle. The flash holds %s for %s, and the card still runs %s.",
		e.read.Query.Version, e.read.Query.PSID, running)
	return problem(PowerCycle, message, finding.Say(card.PowerCycleAdvice))
}

func (e *examination) checkWriteProtection() {
	if protection := e.read.Hardware.WriteProtection; protection != "" {
		message := fmt.Sprintf("The card's flash is write-protected (%s), so it cannot be burnt.", protection)
		e.add(note(WriteProtected, message,
			finding.Say("fwkit cannot lift the protection. That takes a build of flint that has `hw set`.")))
	}
}
