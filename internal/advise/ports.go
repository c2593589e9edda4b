package advise

import (
	"slices"

	"fwkit/internal/card"
	"fwkit/internal/card/config"
	"fwkit/internal/offer"
)

// portChange says how the ports will stand to the wanted types, once the route's firmware runs.
type portChange int

const (
	portsAreRight    portChange = iota
	portsUnknown                // the firmware offers both protocols, and nothing shows which is chosen
	portsDiffer                 // they run, or are set to run, as another type
	portsAwaitReboot            // the right types are stored, and the ports do not have them yet
)

// portTypes returns the type that each port should have, or nil if the goals do not care.
func (r route) portTypes() []offer.PortType {
	c := r.card
	switch {
	case r.reaches(InfiniBand) && (r.reaches(Ethernet) || r.reaches(Ethernet56)):
		if c.portCount() == 1 {
			return []offer.PortType{offer.Auto}
		}
		return []offer.PortType{offer.InfiniBand, offer.Ethernet}
	case r.reaches(InfiniBand):
		return c.sameType(offer.InfiniBand)
	case r.reaches(Ethernet), r.addsInfiniBand():
		return c.sameType(offer.Ethernet)
	case r.reaches(Ethernet56) && slices.ContainsFunc(c.Ports, card.Port.IsInfiniBand):
		return c.sameType(offer.Ethernet)
	}
	return nil
}

// addsInfiniBand reports a burn that gives an Ethernet card both protocols. Its ports may then
// start as InfiniBand.
func (r route) addsInfiniBand() bool {
	return r.burns() && r.offersBothProtocols() && r.card.currentFirmware().offers(InfiniBand) == offer.No
}

func (r route) offersBothProtocols() bool {
	f := r.firmware
	isPatchedToVPI := slices.Contains(r.patches(), patchFor(InfiniBand))
	return isPatchedToVPI || (f.offers(InfiniBand) == offer.Yes && f.offers(Ethernet) == offer.Yes)
}

func (r route) portChange() portChange {
	wanted := r.portTypes()
	if wanted == nil {
		return portsAreRight
	}
	c := r.card
	stored, isStored := config.StoredPortTypes(c.Settings)
	runsOtherType := len(c.Ports) > 0 && !c.portsRunAs(wanted)
	switch {
	case !r.offersBothProtocols():
		if runsOtherType && !r.burns() {
			return portsDiffer
		}
		return portsAreRight
	case isStored && slices.Equal(stored, wanted):
		if runsOtherType && !r.burns() {
			return portsAwaitReboot
		}
		return portsAreRight
	case isStored && contradicts(stored, wanted):
		return portsDiffer
	case r.addsInfiniBand() && slices.Equal(wanted, c.sameType(offer.InfiniBand)):
		return portsAreRight // With nothing stored, a port of VPI firmware takes the protocol that it hears.
	case r.addsInfiniBand(), runsOtherType:
		return portsDiffer
	case c.portsRunAs(wanted):
		return portsAreRight
	}
	return portsUnknown
}

// contradicts reports a stored type that keeps a port from having the wanted one.
func contradicts(stored, wanted []offer.PortType) bool {
	for i := range min(len(stored), len(wanted)) {
		if stored[i] != offer.Auto && stored[i] != wanted[i] {
			return true
		}
	}
	return false
}

// portsRunAs reports whether sysfs shows each port with its type. Auto fits both protocols.
func (c Card) portsRunAs(types []offer.PortType) bool {
	return slices.EqualFunc(c.Ports, types, func(port card.Port, portType offer.PortType) bool {
		switch portType {
		case offer.InfiniBand:
			return port.IsInfiniBand()
		case offer.Ethernet:
			return port.IsEthernet()
		default:
			return true
		}
	})
}
