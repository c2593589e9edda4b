package stored

import (
	"fmt"
	"slices"
	"strings"
)

// PortType is what is stored as a port's LINK_TYPE, in the word that users type for it.
type PortType string

// The port types. mstconfig calls Auto "VPI". It counts the same as NotStored.
const (
	NotStored  PortType = ""
	InfiniBand PortType = "ib"
	Ethernet   PortType = "eth"
	Auto       PortType = "auto"
)

// MaxPorts is the number of ports for which settings are stored, also on a card with one.
const MaxPorts = 2

// PortTypes returns the types in the order of their numbers in mstconfig, from 0.
func PortTypes() []PortType { return []PortType{NotStored, InfiniBand, Ethernet, Auto} }

// Number returns the value of LINK_TYPE. The driver's port_type_array uses 1 and 2 as well.
func (t PortType) Number() int { return slices.Index(PortTypes(), t) }

// PortTypeOf returns the type for a value of LINK_TYPE.
func PortTypeOf(number int) PortType { return PortTypes()[number&3] }

// IsFixed reports a type that leaves a port no choice.
func (t PortType) IsFixed() bool { return t == InfiniBand || t == Ethernet }

// PortTypes returns the types that count. The firmware ignores that of port 2 unless port 1 has a record too.
func (r Records) PortTypes() (types [MaxPorts]PortType) {
	for i := range types {
		word, isStored := r.firstWord(portKind, uint8(i+1))
		if !isStored {
			break
		}
		types[i] = PortTypeOf(int(word))
	}
	return types
}

// OfPortTypes returns settings that have only port types: none, one for both ports, or one for each.
func OfPortTypes(types ...PortType) Records {
	var r Records
	for i := 0; i < MaxPorts && len(types) > 0; i++ {
		data := be.AppendUint32(nil, uint32(types[min(i, len(types)-1)].Number()))
		r.list = append(r.list, record{kind: portKind, port: uint8(i + 1), data: data})
	}
	return r
}

// DescribePortTypes gives, for example, "InfiniBand for port 1", or "" if no port is bound to a type.
func (r Records) DescribePortTypes() string {
	names := map[PortType]string{InfiniBand: "InfiniBand", Ethernet: "Ethernet"}
	types := r.PortTypes()
	if types[0] == types[1] && types[0].IsFixed() {
		return names[types[0]] + " for both ports"
	}
	var parts []string
	for i, portType := range types {
		if portType.IsFixed() {
			parts = append(parts, fmt.Sprintf("%s for port %d", names[portType], i+1))
		}
	}
	return strings.Join(parts, " and ")
}
