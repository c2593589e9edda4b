package offer

import (
	"fmt"
	"slices"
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

func (s settings) class() class {
	code, known := s.number(ClassKey)
	switch {
	case !known && s.leftOut(ClassKey) && s.statesInfiniBandKey():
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

func (s settings) ethernetBoard(port int) Answer {
	const hawk3, hawk3Number = "HAWK3", "258"
	board := s.word(BoardKey(port))
	if board == "" {
		return Unknown
	}
	return AnswerOf(board == hawk3 || board == hawk3Number)
}

// UsesStored says whether the firmware reads the settings that mstconfig stores.
func (c Card) UsesStored() Answer { return c.usesStored }

// WithStored returns the card with the port types that mstconfig has stored, from port 1
// on. A port that is not given is Auto. Where it is not known whether the firmware reads
// stored settings, it is taken to: mstconfig shows them only where it does.
func (c Card) WithStored(types ...PortType) Card {
	var stored [2]PortType
	if c.usesStored != No {
		copy(stored[:], types)
	}
	// An Ethernet card starts InfiniBand only if that is stored for both ports, even when
	// the card has only one.
	mixed := stored != [2]PortType{InfiniBand, InfiniBand}
	c.Ports = slices.Clone(c.Ports)
	for i := range c.Ports {
		port := &c.Ports[i]
		port.InfiniBand, port.Ethernet = c.class.protocols(stored[i])
		if port.EthernetBoard == Yes {
			port.InfiniBand = No
		}
		port.Refused = port.InfiniBand == Yes && c.class == classEthernet && mixed
	}
	return c
}

func (c class) protocols(stored PortType) (infiniBand, ethernet Answer) {
	switch {
	case stored == InfiniBand:
		return Yes, No
	case stored == Ethernet:
		return No, Yes
	case c == classUnknown:
		return Unknown, Unknown
	}
	return AnswerOf(c != classEthernet), AnswerOf(c != classInfiniBand)
}
