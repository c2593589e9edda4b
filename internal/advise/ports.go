package advise

import (
	"cmp"
	"slices"

	"fwkit/internal/card"
	"fwkit/internal/offer"
	"fwkit/internal/stored"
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
func (r route) portTypes() []stored.PortType {
	c := r.card
	switch {
	case r.wants(offer.InfiniBand) && r.wants(offer.Ethernet):
		if c.portCount() == 1 {
			return []stored.PortType{stored.Auto}
		}
		return []stored.PortType{stored.InfiniBand, stored.Ethernet}
	case r.wants(offer.InfiniBand):
		return c.sameType(stored.InfiniBand)
	case r.reaches(offer.Ethernet), r.addsInfiniBand():
		return c.sameType(stored.Ethernet)
	case r.reaches(offer.Ethernet40),
		r.reaches(offer.Ethernet56) && slices.ContainsFunc(c.Adapter.Ports, card.Port.IsInfiniBand):
		return c.sameType(stored.Ethernet)
	}
	return nil
}

// wants reports a route to any goal that needs a protocol.
func (r route) wants(protocol offer.Goal) bool {
	return slices.ContainsFunc(r.needed(), func(w way) bool { return w.goal.Protocol() == protocol })
}

// addsInfiniBand reports a burn that gives an Ethernet card both protocols. Its ports may then
// start as InfiniBand.
func (r route) addsInfiniBand() bool {
	return r.burns() && r.offersBothProtocols() && r.card.currentFirmware().offers(offer.InfiniBand) == offer.No
}

func (r route) offersBothProtocols() bool {
	f := r.firmware
	isPatchedToVPI := slices.Contains(r.patches(), patchFor(offer.InfiniBand))
	return isPatchedToVPI || (f.offers(offer.InfiniBand) == offer.Yes && f.offers(offer.Ethernet) == offer.Yes)
}

func (r route) portChange() portChange {
	wanted := r.portTypes()
	if wanted == nil {
		return portsAreRight
	}
	c := r.card
	types := c.storedTypes()
	runsOtherType := len(c.Adapter.Ports) > 0 && !c.portsRunAs(wanted)
	switch {
	case !r.offersBothProtocols():
		return r.portChangeWithOneProtocol(contradicts(types, wanted), runsOtherType)
	case slices.Equal(types, wanted):
		if runsOtherType && !r.burns() {
			return portsAwaitReboot
		}
		return portsAreRight
	case contradicts(types, wanted):
		return portsDiffer
	case r.addsInfiniBand(), runsOtherType:
		return portsDiffer
	case c.portsRunAs(wanted) && r.firmware.origin < crossFlash: // Another board's firmware may suggest another type.
		return portsAreRight
	}
	return portsUnknown
}

// portChangeWithOneProtocol minds a type that earlier firmware has stored.
func (r route) portChangeWithOneProtocol(hasOtherTypeStored, runsOtherType bool) portChange {
	switch {
	case hasOtherTypeStored:
		return portsDiffer
	case !runsOtherType || r.burns():
		return portsAreRight
	case r.card.Stored.Seen():
		return portsAwaitReboot
	}
	return portsDiffer
}

// storedTypes returns the type that is stored for each port, or nil if that is not known.
func (c Subject) storedTypes() []stored.PortType {
	if !c.HasImage() || c.File != "" || !c.Stored.Seen() {
		return nil
	}
	var types []stored.PortType
	for _, portType := range c.Stored.Records.PortTypes() {
		types = append(types, cmp.Or(portType, stored.Auto))
	}
	return types[:min(c.portCount(), len(types))]
}

// contradicts reports a stored type that keeps a port from having the wanted one.
func contradicts(types, wanted []stored.PortType) bool {
	for i := range min(len(types), len(wanted)) {
		if types[i].IsFixed() && types[i] != wanted[i] {
			return true
		}
	}
	return false
}

// portsRunAs reports whether sysfs shows each port with its type. Auto fits both protocols.
func (c Subject) portsRunAs(types []stored.PortType) bool {
	return slices.EqualFunc(c.Adapter.Ports, types, card.Port.RunsAs)
}
