package offer

import (
	"fmt"
	"slices"
	"strings"
)

// String gives a port's protocols, such as "InfiniBand (to FDR) or Ethernet".
func (p Port) String() string {
	var offered []string
	if p.OffersInfiniBand() {
		offered = append(offered, p.infiniBandPhrase())
	}
	if p.OffersEthernet() {
		offered = append(offered, "Ethernet")
	}
	switch {
	case len(offered) > 0:
		return strings.Join(offered, " or ")
	case p.OffersNothing():
		return "nothing"
	case p.InfiniBand == No:
		return "no InfiniBand"
	}
	return "unknown"
}

func (p Port) infiniBandPhrase() string {
	switch {
	case p.Refused:
		return "InfiniBand (refused at start)"
	case len(p.InfiniBandSpeeds) == 0:
		return "InfiniBand"
	}
	return fmt.Sprintf("InfiniBand (to %s)", p.InfiniBandSpeeds[len(p.InfiniBandSpeeds)-1])
}

// String gives the ports' protocols, once if they are the same.
func (o Offer) String() string { return o.Describe(Port.String) }

// Describe words one property of the ports, once if it is the same for all.
func (o Offer) Describe(property func(Port) string) string {
	phrases := make([]string, len(o.Ports))
	for i, port := range o.Ports {
		phrases[i] = property(port)
	}
	if len(slices.Compact(slices.Clone(phrases))) == 1 {
		return phrases[0]
	}
	for i, port := range o.Ports {
		phrases[i] = fmt.Sprintf("port %d: %s", port.Number, phrases[i])
	}
	return strings.Join(phrases, "; ")
}

// Power gives the most that a port's module may draw, such as "3.5 W".
func (p Port) Power() string {
	if p.ModuleWatts == 0 {
		return "unknown"
	}
	return fmt.Sprintf("%g W", p.ModuleWatts)
}

// WhyNoInfiniBand says which rule keeps a port from offering InfiniBand, or "" if all offer it.
func (o Offer) WhyNoInfiniBand() string {
	switch {
	case o.Any(func(p Port) bool { return p.EthernetBoard == Yes }):
		return "the board type is HAWK3, on which the firmware never offers InfiniBand"
	case o.All(Port.OffersInfiniBand):
		return ""
	case o.class == classEthernet:
		return "the PCI class code is 0x020000, which allows Ethernet only"
	case o.class == classUnknown:
		return "the PCI class code, which decides the port types, is not known"
	}
	return "a stored port type says Ethernet"
}
