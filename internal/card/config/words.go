package config

import (
	"cmp"
	"fmt"

	"fwkit/internal/offer"
	"fwkit/internal/stored"
)

// Meaning words one value of a setting, such as "eth" or "8 MB".
func Meaning(name stored.Name, value int) string {
	switch name.Family() {
	case stored.LinkType:
		return string(cmp.Or(stored.PortTypeOf(value), stored.Auto))
	case stored.SRIOVOn, stored.BootROM:
		if value == 0 {
			return "off"
		}
		return "on"
	case stored.LogBAR:
		if !stored.IsLogBAR(value) {
			return fmt.Sprint(value, " (ignored)")
		}
		return fmt.Sprintf("%.0f MB", offer.Sizes{LogBAR: value}.BARMegabytes())
	default:
		return name.Spell(value)
	}
}

// Label is the everyday name of a setting that `fwkit config` can change.
type Label struct {
	Name stored.Name
	Text string
}

// Labels lists those settings, in the order in which to show them.
func Labels() []Label {
	return []Label{
		{stored.LinkType.OfPort(1), "Type of port 1"},
		{stored.LinkType.OfPort(2), "Type of port 2"},
		{stored.SRIOVOn, "SR-IOV"},
		{stored.VFs, "Virtual functions"},
		{stored.LogBAR, "BAR of each function"},
		{stored.BootROM.OfPort(1), "Boot ROM on port 1"},
		{stored.BootROM.OfPort(2), "Boot ROM on port 2"},
	}
}
