package profiles

import (
	"strings"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/offer"
	"fwkit/profiles/fieldmap"
	"fwkit/psid"
)

// Traits is what a configuration makes of a card. Text-only keys do not count.
type Traits struct {
	Chip      fwimage.Chip `json:"chip"`
	Ports     int          `json:"ports"` // 0 when unknown
	Connector string       `json:"connector,omitempty"`
	// InfiniBand says that a port is known to offer InfiniBand, by the firmware's rules.
	InfiniBand bool `json:"infiniband"`
	// InfiniBandSpeeds lists the speeds above SDR, or SDR if there is no other.
	InfiniBandSpeeds []string `json:"infiniband_speeds"`
	EthernetSpeeds   []string `json:"ethernet_speeds"`
}

// TraitsOf reads a configuration's traits. Where view, which may be nil, locates
// a key, the compiled value counts and not the text's.
func TraitsOf(config *inicfg.Document, view *fieldmap.View) Traits {
	config = config.Compiled()
	card := offer.Of(config, view)
	speeds := card.InfiniBandSpeeds()
	if len(speeds) > 1 {
		speeds = speeds[1:]
	}
	return Traits{
		Chip:             chipOf(config),
		Ports:            card.PortCount,
		Connector:        connectorOf(config),
		InfiniBand:       card.Any(offer.Port.OffersInfiniBand),
		InfiniBandSpeeds: speeds,
		EthernetSpeeds:   card.EthernetSpeeds(),
	}
}

func chipOf(config *inicfg.Document) fwimage.Chip {
	deviceID, _ := config.Value("adapter_dev_id").Number()
	return fwimage.ChipOf(uint16(deviceID))
}

func connectorOf(config *inicfg.Document) string {
	entry, _ := psid.Lookup(string(config.Value("PSID")))
	description := strings.ToUpper(string(config.Value("Description")))
	switch {
	case entry.Connector != "":
		return entry.Connector
	case strings.Contains(description, "QSFP"):
		return "QSFP"
	case strings.Contains(description, "SFP+"):
		return "SFP+"
	}
	return ""
}

// IsInfiniBandWiring reports an InfiniBand lane polarity that one side leaves out. Only
// VPI boards state those keys, so their absence says nothing about the circuit board.
//
// Deprecated: This is plumbing for the fwkit command. Use the Category and Kind of the change instead.
func IsInfiniBandWiring(change inicfg.Change) bool {
	_, isPolarity := offer.EthernetTwin(change.Key)
	return isPolarity && change.Kind != inicfg.Changed
}
