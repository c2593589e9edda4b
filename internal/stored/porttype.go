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

// allPortTypes returns the types in the order of their numbers in mstconfig, from 0.
func allPortTypes() []PortType { return []PortType{NotStored, InfiniBand, Ethernet, Auto} }

// Number returns the value of LINK_TYPE. The driver's port_type_array uses 1 and 2 as well.
func (t PortType) Number() int { return slices.Index(allPortTypes(), t) }

// PortTypeOf returns the type for a value of LINK_TYPE.
func PortTypeOf(number int) PortType { return allPortTypes()[number&3] }

// IsFixed reports a type that leaves a port no choice.
func (t PortType) IsFixed() bool { return t == InfiniBand || t == Ethernet }

// PortTypes returns the types that count.
func (r Records) PortTypes() (types [MaxPorts]PortType) {
	values := r.InForce()
	for i := range types {
		types[i] = PortTypeOf(values[LinkType.OfPort(i+1)])
	}
	return types
}

// LinkTypes returns the settings for no port type, one for both ports, or one for each. They always name
// both ports: the firmware ignores the second without the first, and looks at it on a card with one port too.
func LinkTypes(types ...PortType) Values {
	values := Values{}
	for i := 0; i < MaxPorts && len(types) > 0; i++ {
		values[LinkType.OfPort(i+1)] = types[min(i, len(types)-1)].Number()
	}
	return values
}

// OfPortTypes returns records that have only these LinkTypes.
func OfPortTypes(types ...PortType) Records { return Records{}.With(LinkTypes(types...), nil) }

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
