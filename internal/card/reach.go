package card

import (
	"errors"
	"fmt"
	"os/exec"

	"fwkit/internal/card/mstflint"
	"fwkit/internal/finding"
	"fwkit/internal/system"
)

// This file says what to do about a card that mstflint does not reach.

// KeepRunning warns of the ways to reset a card, because a reset boots from the flash.
func KeepRunning() finding.Step {
	return finding.Say("Until then, keep the power on, do not reboot, and do not load or reload the mlx4 driver. " +
		"Each of those makes the card boot from its flash.")
}

// withWayToReach adds the next steps to a failure of mstflint.
func (c *Session) withWayToReach(err error) error {
	failure, failed := errors.AsType[*mstflint.Failure](err)
	if !failed {
		return err
	}
	return finding.WithSteps(err, c.stepsToReach(failure.Cause)...)
}

func (c *Session) stepsToReach(cause mstflint.Cause) []finding.Step {
	switch cause {
	case mstflint.Locked:
		return []finding.Step{c.UnlockStep(), KeepRunning()}
	case mstflint.NoFlash:
		return say("If you have shorted two pads for flash recovery, part them now, with the power on, and try again. " +
			"Otherwise the flash chip is broken or loose, which no program can repair.")
	case mstflint.UnknownFlash:
		return say("If the flash chip was replaced, fit one of the type that the card had. Otherwise try another " +
			"release of mstflint, or the vendor's flint, with --mstflint.")
	case mstflint.Hung:
		return say("Try again. If the machine is only slow, set FWKIT_TIMEOUT to a longer time, such as 90s.")
	}
	adapter, listed := c.Adapter, c.Adapter.Ours
	switch {
	case !listed && c.Host.ShowsPCI():
		return []finding.Step{{Text: "Check the card's name:", Command: finding.Fwkit("devices")}}
	case system.Current() == system.Windows:
		return say("Run the command as administrator. " + system.Windows.HowToName())
	case !c.Host.IsRoot && cause != mstflint.NoFilter:
		return say("mstflint needs root. Run the command again " + system.Current().WithAllRights() + ".")
	case c.Host.Lockdown() != "":
		return say("The kernel is in lockdown, which blocks access to the card. Turn Secure Boot off, and try again.")
	case listed && !mstflint.CanOpen(adapter.DeviceID):
		return say(fmt.Sprintf("The card has the PCI device id %04x, which mstflint does not open. "+
			"It needs its recovery jumper; see `fwkit help recover`.", adapter.DeviceID))
	case adapter.IsPassedThrough():
		return say("The card is set aside for a virtual machine. Stop that, or run fwkit inside it.")
	case c.Release.NeedsFilter() || cause == mstflint.Crashed:
		return StepsToOtherRelease()
	}
	if !c.Host.ShowsPCI() {
		return say(system.Current().HowToName() + " No other program may use the card.")
	}
	return say("Check that no other program uses the card, and that it is not passed to a virtual machine.")
}

func say(text string) []finding.Step { return []finding.Step{finding.Say(text)} }

// UnlockStep frees the flash's lock. mstflint's own command for that crashes from release 4.30 on.
func (c *Session) UnlockStep() finding.Step {
	return c.Suggest("If no mstflint, flint or mstconfig is running any more, free the flash's lock:", "unlock")
}

// StepsToOtherRelease says how to get an mstflint that reaches these cards by itself.
func StepsToOtherRelease() []finding.Step {
	if _, err := exec.LookPath("apt-get"); err != nil || system.Current() != system.Linux {
		return say("Use mstflint 4.25 or older. Debian 12 has one, so a live USB stick with it will do.")
	}
	const folder = "/opt/mstflint-4.21"
	unpack := finding.Run("Unpack Debian 12's mstflint, which needs no help. The installed one stays as it is:",
		"sh", "-c", "apt-get install -y mmdebstrap debian-archive-keyring && "+
			"mmdebstrap --variant=extract --include=mstflint bookworm "+folder)
	return []finding.Step{
		unpack.AsRoot(),
		finding.Say("Then run your command again with --mstflint " + folder + "/usr/bin/mstflint"),
	}
}
