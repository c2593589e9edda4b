package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"fwkit/fwimage"
	"fwkit/internal/advise"
	"fwkit/internal/card"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/finding"
	"fwkit/internal/source"
)

// examination is what is learnt about one card.
type examination struct {
	machine
	device string
	// adapter is zero if sysfs does not show the card.
	adapter card.Adapter
	// read is nil if mstflint did not reach the card.
	read *card.Card
	// releaseFailure is set if a suspect release of mstflint failed in its known ways.
	releaseFailure *mstflint.Failure
	findings       Findings
}

func (e *examination) add(f finding.Finding) {
	f.Where.Device = e.device
	e.findings = append(e.findings, f)
}

// command suggests a fwkit command for this card.
func (e *examination) command(text, name string, args ...string) finding.Step {
	return finding.Run(text, slices.Concat([]string{"fwkit", name, "-d", e.device}, args, e.Flags)...)
}

func examineCard(ctx context.Context, m machine, device string) *examination {
	adapter, listed := m.Host.Find(device)
	e := &examination{machine: m, device: device, adapter: adapter}
	switch {
	case listed && !adapter.Ours:
		e.add(problem(NotOurs, fmt.Sprintf("This card is not a ConnectX-3 or ConnectX-3 Pro. It is: %s.", adapter.Kind),
			finding.Say("fwkit leaves it alone. `fwkit devices` lists the cards that it works on.")))
		return e
	case adapter.Recovery:
		e.add(problem(Recovery, "The card is in flash recovery: it has booted no firmware.", e.recoverySteps()...))
		return e
	}
	// Further advice would lead to a reboot or a burn, which must wait for these findings.
	if mustWait := m.hasTool() && !e.checkFlash(ctx); mustWait {
		return e
	}
	e.checkIdentity()
	e.checkVersion()
	e.checkStoredSettings()
	e.checkPorts()
	return e
}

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
		e.add(problem(Damaged, fmt.Sprintf("The card's flash is not sound: %v.", c.Image.Image.Damage()),
			e.command("Restore a backup, or burn a sound image with `fwkit flash`:", "restore", "--last"), keepRunning()))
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
			e.command("Then check that the flash is sound:", "doctor"), keepRunning()))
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
	return append(steps, e.command("Without a backup, burn the vendor's image. For MAC and BOARD, put in the MAC and "+
		"the part number on the card's sticker:", "flash", "--recover", "--mac", "MAC", source.StockPrefix+"BOARD"))
}

func (e *examination) powerCycle() finding.Finding {
	running := e.runningVersion().String()
	if e.adapter.PSID != "" {
		running += " for " + e.adapter.PSID
	}
	message := fmt.Sprintf("The last burn needs a power cycle. The flash holds %s for %s, and the card still runs %s.",
		e.read.Query.Version, e.read.Query.PSID, running)
	return problem(PowerCycle, message, finding.Say("Power off the machine and turn it on again. A warm reboot may not do."))
}

func (e *examination) checkWriteProtection() {
	if protection := e.read.Hardware.WriteProtection; protection != "" {
		e.add(note(WriteProtected, fmt.Sprintf("The card's flash is write-protected (%s), so it cannot be burnt.", protection),
			finding.Say("fwkit cannot lift the protection. That takes a build of flint that has `hw set`.")))
	}
}

// runningVersion returns the version that the card has booted, or zero if that is unknown.
func (e *examination) runningVersion() fwimage.Version {
	inSysfs, _ := fwimage.ParseVersion(e.adapter.Firmware)
	if e.read == nil {
		return inSysfs
	}
	return cmp.Or(e.read.Query.Running, inSysfs, e.read.Query.Version)
}

// image returns what the flash holds, or nil if it was not read.
func (e *examination) image() *source.Source {
	if e.read == nil {
		return nil
	}
	return e.read.Image
}

// board returns the best description of the circuit board: the user's, or the oldest backup.
func (e *examination) board() *source.Source {
	if e.Board != nil || e.read == nil {
		return e.Board
	}
	id, _ := e.read.Identity()
	return e.Store.Oldest(id)
}

// forAdvice describes the card to package advise.
func (e *examination) forAdvice() advise.Card {
	c := advise.OfAdapter(e.Host, e.adapter)
	if e.image() != nil {
		c = advise.OfCard(e.read)
	}
	if e.Board != nil {
		c.Board = advise.OfFirmware(e.Board, nil).Board
	}
	c.Device = e.device
	c.Flags = e.Flags
	c.Release = e.release
	c.Stock = e.Stock
	return c
}
