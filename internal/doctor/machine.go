package doctor

import (
	"fmt"
	"slices"

	"fwkit/internal/card"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/finding"
	"fwkit/internal/prose"
	"fwkit/internal/system"
)

// machine is what all cards share.
type machine struct {
	Request
	// release is zero if there is no mstflint, or if releaseErr is set.
	release    mstflint.Release
	releaseErr error
}

// check comes after the cards. What may keep mstflint from a card is no problem if it has reached them all.
func (m machine) check(cards []card.State) Findings {
	findings := m.checkTool()
	wasMissed := func(state card.State) bool { return state.Err != nil }
	if !m.Host.IsRoot && (len(cards) == 0 || slices.ContainsFunc(cards, wasMissed)) {
		findings = append(findings, problem(NotRoot, "fwkit is not running as root, which mstflint needs to reach a card.",
			finding.Say("Run it again "+system.Current().WithAllRights()+".")))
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

func (m machine) checkTool() Findings {
	switch {
	case !m.hasTool():
		return Findings{problem(MstflintMissing, "mstflint is not installed, and fwkit needs it to reach a card.",
			installStep())}
	case m.releaseErr != nil:
		message := fmt.Sprintf("%s does not report its version: %v.", m.Tool.Path, m.releaseErr)
		return Findings{problem(MstflintBroken, message, card.StepsToOtherRelease()...)}
	default:
		return nil
	}
}

func installStep() finding.Step {
	words := system.Current().InstallCommand()
	if words == nil {
		return finding.Say("To get it: " + system.Current().HowToInstall() + ". --mstflint takes the path of its flint.")
	}
	return finding.Run(
		"Install it, or give the path of the vendor's flint with --mstflint:",
		words[0],
		words[1:]...).AsRoot()
}

func (m machine) noCard() finding.Finding {
	nameIt := finding.Say(system.Current().HowToName())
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
			"jumper; see `fwkit help recover`."))
}

func describe(adapter card.Adapter) string { return adapter.Kind + " at " + adapter.Address }
