// Package offer holds the rules by which the firmware decides what a card offers: the
// port types, the speeds, the module power and SR-IOV. Compiled keys are not the goal;
// this is. Of is the main call.
//
// The rules were read from the code of the ConnectX-3 Pro's 2.42.5000, and are held
// against a model that runs that code. They are assumed for other builds.
package offer

import (
	"slices"

	"fwkit/inicfg"
	"fwkit/profiles/fieldmap"
)

// Answer is yes, no or unknown.
type Answer string

// The answers.
const (
	Yes     Answer = "yes"
	No      Answer = "no"
	Unknown Answer = "unknown"
)

// AnswerOf returns Yes or No.
func AnswerOf(yes bool) Answer {
	if yes {
		return Yes
	}
	return No
}

// PortType is what mstconfig has stored for a port. Its zero value is Auto.
type PortType string

// The port types.
const (
	Auto       PortType = "" // nothing is stored, or VPI is, which counts the same
	InfiniBand PortType = "ib"
	Ethernet   PortType = "eth"
)

// Card is what a configuration makes a card offer.
type Card struct {
	// PortCount is 0 when it is unknown. Ports then has the first port alone.
	PortCount int    `json:"port_count"`
	Ports     []Port `json:"ports"`
	// Configurable says whether mstconfig is offered the port type.
	Configurable Answer `json:"port_type_configurable"`
	SRIOV        Answer `json:"sriov"`
	// VFs is 0 when it is unknown.
	VFs int `json:"vfs"`
	// FDRTuning says whether the tuning that FDR and FDR10 need is there.
	FDRTuning Answer  `json:"fdr_tuning"`
	Voltage   Voltage `json:"-"`
	Sizes     Sizes   `json:"-"`

	class      class
	usesStored Answer
}

// Port is what one port offers.
type Port struct {
	Number     int    `json:"port"`
	InfiniBand Answer `json:"infiniband"`
	Ethernet   Answer `json:"ethernet"`
	// Refused says that the port offers InfiniBand alone, and then refuses to start with it.
	Refused bool `json:"refused,omitempty"`
	// InfiniBandSpeeds starts with SDR. It counts only if the port offers InfiniBand.
	InfiniBandSpeeds []string `json:"ib_speeds"`
	EthernetSpeeds   []string `json:"ethernet_speeds"`
	// ModuleWatts is the most that a QSFP module may draw, or 0 when that is unknown.
	ModuleWatts float64 `json:"module_watts"`
	// EthernetBoard says whether the board type is HAWK3, which never offers InfiniBand.
	EthernetBoard Answer `json:"ethernet_only_board"`
}

// Of applies the firmware's rules to a configuration, with nothing stored by mstconfig.
// Where view locates a key, the compiled value counts and not the text's. Text-only keys
// never count. Either argument may be nil.
func Of(config *inicfg.Document, view *fieldmap.View) Card {
	s := newSettings(config, view)
	return s.card(s.portCount())
}

// OfLayers is Of for a source of any kind. If another tool may have edited an image's
// text alone, that text tells the number of ports and nothing more.
func OfLayers(layers fieldmap.Layers) Card {
	if !layers.WasStale() {
		return Of(layers.Config, layers.View)
	}
	ports := newSettings(layers.Config, layers.View).portCount()
	return newSettings(nil, layers.View).card(ports)
}

func (s settings) card(ports int) Card {
	card := Card{
		PortCount:  ports,
		SRIOV:      s.answer(SRIOVKey),
		Sizes:      s.sizes(),
		FDRTuning:  s.fdrTuning(),
		Voltage:    s.voltage(),
		class:      s.class(),
		usesStored: s.answer("nv_cfg_en"),
	}
	vfs, _ := s.number(VFsKey)
	card.VFs = int(vfs)
	card.Configurable = card.class.configurable()
	for number := 1; number <= max(card.PortCount, 1); number++ {
		card.Ports = append(card.Ports, Port{
			Number:           number,
			InfiniBandSpeeds: s.infiniBandSpeeds(number),
			EthernetSpeeds:   s.ethernetSpeeds(number),
			ModuleWatts:      s.moduleWatts(number),
			EthernetBoard:    s.ethernetBoard(number),
		})
	}
	return card.WithStored()
}

// Any reports whether some port has a property.
func (c Card) Any(has func(Port) bool) bool { return slices.ContainsFunc(c.Ports, has) }

// All reports whether every port has a property.
func (c Card) All(has func(Port) bool) bool {
	return len(c.Ports) > 0 && !c.Any(func(p Port) bool { return !has(p) })
}

// OffersInfiniBand reports a port that is known to offer InfiniBand.
func (p Port) OffersInfiniBand() bool { return p.InfiniBand == Yes }

// OffersEthernet reports a port that is known to offer Ethernet.
func (p Port) OffersEthernet() bool { return p.Ethernet == Yes }

// OffersNothing reports a port that is known to offer neither protocol.
func (p Port) OffersNothing() bool { return p.InfiniBand == No && p.Ethernet == No }

// Dead reports a port that is known to offer nothing, or to refuse what it offers.
func (p Port) Dead() bool { return p.OffersNothing() || p.Refused }
