package doctor

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/card"
	"fwkit/internal/finding"
	"fwkit/internal/keys"
	"fwkit/internal/offer"
	"fwkit/internal/stored"
)

// ports are some of a card's ports.
type ports []card.Port

func (e *examination) portsWhere(has func(card.Port) bool) ports {
	return slices.DeleteFunc(slices.Clone(e.Adapter.Ports), func(port card.Port) bool { return !has(port) })
}

// are begins a sentence, such as "Port 1 is" or "Ports 1 and 2 are".
func (list ports) are() string {
	var numbers []string
	for _, port := range list {
		numbers = append(numbers, strconv.Itoa(port.Number))
	}
	if len(numbers) == 1 {
		return "Port " + numbers[0] + " is"
	}
	return "Ports " + strings.Join(numbers, " and ") + " are"
}

func awaitsSubnetManager(port card.Port) bool { return port.IsInfiniBand() && port.State == "INIT" }

func isPolling(port card.Port) bool { return port.IsInfiniBand() && port.Physical == "Polling" }

func (e *examination) checkPorts() {
	if len(e.Adapter.Ports) == 0 {
		e.add(e.portsUnchecked())
		return
	}
	if e.checkStoredTypes() {
		return
	}
	polling := e.portsWhere(isPolling)
	hasLink := len(e.portsWhere(card.Port.HasLink)) > 0
	e.checkEthernetMode(e.portsWhere(card.Port.IsEthernet))
	e.checkFlapping()
	if waiting := e.portsWhere(awaitsSubnetManager); len(waiting) > 0 {
		e.add(problem(NoSubnetManager, waiting.are()+" Initializing: the link is up, but no subnet manager has set it up.",
			finding.Run("Run one on any machine or switch of the network:", "opensm", "-B"),
			finding.Say("A cable from port 1 to port 2 proves little, because both share the board's wiring and clock.")))
	}
	switch {
	case len(polling) > 0 && hasLink:
		e.add(note(Polling, polling.are()+" Polling, which is normal without a cable. Another port has a link.",
			finding.Say("If there is a cable, swap the two cables to see whether the fault moves.")))
	case len(polling) > 0:
		e.add(e.polling(polling))
	case !hasLink && len(e.portsWhere(hasUnknownState)) > 0:
		e.add(e.linksUnchecked())
	case !hasLink:
		e.add(e.noLink())
	}
}

func (e *examination) linksUnchecked() finding.Finding {
	found := note(PortsUnchecked, "The links are not checked, because no driver shows them.")
	if e.Firmware != nil { // Otherwise the flash comes first.
		found.Next = append(found.Next, finding.Run("This loads the drivers for the ports, and does not reset the card:",
			"modprobe", "-a", "mlx4_ib", "mlx4_en").AsRoot())
	}
	return found
}

func hasUnknownState(port card.Port) bool { return port.State == "" }

// checkStoredTypes reports ports that do not run as their stored types yet. Their links then say nothing.
func (e *examination) checkStoredTypes() (areWaiting bool) {
	types := e.Stored.Records.PortTypes()
	waiting := e.portsWhere(func(port card.Port) bool {
		return e.Stored.Status == stored.Present && port.Number <= len(types) && !port.RunsAs(types[port.Number-1])
	})
	if len(waiting) > 0 {
		e.add(note(AwaitsReboot, waiting.are()+" not yet of the type that is stored.", finding.Say("Reboot the machine.")))
	}
	return len(waiting) > 0
}

func (e *examination) checkFlapping() {
	const suspicious = 50 // Plugging cables and rebooting the switch gives far fewer.
	for _, port := range e.Adapter.Ports {
		if port.LinkChanges >= suspicious {
			e.add(
				note(LinkFlaps, fmt.Sprintf("The link of port %d flaps: it has gone up or down %d times since the driver started.",
					port.Number, port.LinkChanges), finding.Say("Try another cable or module, and check the card's cooling.")),
			)
		}
	}
}

// portsUnchecked suggests loading the driver only for a flash that is known to be sound,
// because the driver resets the card, which then boots from that flash.
func (e *examination) portsUnchecked() finding.Finding {
	switch {
	case !e.Host.ShowsPCI():
		return note(PortsUnchecked, "The ports are not checked, because this system does not show them in /sys.")
	case e.Adapter.Address == "":
		return note(PortsUnchecked, "The ports are not checked, because Linux knows no card by this name.",
			finding.Target{}.Suggest("Give -d the card's PCI address, which this shows:", "devices"))
	case e.Firmware == nil:
		return note(PortsUnchecked, "The ports are not checked, because the mlx4 driver is not loaded.",
			finding.Say("If a burn has failed, do not load it until you know that the flash is undamaged. "+
				"The driver resets the card, which then boots from the flash."))
	default:
		return note(PortsUnchecked, "The ports are not checked, because the mlx4 driver is not loaded.",
			finding.Say("Loading the mlx4 driver resets every ConnectX-3 in the machine. This card's flash is undamaged. "+
				"If no burn has failed on another card, load it with `modprobe mlx4_core`."))
	}
}

// checkEthernetMode speaks only of a failed attempt to get InfiniBand. Most owners want Ethernet.
func (e *examination) checkEthernetMode(ethernet ports) {
	image := e.Firmware
	isInfiniBandOn := func(s inicfg.Setting) bool { return keys.IsInfiniBand(s.Key) && s.Value.IsTrue() }
	add := func(cause string) {
		e.add(problem(EthernetMode, ethernet.are()+" in Ethernet mode. "+cause, e.hint(offer.InfiniBand)))
	}
	switch {
	case len(ethernet) == 0, image == nil, !slices.ContainsFunc(image.Config.Settings(), isInfiniBandOn):
	case offer.ByRules(image).Any(offer.Port.OffersInfiniBand) && len(image.Doctored()) == 0:
	case image.Edited() && len(image.Doctored()) == 0:
		add("The firmware was patched for InfiniBand, but does not offer it.")
	case len(image.Doctored()) > 0 || e.isTooOldForMstconfig():
		add("The InfiniBand keys seem to be in the firmware's INI text alone, which the card never reads.")
	}
}

func (e *examination) noLink() finding.Finding {
	found := problem(NoLink, "No port has a link.",
		finding.Say("Check the cable, and that the other end is powered and uses the same protocol."),
		finding.Say("An Ethernet port also stays down until its interface is up."))
	for _, name := range e.Adapter.Interfaces {
		found.Next = append(found.Next, finding.Run("To bring "+name+" up:", "ip", "link", "set", name, "up").AsRoot())
	}
	if said := e.lastInLog("Unsupported cable"); said != "" {
		found.Message += " The kernel's log says: " + said
	}
	found.Next = append(found.Next, e.stepsToOptics()...)
	return found
}

// stepsToOptics is for firmware that keeps some QSFP modules in their low-power mode.
func (e *examination) stepsToOptics() []finding.Step {
	if e.Firmware == nil || e.Firmware.Connector() == "SFP+" {
		return nil
	}
	for _, port := range e.Offer().Ports {
		if port.ModuleWatts > 0 && port.ModuleWatts < offer.MostWatts {
			text := fmt.Sprintf("With this firmware, an optical module that draws more than %s never links.", port.Power())
			return []finding.Step{finding.Say(text), e.hint(offer.Optics)}
		}
	}
	return nil
}

// stepsToEthernet says how ports in InfiniBand mode get to talk to an Ethernet switch.
func (e *examination) stepsToEthernet() []finding.Step {
	return []finding.Step{finding.Say("If the other end is Ethernet, the ports must be switched."), e.hint(offer.Ethernet)}
}
