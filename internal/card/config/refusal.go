package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"fwkit/internal/finding"
	"fwkit/internal/offer"
	"fwkit/internal/stored"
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

// checkMstconfigWorks refuses if mstconfig cannot do the job, and gives the ways around it.
func (p *Plan) checkMstconfigWorks() error {
	c := p.card
	var reason string
	switch {
	case c.SettingsErr != nil:
		reason = "the stored settings cannot be changed: " + c.SettingsErr.Error()
	case c.Firmware != nil && offer.ByRules(c.Firmware).UsesStored() == offer.No && !p.request.Reset:
		reason = "this firmware ignores stored settings, because its nv_cfg_en is off"
	default:
		return nil
	}
	var next []finding.Step
	if p.portTypes != nil {
		// The driver can only choose among the protocols that the firmware offers.
		if err := p.checkImageOffersTypes(); err != nil {
			return err
		}
		next = p.portChoice().Steps(false)
		if p.card.isEthernetOnly() {
			next = []finding.Step{finding.Say("This firmware has only Ethernet, so there is no port type to choose.")}
		}
	}
	if p.request.VFs != nil && *p.request.VFs > 0 {
		next = append(next, p.card.Suggest("A patch can give the card's image that many virtual functions:",
			"flash", "--profile", "sriov", "--set", fmt.Sprint(offer.VFsKey, "=", *p.request.VFs)))
	}
	if p.request.BootROM != nil && !*p.request.BootROM {
		next = append(next, p.planStep(offer.NoROM))
	}
	if next == nil {
		next = append(next, p.card.Suggest("Look for the cause, and for what still works:", "doctor"))
	}
	return refuse(reason, next...)
}

// checkImageOffersTypes refuses a type that the image is known not to offer by itself.
func (p *Plan) checkImageOffersTypes() error {
	if p.card.Firmware == nil {
		if p.card.isEthernetOnly() && slices.Contains(p.portTypes, stored.InfiniBand) {
			return refuse("this board's stock firmware has only Ethernet, and no setting can add InfiniBand",
				p.planStep(offer.InfiniBand),
				finding.Say("If you have patched it for InfiniBand, the driver can choose the type: see docs/config.md."))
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

// explainFixedPortType deals with firmware that has no LINK_TYPE setting. It is not an error to
// ask such firmware for the one protocol that it has.
func (p *Plan) explainFixedPortType() error {
	if err := p.checkImageOffersTypes(); err != nil {
		return err
	}
	c := p.card
	// A burn that keeps the version and the PSID shows only in this difference.
	flashHasSetting := c.Firmware != nil && offer.ByRules(c.Firmware).Configurable == offer.Yes
	if c.AwaitsPowerCycle() || flashHasSetting {
		return refuse("the running firmware has no setting for the port type, and the card's flash holds other firmware",
			finding.Say("Power off the machine, turn it on again, and repeat this command."))
	}
	if p.portsRunOtherType() {
		return refuse("this firmware has no setting for the port type, and the ports run as another type; "+
			"an earlier firmware may have stored that",
			p.card.Suggest("Forget all stored settings, and then reboot:", "config", "--reset"))
	}
	isKnown := c.Firmware != nil && offer.ByRules(c.Firmware).Configurable == offer.No
	if !isKnown && len(c.Adapter.Ports) == 0 {
		return refuse("this firmware has no setting for the port type",
			p.card.Suggest("See what the card can become:", "plan"))
	}
	p.note("This firmware has only one protocol, so there is no port type to store.")
	return nil
}

// portsRunOtherType reports a port that sysfs shows with another protocol than the requested one.
func (p *Plan) portsRunOtherType() bool {
	for _, port := range p.card.Adapter.Ports {
		if port.Number < 1 || port.Number > len(p.portTypes) {
			continue
		}
		wanted := p.portTypes[port.Number-1]
		if (wanted == stored.InfiniBand && port.IsEthernet()) || (wanted == stored.Ethernet && port.IsInfiniBand()) {
			return true
		}
	}
	return false
}

// checkPorts refuses port types with which, by the firmware's rules, a port would not work.
func (p *Plan) checkPorts() error {
	isPortType := func(change Change) bool { return strings.HasPrefix(change.Name, linkTypeName) }
	setsPortTypes := p.portTypes != nil && portSettings(p.card.Settings, linkTypeName) != nil
	if !p.Resets && !setsPortTypes && !slices.ContainsFunc(p.Changes, isPortType) {
		return nil
	}
	if p.card.Firmware == nil {
		p.note("The card's image cannot be read, so the port types are not checked against the firmware's rules.")
		return nil
	}
	after := p.card.offerWith(p.wanted)
	p.Offer = &after
	if trap, found := offer.Find(offer.Traps(p.card.Firmware, after), offer.NoProtocol); found {
		return refuse(trap.String())
	}
	return nil
}

func (p *Plan) portChoice() PortChoice {
	return PortChoice{Host: p.card.Host, Target: p.card.Target, Types: p.portTypes}
}

func (p *Plan) planStep(goal offer.Goal) finding.Step {
	return p.card.Suggest("See whether other firmware can do this:", "plan", "--want", string(goal))
}
