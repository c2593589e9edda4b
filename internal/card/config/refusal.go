package config

import (
	"errors"
	"fmt"
	"slices"

	"fwkit/internal/card"
	"fwkit/internal/card/gate"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/finding"
	"fwkit/internal/offer"
	"fwkit/internal/stored"
	"fwkit/internal/system"
)

// Refusal says why a request is not carried out. The card is untouched.
type Refusal = finding.StepsError

func refuse(reason string, next ...finding.Step) error {
	return finding.WithSteps(errors.New(reason), next...)
}

// checkCardBoots comes first, because every setting, and every way around mstconfig, needs a reboot.
func (p *Plan) checkCardBoots() error {
	if p.card.Err != nil {
		return nil //nolint:nilerr // The card was not reached, and the check of its settings says so.
	}
	if p.card.Adapter.Recovery {
		return refuse("the card is in flash recovery", p.card.Suggest("This says how to get it out:", "doctor"))
	}
	if err := p.card.CheckBoots(); err != nil {
		return refuse(err.Error(), p.card.Suggest("Repair the flash first. This says how:", "doctor"))
	}
	return nil
}

// checkCardTakesSettings refuses if a setting would have no effect, or if nothing can be seen of the old ones.
func (p *Plan) checkCardTakesSettings() error {
	c := p.card
	isBlind := !c.Stored.Seen() && c.Mstconfig == nil
	switch {
	case p.request.Reset:
		return nil
	case c.Stored.Status.WhyUnused() != "":
		return p.refuseWithOtherWays(c.Stored.Remark())
	case c.Firmware != nil && mstflint.TooOldToConfigure(c.Firmware.Version()):
		return p.refuseWithOtherWays(fmt.Sprintf("stored settings need firmware %s or later", mstflint.MinConfigurable))
	case isBlind && c.Stored.Status == stored.Corrupt && !p.hasWholeBackup():
		return refuse(c.Stored.Remark(), ResetStep(c.Target))
	case isBlind && !p.hasWholeBackup():
		return p.refuseWithOtherWays(c.Stored.Remark())
	}
	return nil
}

// ResetStep cures a corrupt area.
func ResetStep(on finding.Target) finding.Step {
	return on.Suggest("Erase the stored settings. The card then uses those of its image:", "config", "--reset")
}

// refuseWithOtherWays says what can be done without storing anything.
func (p *Plan) refuseWithOtherWays(reason string) error {
	if p.card.AwaitsPowerCycle() && p.card.Release.CanConfigure() && p.card.Stored.Status.WhyUnused() == "" {
		return refuse(reason, finding.Say("mstconfig may store it once the new firmware runs. "+card.PowerCycleAdvice+
			" Then run this command again."))
	}
	var next []finding.Step
	switch {
	case p.portTypes == nil:
	case p.card.Stored.Status == stored.Present && p.card.Stored.Records.DescribePortTypes() != "":
		next = []finding.Step{ResetStep(p.card.Target)} // The driver cannot override a stored type.
	case p.card.isEthernetOnly():
		next = []finding.Step{finding.Say("This firmware has only Ethernet, so there is no port type to choose.")}
	default:
		next = p.stepsThroughDriver()
	}
	if p.request.VFs != nil {
		next = append(next, p.patchStep(*p.request.VFs))
	}
	if p.request.BootROM != nil && !*p.request.BootROM {
		next = append(next, p.planStep(offer.NoROM))
	}
	if next == nil {
		next = append(next, p.card.Suggest("Look for the cause, and for what still works:", "doctor"))
	}
	return refuse(reason, next...)
}

func (p *Plan) patchStep(vfs int) finding.Step {
	args := []string{"--profile", "sriov", "--set", fmt.Sprint(offer.VFsKey, "=", vfs)}
	if vfs == 0 {
		args = []string{"--set", offer.SRIOVKey + "=false"}
	}
	if p.card.HasImage() && !p.card.Firmware.Image.Failsafe() {
		args = append(args, "--allow", string(gate.NonFailsafe))
	}
	return p.card.Suggest("A patch can give the card's image that many virtual functions:", "flash", args...)
}

// checkImageOffersTypes refuses a type that the image is known not to offer by itself.
func (p *Plan) checkImageOffersTypes() error {
	if p.card.Firmware == nil {
		if p.card.isEthernetOnly() && slices.Contains(p.portTypes, stored.InfiniBand) {
			return refuse(
				"this board's stock firmware has only Ethernet, and no setting can add InfiniBand",
				p.planStep(offer.InfiniBand),
				finding.Say(
					"If you have patched it for InfiniBand, the driver can choose the type: see `fwkit help config-guide`.",
				),
			)
		}
		return nil
	}
	for i, port := range offer.ByRules(p.card.Firmware).Ports {
		const lacks = "this firmware does not offer %s on port %d, and no setting can add it"
		switch {
		case i >= len(p.portTypes): // the running firmware has fewer ports than the image
		case p.portTypes[i] == stored.InfiniBand && port.InfiniBand == offer.No:
			return refuse(fmt.Sprintf(lacks, "InfiniBand", port.Number), p.planStep(offer.InfiniBand))
		case p.portTypes[i] == stored.Ethernet && port.Ethernet == offer.No:
			return refuse(fmt.Sprintf(lacks, "Ethernet", port.Number), p.planStep(offer.Ethernet))
		}
	}
	return nil
}

// portsRunOtherType reports a port that sysfs shows with another protocol than the requested one.
func (p *Plan) portsRunOtherType() bool {
	for _, port := range p.card.Adapter.Ports {
		if port.Number >= 1 && port.Number <= len(p.portTypes) && !port.RunsAs(p.portTypes[port.Number-1]) {
			return true
		}
	}
	return false
}

// checkPorts refuses new port types with which, by the firmware's rules, a port would not work.
func (p *Plan) checkPorts() error {
	if p.portTypes == nil && p.Wanted.PortTypes() == p.card.Stored.Records.PortTypes() {
		return nil
	}
	if p.card.Firmware == nil {
		p.note("The card's image cannot be read, so the port types are not checked against the firmware's rules.")
	}
	if trap, found := p.portTrap(); found {
		return refuse(trap.String())
	}
	return nil
}

// portTrap finds what the wanted port types would do wrong.
func (p *Plan) portTrap() (offer.Trap, bool) {
	f := p.card.Firmware
	if f == nil {
		return offer.Trap{}, false
	}
	trap, found := offer.Find(offer.Traps(f, offer.ByRules(f).WithStored(p.Wanted)), offer.NoProtocol)
	return trap, found && trap.Stored
}

// stepsThroughDriver is for a card that cannot store the port types.
func (p *Plan) stepsThroughDriver() []finding.Step {
	steps := p.card.Host.WithInitramfs(p.card.PortTypeSteps(p.portTypes))
	if system.Current() != system.Linux {
		return steps
	}
	if len(steps) == 0 {
		steps = []finding.Step{finding.Say("The driver has been given these port types already.")}
	}
	return slices.Concat(
		steps,
		[]finding.Step{finding.Say("Then reboot the machine.")},
		p.card.SwitchNowSteps(p.portTypes),
	)
}

func (p *Plan) planStep(goal offer.Goal) finding.Step {
	return p.card.Suggest("See whether other firmware can do this:", "plan", "--want", string(goal))
}
