package source

import (
	"fwkit/fwimage"
	"fwkit/profiles"
	"fwkit/profiles/fieldmap"
)

// Summary is what every report says about a source.
type Summary struct {
	Name     string `json:"name"`
	Kind     Kind   `json:"kind"`
	PSID     string `json:"psid"`
	Board    string `json:"board"`
	Firmware string `json:"firmware_version,omitempty"`
	profiles.Traits
	HasText  bool             `json:"has_text"`
	Sample   bool             `json:"sample"`
	TextOnly []string         `json:"text_only"`
	Drift    []fieldmap.Drift `json:"drift"`
	Damage   string           `json:"damage,omitempty"`
	// StaleSize is the trace of a tool that edits the text alone.
	StaleSize bool `json:"stale_size"`
}

// Summary describes the source.
func (s *Source) Summary() Summary {
	summary := Summary{
		Name: s.Name, Kind: s.Kind, PSID: s.PSID(), Board: s.BoardName(), Firmware: s.Firmware(), Traits: s.Traits(),
		HasText: s.Config != nil, TextOnly: s.TextOnlyKeys(), Drift: append([]fieldmap.Drift{}, s.View.Drift()...),
	}
	if s.Image != nil {
		summary.Sample, summary.StaleSize = s.Image.Info().Sample(), s.Image.Has(fwimage.StaleSize)
		if err := s.Image.Damage(); err != nil {
			summary.Damage = err.Error()
		}
	}
	return summary
}
