// Package inspect says what one source is, and whether it is sound. OfImage and OfKey
// describe, Check judges one image, and CheckAll judges many files at once.
package inspect

import (
	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/firmware"
	"fwkit/internal/offer"
	"fwkit/internal/safefile"
	"fwkit/internal/source"
	"fwkit/internal/stored"
	"fwkit/psid"
)

// Image is all that `info` shows.
type Image struct {
	// Info's PSID and version hide those of the summary in JSON.
	fwimage.Info
	summary
	fwimage.Identity
	Format      string               `json:"image_type"`
	Size        int                  `json:"size"`
	SHA256      string               `json:"sha256"`
	Failsafe    bool                 `json:"failsafe"`
	Sample      bool                 `json:"sample"`
	Description string               `json:"description"`
	HasROM      bool                 `json:"has_rom"`
	ROMs        []fwimage.ROMVersion `json:"roms"`
	Catalog     *psid.Entry          `json:"catalog"`
	// Wiring holds the compiled value of each wiring key that is located, and of the
	// voltage pin, whether or not the text states the key.
	Wiring map[string]inicfg.Value `json:"wiring"`
	// TextUnreadable tells a text that cannot be read from one that is not there.
	TextUnreadable bool     `json:"text_unreadable,omitempty"`
	Keys           int      `json:"keys"`
	Located        int      `json:"located_keys"`
	Problems       Problems `json:"problems"`
	// Stored is set for a card or a raw flash dump. NextBoot and OfferWithStored follow from it.
	Stored          *stored.Table `json:"stored,omitempty"`
	NextBoot        stored.Values `json:"-"`
	OfferWithStored string        `json:"-"`
}

// summary puts source.Summary one level deeper, so that its fields yield to those of the
// same name.
type summary struct{ source.Summary }

// OfImage describes an image.
func OfImage(s *firmware.Firmware) Image {
	image := s.Image
	d := Image{
		Info:           image.Info(),
		summary:        summary{source.Summarize(s)},
		Identity:       image.Identity(),
		Format:         "FS2",
		Size:           image.Size(),
		SHA256:         safefile.SHA256(image.Bytes()),
		Failsafe:       image.Failsafe(),
		Sample:         image.Info().Sample(),
		Description:    string(s.Config.Value("Description")),
		HasROM:         image.ROM() != nil,
		ROMs:           fwimage.ROMVersions(image.ROM()),
		Wiring:         compiledWiring(s),
		TextUnreadable: s.Config == nil && s.ConfigErr != nil,
		Keys:           len(s.Config.Settings()),
		Located:        s.View.Located(),
		Problems:       Check(s),
	}
	if entry, listed := psid.Lookup(d.PSID); listed {
		d.Catalog = &entry
	}
	return d
}

// WithStored adds the settings that lie on the flash beside the image.
func (d Image) WithStored(s *firmware.Firmware, settings stored.Settings) Image {
	defaults := offer.Defaults(s)
	d.Stored = new(settings.Table(defaults))
	if settings.Seen() {
		d.NextBoot = settings.NextBoot(defaults)
		d.OfferWithStored = offer.ByRules(s).WithStored(settings.Records).String()
	}
	return d
}

func compiledWiring(s *firmware.Firmware) map[string]inicfg.Value {
	wiring := map[string]inicfg.Value{}
	for field := range s.View.Fields() {
		if field.Key == offer.VoltagePinKey || inicfg.Describe("", field.Key).Category == inicfg.Wiring {
			wiring[field.Key] = s.Setting(field.Key).Value
		}
	}
	return wiring
}
