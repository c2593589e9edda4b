// Package offer holds the rules by which the firmware decides what a card offers: the
// port types, the speeds, the module power and SR-IOV. Compiled keys are not the goal;
// this is.
//
// Of gives the Offer, Offer.Meets judges a Goal, and Traps lists what is bound to go wrong.
//
// The rules were read from the code of the ConnectX-3 Pro's 2.42.5000, and are held
// against a model that runs that code. They are assumed for other builds.
package offer

import (
	"slices"

	"fwkit/internal/firmware"
	"fwkit/internal/simulate"
	"fwkit/internal/stored"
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

func answerOf(setting firmware.Setting) Answer {
	if _, known := setting.Number(); !known {
		return Unknown
	}
	return AnswerOf(setting.IsOn())
}

// Offer is what a card offers with a firmware and its stored settings.
type Offer struct {
	// PortCount is 0 when it is unknown. Ports then has the first port alone.
	PortCount int    `json:"port_count"`
	Ports     []Port `json:"ports"`
	// Configurable says whether the firmware is made for both protocols, so that a port type chooses.
	Configurable Answer `json:"port_type_configurable"`
	SRIOV        Answer `json:"sriov"`
	// VFs is 0 when it is unknown.
	VFs int `json:"vfs"`
	// FDRTuning says whether the tuning that FDR and FDR10 need is there.
	FDRTuning Answer  `json:"fdr_tuning"`
	Voltage   Voltage `json:"-"`
	Sizes     Sizes   `json:"-"`

	// Model is what the firmware's own code answers, if it was asked and did. Silence says why it did not.
	Model   *simulate.Answer `json:"-"`
	Silence error            `json:"-"`
	// Disagreements lists where the code does not do what the rules say.
	Disagreements []string `json:"-"`

	class          class
	hasStoredTypes bool
	usesStored     bool
}

// Port is what one port offers.
type Port struct {
	Number     int    `json:"port"`
	InfiniBand Answer `json:"infiniband"`
	Ethernet   Answer `json:"ethernet"`
	// Refused says that the port offers InfiniBand, and then refuses to start with it.
	Refused bool `json:"refused,omitempty"`
	// InfiniBandSpeeds starts with SDR. It counts only if the port offers InfiniBand.
	InfiniBandSpeeds []string `json:"ib_speeds"`
	EthernetSpeeds   []string `json:"ethernet_speeds"`
	// ModuleWatts is the most that a QSFP module may draw, or 0 when that is unknown.
	ModuleWatts float64 `json:"module_watts"`
	// EthernetBoard says whether the board type is HAWK3, which never offers InfiniBand.
	EthernetBoard Answer `json:"ethernet_only_board"`
}

// ByRules is Of without the model, and without stored settings. It takes no time.
func ByRules(f *firmware.Firmware) Offer {
	o := Offer{
		PortCount:  f.PortCount(),
		SRIOV:      showsSRIOV(f),
		Sizes:      sizesOf(f),
		FDRTuning:  fdrTuning(f),
		Voltage:    voltageOf(f),
		class:      classOf(f),
		usesStored: stored.UseBy(f) == stored.Present,
	}
	vfs, _ := f.Setting(VFsKey).Number()
	o.VFs = int(vfs)
	o.Configurable = o.class.configurable()
	for number := 1; number <= max(o.PortCount, 1); number++ {
		o.Ports = append(o.Ports, Port{
			Number:           number,
			InfiniBandSpeeds: infiniBandSpeeds(f, number),
			EthernetSpeeds:   ethernetSpeeds(f, number),
			ModuleWatts:      moduleWatts(f, number),
			EthernetBoard:    ethernetBoard(f, number),
		})
	}
	return o.WithStored(stored.Records{})
}

// Any reports whether some port has a property.
func (o Offer) Any(has func(Port) bool) bool { return slices.ContainsFunc(o.Ports, has) }

// All reports whether every port has a property.
func (o Offer) All(has func(Port) bool) bool {
	return len(o.Ports) > 0 && !o.Any(func(p Port) bool { return !has(p) })
}

// OffersInfiniBand reports a port that is known to offer InfiniBand.
func (p Port) OffersInfiniBand() bool { return p.InfiniBand == Yes }

// OffersEthernet reports a port that is known to offer Ethernet.
func (p Port) OffersEthernet() bool { return p.Ethernet == Yes }

// OffersNothing reports a port that is known to offer neither protocol.
func (p Port) OffersNothing() bool { return p.InfiniBand == No && p.Ethernet == No }

// Dead reports a port that is known to offer nothing, or to refuse what it offers.
func (p Port) Dead() bool { return p.OffersNothing() || (p.Refused && p.Ethernet != Yes) }
