package advise

import (
	"fmt"
	"slices"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/card"
	"fwkit/internal/card/config"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/finding"
	"fwkit/internal/offer"
	"fwkit/internal/prose"
	"fwkit/internal/stored"
)

// usualVFs is the number of virtual functions that fits at the usual BAR size. The patch sriov has it too.
const usualVFs = "8"

func say(text string) Step { return Step{Step: finding.Say(text)} }

// steps puts the burn first, because the settings are for the new firmware.
func (r route) steps() []Step {
	var steps []Step
	if r.firmware.origin == trial {
		steps = append(steps, r.card.trialWithoutBurn()...)
	}
	if r.burnsOnlyFor56GbE() && r.card.mayRun56GbEUnpatched() {
		steps = append(steps, Step{
			Step:     finding.Say(try56GbEUnpatched + " Go on only if that gives no link."),
			Risk:     "None. `ethtool -s IF autoneg on` undoes it.",
			Evidence: "These are public reports. Others needed the patch.",
		})
	}
	if r.firmware.origin != onCard && !r.firmware.isExact {
		steps = append(steps, r.fetchStep())
	}
	if r.burns() {
		steps = append(steps, r.burnStep())
	}
	if r.burns() || r.card.AwaitsPowerCycle() {
		steps = append(steps, powerCycleStep())
	}
	settings := r.settingSteps()
	steps = append(steps, settings...)
	if len(settings) > 0 || r.portChange() == portsAwaitReboot {
		steps = append(steps, say("Reboot the machine."))
	}
	return append(steps, r.lastSteps()...)
}

func (r route) burnsOnlyFor56GbE() bool {
	updates := r.firmware.origin != onCard && r.reaches(offer.Latest)
	needsOtherBurn := r.removesROM() || r.firmware.origin >= crossFlash || updates
	return slices.Equal(r.patches(), []string{patchFor(offer.Ethernet56)}) && !needsOtherBurn
}

func powerCycleStep() Step {
	return say(card.PowerCycleAdvice)
}

func (r route) fetchStep() Step {
	step := Step{
		Step:     finding.Target{}.Suggest("Download the vendor's image:", "fetch", r.firmware.board.Name()),
		Risk:     "None. The card is not touched.",
		Evidence: "The URL comes from public reports, and we have never tried it.",
	}
	if r.firmware.stock.Inferred {
		step.Evidence = "The URL is inferred from those of other boards, and we have never tried it."
	}
	return step
}

// settingSteps gives one `fwkit config` for all settings. Where nothing can be stored, the
// driver chooses the port types.
func (r route) settingSteps() []Step {
	var steps []Step
	var flags []string
	switch {
	case !r.setsPortTypes():
	case r.choosesByDriver():
		steps = append(steps, r.driverStep())
	default:
		flags = append(flags, "--port-type", strings.Join(slices.Compact(prose.Words(r.portTypes())), ","))
	}
	for _, w := range r.needed() {
		switch {
		case w.setting && w.goal == offer.SRIOV:
			flags = append(flags, "--vfs", usualVFs)
		case w.setting && w.goal == offer.NoROM:
			flags = append(flags, "--boot-rom", "off")
		}
	}
	if flags == nil {
		return steps
	}
	store := Step{
		Step:     r.card.onCard().Suggest("Store the setting on the card:", "config", flags...),
		Risk:     "Low. The firmware stays as it is, and `fwkit config` can change the setting back.",
		Evidence: "It is an ordinary setting. fwkit's ways to store it were tested only on an emulated chip.",
	}
	if r.firmware.version == (fwimage.Version{}) {
		store.Evidence += fmt.Sprintf(" It needs firmware %s or later.", mstflint.MinConfigurable)
	}
	if r.card.Stored.Status == stored.Corrupt && r.card.Mstconfig == nil {
		steps = append(steps, Step{Step: config.ResetStep(r.card.onCard()), Risk: "None. The card cannot read them now."})
	}
	return append(steps, store)
}

func (r route) setsPortTypes() bool {
	change := r.portChange()
	return change == portsDiffer || change == portsUnknown
}

func (r route) choosesByDriver() bool {
	return r.setsPortTypes() && r.offersBothProtocols() && r.whyNotStorePortTypes() != ""
}

func (r route) whyNotStorePortTypes() string {
	return r.card.whyNotStore(r.firmware, stored.LinkType.OfPort(1))
}

func (r route) driverStep() Step {
	choice := config.PortChoice{Host: r.card.Host, Target: r.card.onCard(), Types: r.portTypes()}
	return Step{
		Step:     choice.DriverOptionStep(),
		Risk:     "Low. The card is not changed, and deleting the file undoes this.",
		Evidence: r.whyNotStorePortTypes() + " port_type_array is an option of the Linux driver mlx4_core.",
	}
}

// lastSteps says what the operating system still has to do.
func (r route) lastSteps() []Step {
	var steps []Step
	if r.runsEthernetOnOtherWiring() {
		steps = append(steps, say(r.card.quirks().EthernetDoubt))
	}
	if r.reaches(offer.Ethernet56) {
		steps = append(steps, Step{
			Step: finding.Say("Run " + force56GbE + " at both ends of the cable, because " +
				"autonegotiation stops at 40GbE. IF is the port's network interface, so the port must be set to Ethernet."),
			Evidence: "Owners report this. The cable and the other end must support 56GbE too.",
		})
	}
	if r.reaches(offer.SRIOV) {
		steps = append(steps, say(fmt.Sprintf("Turn on SR-IOV and the IOMMU in the machine's BIOS, "+
			"and give the Linux driver the option `num_vfs=%s`.", usualVFs)))
	}
	if r.reaches(offer.InfiniBand) && r.burns() {
		steps = append(steps, say("Check the card with `fwkit doctor`. An InfiniBand network also needs a subnet manager."))
	}
	return steps
}

func (r route) notes(steps []Step) []string {
	c := r.card
	var notes []string
	needsCard := slices.ContainsFunc(steps, func(step Step) bool { return step.Command.On.Device != "" })
	if needsCard && c.Device == "" {
		notes = append(notes, "In place of "+finding.AnyDevice+", give the card's address, which `fwkit devices` shows.")
	}
	if r.firmware.origin != onCard && c.HasImage() && c.Firmware.Edited() {
		notes = append(notes, "The card's firmware has patches. The burn starts from the stock image, so they are lost.")
	}
	return notes
}
