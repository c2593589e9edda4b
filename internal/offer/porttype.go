package offer

import (
	"fmt"
	"slices"

	"fwkit/internal/firmware"
	"fwkit/internal/keys"
	"fwkit/internal/stored"
)

// This file decides the port types. The InfiniBand keys have no part in that.

// class is what the PCI class code allows.
type class int

const (
	classUnknown class = iota
	classEthernet
	classInfiniBand
	classBoth
)

// ClassKey is the key that holds the PCI class code.
const ClassKey = "hca_header_class_code"

const (
	ethernetClassCode   = 0x020000
	infiniBandClassCode = 0x020700
)

func classOf(f *firmware.Firmware) class {
	code, known := f.Setting(ClassKey).Number()
	_, hasInfiniBandKey := f.StatesAnyOn(keys.IsInfiniBand)
	switch {
	case f.Setting(ClassKey).From == firmware.Default && hasInfiniBandKey:
		return classBoth // as on MCX354A-FCC
	case !known:
		return classUnknown
	case code == ethernetClassCode:
		return classEthernet
	case code == infiniBandClassCode:
		return classInfiniBand
	}
	return classBoth
}

func (c class) configurable() Answer {
	if c == classUnknown {
		return Unknown
	}
	return AnswerOf(c == classBoth)
}

// BoardKey returns the key that holds a port's board type.
func BoardKey(port int) string { return fmt.Sprint("ext_phy_board_port", port) }

func ethernetBoard(f *firmware.Firmware, port int) Answer {
	const hawk3, hawk3Number = "HAWK3", "258"
	board := f.Setting(BoardKey(port))
	if !board.Known() {
		return Unknown
	}
	return AnswerOf(board.Is(hawk3) || board.Is(hawk3Number))
}

// WithStored applies the rules on stored settings to an offer of ByRules. Where it is not known whether
// the firmware reads them, it is taken to.
func (o Offer) WithStored(records stored.Records) Offer {
	if !o.usesStored {
		records = stored.Records{}
	}
	types := records.PortTypes()
	// An Ethernet card starts InfiniBand only if that is stored for both ports, even when
	// the card has only one.
	mixed := types != [stored.MaxPorts]stored.PortType{stored.InfiniBand, stored.InfiniBand}
	o.Ports = slices.Clone(o.Ports)
	for i := range o.Ports {
		port := &o.Ports[i]
		port.InfiniBand, port.Ethernet = o.class.protocols(types[i])
		if port.EthernetBoard == Yes {
			port.InfiniBand = No
		}
		port.Refused = port.InfiniBand == Yes && o.class == classEthernet && mixed
	}
	o.Sizes = o.Sizes.With(records.InForce())
	o.hasStoredTypes = slices.ContainsFunc(types[:], stored.PortType.IsFixed)
	return o
}

func (c class) protocols(portType stored.PortType) (infiniBand, ethernet Answer) {
	switch {
	case portType == stored.InfiniBand:
		return Yes, No
	case portType == stored.Ethernet:
		return No, Yes
	case c == classUnknown:
		return Unknown, Unknown
	}
	return AnswerOf(c != classEthernet), AnswerOf(c != classInfiniBand)
}

// Defaults returns the settings that apply where nothing is stored, as far as a firmware shows them.
func Defaults(f *firmware.Firmware) stored.Values {
	own := ByRules(f)
	defaults := stored.BootDefaults(f)
	if own.Configurable == Yes {
		defaults = defaults.With(stored.LinkTypes(stored.Auto))
	}
	if own.SRIOV != Unknown && own.VFs != 0 {
		defaults[stored.SRIOVOn] = map[Answer]int{Yes: 1, No: 0}[own.SRIOV]
		defaults[stored.VFs] = own.VFs
	}
	if !own.Sizes.Assumed {
		defaults[stored.LogBAR] = own.Sizes.LogBAR
	}
	return defaults
}
