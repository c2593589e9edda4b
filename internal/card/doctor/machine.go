package doctor

import (
	"fmt"
	"slices"
	"strings"

	"fwkit/internal/card"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/finding"
	"fwkit/internal/prose"
)

// machine is what all cards share.
type machine struct {
	Request
	// release is zero if there is no mstflint, or if releaseErr is set.
	release    mstflint.Release
	releaseErr error
}

func useOlderRelease() finding.Step {
	return finding.Say("Install mstflint 4.25 or older, such as Debian 12's 4.21, and give its path with --mstflint.")
}

// check comes after the cards, which show whether a suspect mstflint has failed.
func (m machine) check(cards []*examination) Findings {
	findings := m.checkTool(cards)
	if !m.IsRoot {
		findings = append(findings, problem(NotRoot, "fwkit is not running as root, which mstflint needs to reach a card.",
			finding.Say("Run it again with sudo.")))
	}
	if mode := m.Host.Lockdown(); mode != "" {
		message := fmt.Sprintf("The kernel is in lockdown (%s), as under Secure Boot. That blocks access to the card.", mode)
		findings = append(findings, problem(Lockdown, message,
			finding.Say("Turn Secure Boot off while you work on the card, or use another machine.")))
	}
	if len(cards) == 0 {
		findings = append(findings, m.noCard())
	}
	return findings
}

func (m machine) checkTool(cards []*examination) Findings {
	switch {
	case !m.hasTool():
		return Findings{problem(MstflintMissing, "mstflint is not installed, and fwkit needs it to reach a card.",
			finding.Run("Install it, or give the path of the vendor's flint with --mstflint:", "apt", "install", "mstflint"))}
	case m.releaseErr != nil:
		message := fmt.Sprintf("%s does not report its version: %v.", m.Tool.Path, m.releaseErr)
		return Findings{problem(MstflintBroken, message, useOlderRelease())}
	case m.release.Crashes():
		return Findings{m.suspectRelease(cards), m.mstconfigTooNew()}
	case !m.release.CanConfigure():
		return Findings{m.mstconfigTooNew()}
	default:
		return nil
	}
}

func (m machine) mstconfigTooNew() finding.Finding {
	return note(MstconfigTooNew, fmt.Sprintf("The mstconfig of release %s no longer knows ConnectX-3 cards.", m.release),
		finding.Say("`fwkit config --port-type` prints how to choose the port types in the driver. "+
			"The other settings need release 4.25 or older."))
}

// suspectRelease is only a note if the release has reached every card all the same.
func (m machine) suspectRelease(cards []*examination) finding.Finding {
	const reported = "Releases from 4.30 on are reported to crash on ConnectX-3 cards, or to fail to open them."
	failedAt := slices.IndexFunc(cards, func(e *examination) bool { return e.releaseFailure != nil })
	if failedAt < 0 {
		message := fmt.Sprintf("This is mstflint %s. %s", m.release, reported)
		if len(cards) > 0 && !slices.ContainsFunc(cards, func(e *examination) bool { return e.read == nil }) {
			return note(MstflintCrashes, message+" It has worked this time.", useOlderRelease())
		}
		return problem(MstflintCrashes, message, useOlderRelease())
	}
	failed := cards[failedAt]
	message := fmt.Sprintf("mstflint %s fails on %s (%s), and its release is the likely cause. %s",
		m.release, failed.device, strings.TrimSuffix(failed.releaseFailure.Said, "."), reported)
	found := problem(MstflintCrashes, message, useOlderRelease())
	if address := failed.adapter.Address; address != "" && !strings.HasPrefix(failed.device, "pciconf-") {
		found.Next = append(found.Next, finding.Run("Or load the kernel module mstflint_access, and name the card "+
			"like this. One user reports that it works with 4.35:",
			append([]string{"fwkit", "doctor", "-d", "pciconf-" + address}, m.Flags...)...))
	}
	return found
}

func (m machine) noCard() finding.Finding {
	nameIt := finding.Say("Name the card with -d, as you would for mstflint.")
	if !m.Host.ShowsPCI() {
		return problem(NoCard, "fwkit cannot look for cards here, because this system does not list its PCI devices in /sys.",
			nameIt)
	}
	var others []string
	for _, adapter := range m.Host.Adapters() {
		if adapter.IsMellanox() {
			others = append(others, describe(adapter))
		}
	}
	if others != nil {
		return problem(NoCard, fmt.Sprintf("This machine has no ConnectX-3 or ConnectX-3 Pro, only this: %s.",
			prose.Some(others, 4)), finding.Say("fwkit works on no other card. Use the vendor's tools for it."))
	}
	return problem(NoCard, "No ConnectX-3 or ConnectX-3 Pro shows on the PCI bus.",
		finding.Say("Check that the card sits well in its slot. If it vanished after a burn, it needs its recovery "+
			"jumper; see docs/guides/recover.md."))
}

func describe(adapter card.Adapter) string { return adapter.Kind + " at " + adapter.Address }
