package doctor

import (
	"slices"
	"strconv"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/advise"
	"fwkit/internal/card"
	"fwkit/internal/finding"
	"fwkit/internal/keys"
	"fwkit/internal/offer"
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
	ethernet := e.portsWhere(card.Port.IsEthernet)
	polling := e.portsWhere(isPolling)
	hasLink := len(e.portsWhere(card.Port.HasLink)) > 0
	if len(ethernet) > 0 {
		e.add(e.ethernetMode(ethernet))
	}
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
	case !hasLink:
		e.add(e.noLink())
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
		return note(PortsUnchecked, "The ports are not checked, because the driver mlx4_ib is not loaded.",
			finding.Say("If a burn has failed, do not load it until you know that the flash is undamaged. "+
				"The driver resets the card, which then boots from the flash."))
	default:
		return note(PortsUnchecked, "The ports are not checked, because the driver mlx4_ib is not loaded.",
			finding.Say("Loading the mlx4 driver resets every ConnectX-3 in the machine. This card's flash is undamaged. "+
				"If no burn has failed on another card, load it with `modprobe mlx4_ib`."))
	}
}

// ethernetMode is a note, unless the firmware shows a failed attempt to get InfiniBand.
func (e *examination) ethernetMode(ethernet ports) finding.Finding {
	message := ethernet.are() + " in Ethernet mode."
	forInfiniBand := advise.Hint(e.forAdvice(), offer.InfiniBand)
	image := e.Firmware
	isInfiniBandOn := func(s inicfg.Setting) bool { return keys.IsInfiniBand(s.Key) && s.Value.IsTrue() }
	switch {
	case image == nil || !slices.ContainsFunc(image.Config.Settings(), isInfiniBandOn):
	case offer.ByRules(image).Any(offer.Port.OffersInfiniBand) && len(image.Doctored()) == 0:
	case image.Edited() && len(image.Doctored()) == 0:
		message += " The firmware was patched for InfiniBand, but does not offer it."
		return problem(EthernetMode, message, forInfiniBand)
	case len(image.Doctored()) > 0 || e.isTooOldForMstconfig():
		message += " The InfiniBand keys seem to be in the firmware's INI text alone, which the card never reads."
		return problem(EthernetMode, message, forInfiniBand)
	}
	if len(ethernet) < len(e.Adapter.Ports) {
		return note(EthernetMode, message) // The user knows the way: another port has InfiniBand.
	}
	return note(EthernetMode, message, forInfiniBand)
}

func (e *examination) noLink() finding.Finding {
	found := problem(NoLink, "No port has a link.",
		finding.Say("Check the cable, and that the other end is powered and uses the same protocol."),
		finding.Say("An Ethernet port also stays down until its interface is up."))
	for _, name := range e.Adapter.Interfaces {
		found.Next = append(found.Next, finding.Run("To bring "+name+" up:", "ip", "link", "set", name, "up"))
	}
	c := e.forAdvice()
	if advise.Assess(c, offer.Optics).Status == advise.CanGet {
		found.Next = append(found.Next, finding.Say("With this firmware, an optical module that draws much power "+
			"may never link."), advise.Hint(c, offer.Optics))
	}
	return found
}

// stepsToEthernet says how ports in InfiniBand mode get to talk to an Ethernet switch.
func (e *examination) stepsToEthernet() []finding.Step {
	lead := finding.Say("If the other end is Ethernet, the ports must be switched to Ethernet.")
	return append([]finding.Step{lead}, advise.Steps(e.forAdvice(), offer.Ethernet)...)
}
