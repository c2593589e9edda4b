package source

import (
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/fieldmap"
	"fwkit/internal/firmware"
	"fwkit/internal/offer"
)

// Summary is what every report says about a source.
type Summary struct {
	Name      string        `json:"name"`
	Kind      firmware.Kind `json:"kind"`
	PSID      string        `json:"psid"`
	Board     string        `json:"board"`
	Firmware  string        `json:"firmware_version,omitempty"`
	Chip      fwimage.Chip  `json:"chip"`
	Ports     int           `json:"ports"` // 0 when unknown
	Connector string        `json:"connector,omitempty"`
	// InfiniBand says that a port is known to offer InfiniBand, by the firmware's rules.
	InfiniBand bool `json:"infiniband"`
	// InfiniBandSpeeds lists the speeds above SDR, or SDR if there is no other.
	InfiniBandSpeeds []string         `json:"infiniband_speeds"`
	EthernetSpeeds   []string         `json:"ethernet_speeds"`
	Offer            offer.Offer      `json:"offer"`
	HasText          bool             `json:"has_text"`
	Sample           bool             `json:"sample"`
	TextOnly         []string         `json:"text_only"`
	Drift            []fieldmap.Drift `json:"drift"`
	// Dropped lists the doubtful places that the image contradicts. They are ignored, and do not mark it as edited.
	Dropped []fieldmap.Drift `json:"dropped_places,omitempty"`
	Damage  string           `json:"damage,omitempty"`
	// Repeated lists the keys that the text states twice, with two values.
	Repeated []string `json:"repeated_keys,omitempty"`
	// StaleSize is the trace of a tool that edits the text alone.
	StaleSize bool `json:"stale_size"`
	// Edited says that fwkit has changed the settings.
	Edited bool `json:"edited_by_fwkit"`
	firmware.Origin
}

// Summarize describes a firmware, and keeps no reference to it.
func Summarize(f *firmware.Firmware) Summary {
	offered := offer.ByRules(f)
	summary := Summary{
		Name: f.Name, Kind: f.Kind, PSID: strings.Clone(f.PSID()), Board: strings.Clone(f.BoardName()),
		Chip: f.Chip(), Ports: offered.PortCount, Connector: f.Connector(), Offer: offered,
		InfiniBand:       offered.Any(offer.Port.OffersInfiniBand),
		InfiniBandSpeeds: offered.InfiniBandSpeeds(), EthernetSpeeds: offered.EthernetSpeeds(),
		HasText: f.Config != nil, TextOnly: f.TextOnlyKeys(), Edited: f.Edited(), StaleSize: f.WasStale(),
		Drift: append([]fieldmap.Drift{}, f.View.Drift()...), Dropped: f.View.Doubts(), Repeated: f.RepeatedKeys(),
	}
	if len(summary.InfiniBandSpeeds) > 1 {
		summary.InfiniBandSpeeds = summary.InfiniBandSpeeds[1:]
	}
	if f.Kind != firmware.FromINI {
		summary.Firmware = f.Version().String()
	}
	if f.Image == nil {
		return summary
	}
	summary.Origin = f.Origin()
	summary.Sample = f.Image.Info().Sample()
	if err := f.Image.Damage(); err != nil {
		summary.Damage = err.Error()
	}
	return summary
}
