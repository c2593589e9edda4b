package simulate

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/simulate/machine"
)

// Answer is what the firmware tells a driver.
type Answer struct {
	NumPorts int `json:"num_ports"`
	// DPDP says that the firmware allows the two ports different protocols.
	DPDP bool `json:"dpdp"`
	// AcceptsIBWithEth says that port 1 starts as InfiniBand and then port 2 as Ethernet.
	AcceptsIBWithEth bool         `json:"init_port_accepts_ib_with_eth"`
	NodeGUID         fwimage.GUID `json:"node_guid"`
	GUIDsFromMAC     bool         `json:"guids_from_mac"`
	Ports            []Port       `json:"ports"`
	// PCI is nil if it is unknown.
	PCI *PCI `json:"pci"`

	// Listed is false for a sibling build, in which the model had to find its own way.
	Listed bool `json:"listed_build"`
	// Unknown lists the topics that have no answer. Only a build that is not listed has any.
	Unknown []Unknown `json:"unknown"`
}

// Unknown is a topic with no answer.
type Unknown struct {
	Topic  machine.Topic `json:"topic"`
	Reason string        `json:"reason"`
}

// Port is the answer about one port.
type Port struct {
	Number int `json:"port"`
	// InfiniBand and Ethernet say what the port offers to the driver.
	InfiniBand bool `json:"infiniband"`
	Ethernet   bool `json:"ethernet"`
	// DefaultSense asks the driver to find the protocol from what is plugged in.
	DefaultSense  bool     `json:"default_sense"`
	SuggestedType Protocol `json:"suggested_type"`
	// Accepts lists the protocols with which the port starts. They can differ from what it offers.
	Accepts []Protocol `json:"init_port_accepts"`
	// IBSpeeds are in rising order. The firmware states them even if the port offers no InfiniBand.
	IBSpeeds    []Speed      `json:"ib_speeds"`
	MAC         fwimage.MAC  `json:"mac"`
	GUID        fwimage.GUID `json:"guid"`
	ModuleWatts Watts        `json:"module_watts"`
	// SerDes is nil if the wiring is unknown, and has nil for a protocol that the port does not accept.
	SerDes map[Protocol]*Wiring `json:"serdes"`
}

// Protocol is what a port speaks.
type Protocol string

// The protocols.
const (
	InfiniBand Protocol = "infiniband"
	Ethernet   Protocol = "ethernet"
)

// Protocols returns both.
func Protocols() []Protocol { return []Protocol{InfiniBand, Ethernet} }

// Name returns the protocol's name as people write it.
func (p Protocol) Name() string {
	if p == InfiniBand {
		return "InfiniBand"
	}
	return "Ethernet"
}

// Speed is an InfiniBand speed.
type Speed string

// The speeds, in rising order.
const (
	SDR   Speed = "SDR"
	DDR   Speed = "DDR"
	QDR   Speed = "QDR"
	FDR10 Speed = "FDR10"
	FDR   Speed = "FDR"
)

// Speeds returns them all.
func Speeds() []Speed { return []Speed{SDR, DDR, QDR, FDR10, FDR} }

// Watts is the most power that a QSFP module may draw.
type Watts float64

// UnknownWatts means that the firmware never set the module's power mode.
const UnknownWatts Watts = 0

func (w Watts) String() string {
	if w == UnknownWatts {
		return unknown
	}
	return fmt.Sprintf("%g W", float64(w))
}

// MarshalJSON writes UnknownWatts as null.
func (w Watts) MarshalJSON() ([]byte, error) {
	if w == UnknownWatts {
		return []byte("null"), nil
	}
	return json.Marshal(float64(w))
}

// Wiring gives each lane's SerDes and polarity bit. They are the chip's own
// numbers, so they need not equal those in an INI file.
type Wiring struct {
	TxSerDes   Lanes `json:"tx_serdes"`
	TxPolarity Lanes `json:"tx_polarity"`
	RxSerDes   Lanes `json:"rx_serdes"`
	RxPolarity Lanes `json:"rx_polarity"`
}

// Lanes holds a number for each of a port's four lanes.
type Lanes [4]int

// Unset marks a lane that has no SerDes, or whose polarity the firmware leaves alone.
const Unset = -1

// String gives, for example, "3 2 1 -".
func (l Lanes) String() string { return l.join(" ", "-") }

// MarshalJSON writes Unset as null.
func (l Lanes) MarshalJSON() ([]byte, error) { return []byte("[" + l.join(",", "null") + "]"), nil }

func (l Lanes) join(separator, unset string) string {
	var texts []string
	for _, number := range l {
		if number == Unset {
			texts = append(texts, unset)
		} else {
			texts = append(texts, fmt.Sprint(number))
		}
	}
	return strings.Join(texts, separator)
}

// Offers lists the protocols that the port offers to the driver.
func (p Port) Offers() []Protocol {
	var offered []Protocol
	if p.InfiniBand {
		offered = append(offered, InfiniBand)
	}
	if p.Ethernet {
		offered = append(offered, Ethernet)
	}
	return offered
}

// Refused lists the protocols that the port offers, but then does not start with.
func (p Port) Refused() []Protocol {
	return slices.DeleteFunc(p.Offers(), func(offered Protocol) bool { return slices.Contains(p.Accepts, offered) })
}

// Usable reports whether the port starts with at least one protocol that it offers.
func (p Port) Usable() bool { return len(p.Refused()) < len(p.Offers()) }

// String says what the port offers, such as "InfiniBand (to FDR) or Ethernet", or "nothing".
func (p Port) String() string {
	var phrases []string
	for _, protocol := range p.Offers() {
		phrase := protocol.Name()
		switch {
		case slices.Contains(p.Refused(), protocol):
			phrase += " (refused when the port starts)"
		case protocol == InfiniBand && len(p.IBSpeeds) > 0:
			phrase += fmt.Sprintf(" (to %s)", p.IBSpeeds[len(p.IBSpeeds)-1])
		}
		phrases = append(phrases, phrase)
	}
	if len(phrases) == 0 {
		return "nothing"
	}
	return strings.Join(phrases, " or ")
}

// String says what the ports offer. It names them only if they differ.
func (a *Answer) String() string {
	var offers, named []string
	for _, port := range a.Ports {
		offers = append(offers, port.String())
		named = append(named, fmt.Sprintf("port %d: %s", port.Number, port))
	}
	distinct := slices.Compact(offers)
	if len(distinct) == 1 {
		return distinct[0]
	}
	return strings.Join(named, "; ")
}

// Caveats returns sentences on a build that is not listed, and on what stays unknown there. A nil Answer has none.
func (a *Answer) Caveats() []string {
	if a == nil || a.Listed {
		return nil
	}
	caveats := []string{"This build is not a listed one, so the model had to find its own way in the code."}
	for _, open := range a.Unknown {
		caveats = append(caveats, fmt.Sprintf("It has no answer on %s: %s.", open.Topic, open.Reason))
	}
	return caveats
}
