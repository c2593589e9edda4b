package source

import (
	"fwkit/internal/offer"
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
	Offer    offer.Card       `json:"offer"`
	HasText  bool             `json:"has_text"`
	Sample   bool             `json:"sample"`
	TextOnly []string         `json:"text_only"`
	Drift    []fieldmap.Drift `json:"drift"`
	// Dropped lists the doubtful places that the image contradicts. They accuse nobody.
	Dropped []fieldmap.Drift `json:"dropped_places,omitempty"`
	Damage  string           `json:"damage,omitempty"`
	// StaleSize is the trace of a tool that edits the text alone.
	StaleSize bool `json:"stale_size"`
	// Edited says that fwkit has changed the settings.
	Edited bool `json:"edited_by_fwkit"`
}

// Summary describes the source.
func (s *Source) Summary() Summary {
	summary := Summary{
		Name: s.Name, Kind: s.Kind, PSID: s.PSID(), Board: s.BoardName(), Firmware: s.Firmware(),
		Traits: s.Traits(), Offer: s.Offer(),
		HasText: s.Config != nil, TextOnly: s.TextOnlyKeys(), Edited: s.Layers().Edited(),
		Drift: append([]fieldmap.Drift{}, s.View.Drift()...), Dropped: s.View.Dropped(),
	}
	if s.Image == nil {
		return summary
	}
	summary.Sample = s.Image.Info().Sample()
	summary.StaleSize = s.Layers().WasStale()
	if err := s.Image.Damage(); err != nil {
		summary.Damage = err.Error()
	}
	return summary
}
