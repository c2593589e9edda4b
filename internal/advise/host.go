package advise

import (
	"cmp"
	"fmt"
	"strings"

	"fwkit/internal/card"
	"fwkit/internal/finding"
	"fwkit/internal/offer"
	"fwkit/internal/stored"
	"fwkit/internal/system"
)

// This file has the steps on the machine around the card. fwkit never takes them by itself.

func stepsOf(plain []finding.Step) []Step {
	var steps []Step
	for _, step := range plain {
		steps = append(steps, Step{Step: step})
	}
	return steps
}

// stepsBeforeBoot come before the power cycle, so that one is enough.
func (r route) stepsBeforeBoot() []Step {
	c := r.card
	var options []finding.Step
	if r.choosesByDriver() {
		options = c.PortTypeSteps(r.portTypes())
	}
	choosesTypes := len(options) > 0
	asked := c.Host.DriverOption(card.VFsOption).Sum()
	if vfs := r.vfs(); r.reaches(offer.SRIOV) && (asked > vfs || asked == 0 && c.Adapter.VFs == 0) {
		options = append(options, c.Host.VFSteps(vfs)...)
	}
	steps := stepsOf(c.Host.WithInitramfs(options))
	if choosesTypes {
		steps[0].Risk, steps[0].Evidence = "Low. The card is not changed.", r.whyNotStorePortTypes()
		if others := c.CardsTakenDown(r.portTypes()); others != nil {
			steps[0].Risk = "High, for all that runs over " + strings.Join(others, " and ") + "."
		}
	}
	if r.reaches(offer.SRIOV) && c.Adapter.VFs == 0 {
		steps = append(steps, say(card.MakeRoomForVFs()))
	}
	return steps
}

// vfs returns the number of virtual functions that the card will offer.
func (r route) vfs() int {
	for _, w := range r.needed() {
		if w.goal == offer.SRIOV && (w.setting || w.patch != "") {
			return usualVFs
		}
	}
	return min(cmp.Or(r.card.settingsWith(r.firmware)[stored.VFs], r.card.Adapter.TotalVFs, usualVFs), offer.MostVFs)
}

func (r route) stepsAfterBoot() []Step {
	var steps []Step
	if r.runsEthernetOnOtherWiring() {
		steps = append(steps, say(r.card.quirks().EthernetDoubt))
	}
	if r.reaches(offer.Ethernet56) {
		steps = append(steps, r.card.force56GbESteps()...)
	}
	if r.wants(offer.InfiniBand) && r.burns() {
		steps = append(steps, say("Check the card with `fwkit doctor`. An InfiniBand network also needs a subnet manager."))
	}
	return steps
}

// anyInterface stands in a command for a network interface whose name is not known.
const anyInterface = "IF"

func force56GbE(name string) finding.Command {
	return finding.Command{
		Program: "ethtool",
		Args:    []string{"-s", name, "speed", "56000", "autoneg", "off"},
		AsRoot:  true,
	}
}

func try56GbEUnpatched() string {
	const reported = "Owners report 56GbE on stock firmware too."
	if system.Current() != system.Linux {
		return reported + " You can first try to force that speed at both ends, with no burn."
	}
	return fmt.Sprintf("%s You can first try it with no burn: set the ports to Ethernet, and run `%s` at both ends.",
		reported, force56GbE(anyInterface))
}

// force56GbESteps are needed with and without the patch.
func (c Subject) force56GbESteps() []Step {
	const text = "Force 56GbE at both ends of the cable, because autonegotiation stops at 40GbE. " +
		"That drops the link for a moment, and lasts until the next boot"
	const evidence = "Owners report this. The cable and the other end must support 56GbE too."
	if system.Current() != system.Linux {
		return []Step{{Step: finding.Say(text + ". We know the command only for Linux."), Evidence: evidence}}
	}
	var steps []Step
	for _, port := range c.Adapter.Ports {
		if port.IsEthernet() && strings.HasPrefix(port.Rate, "56 ") {
			return nil
		}
		if port.Interface != "" {
			steps = append(steps, Step{Step: finding.Step{Text: "Or on the other port:", Command: force56GbE(port.Interface)}})
		}
	}
	if steps == nil {
		step := finding.Step{
			Text:    text + ". " + anyInterface + " is the port's network interface:",
			Command: force56GbE(anyInterface),
		}
		return []Step{{Step: step, Evidence: evidence}}
	}
	steps[0].Text, steps[0].Evidence = text+":", evidence
	return steps
}
