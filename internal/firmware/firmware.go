// Package firmware is the one model of an image or an INI text.
//
// Firmware.Setting answers "which value does the card run on?", and Diff lists the settings in which
// two firmwares differ. Everything else filters or prints those two.
package firmware

import (
	"fmt"
	"maps"
	"slices"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/fieldmap"
)

// Kind says what a Firmware was made from.
type Kind string

// The kinds. Only an image has code and compiled settings.
const (
	FromImage Kind = "image"
	FromINI   Kind = "ini"
	BuiltIn   Kind = "board"
)

// Firmware is an image or an INI text. Get one from OfImage, OfLayers or OfText.
type Firmware struct {
	Name string
	Kind Kind
	// Layers has no Image and no View unless Kind is FromImage.
	fieldmap.Layers
	// Maps are the maps that were laid over the image, beside the built-in ones.
	Maps []*fieldmap.Map
	// Dump is set for an image that was taken from a raw flash dump, and Flash is that dump.
	Dump  *fwimage.Dump
	Flash []byte
	// Vendor is what Origin compares with.
	Vendor Vendor
	// Notes tell the user how the file was read, where that is not obvious.
	Notes []string

	psid    string
	version fwimage.Version
	// record is the text that the settings were compiled from: Config without its text-only changes.
	record   *inicfg.Document
	repeated map[string][]inicfg.Value
	// stale says that another tool may have edited the text alone.
	stale     bool
	asWritten bool
}

// OfImage reads an image through the built-in maps and those given.
func OfImage(name string, image *fwimage.Image, maps ...*fieldmap.Map) *Firmware {
	f := OfLayers(name, fieldmap.Open(image, maps...))
	f.Maps = maps
	return f
}

// OfText returns the firmware that an INI text describes.
func OfText(name string, config *inicfg.Document) *Firmware {
	return OfLayers(name, fieldmap.Layers{Text: config.Bytes(), Config: config})
}

// OfBoard returns the firmware of a built-in board, of which only the settings are known.
func OfBoard(name string, config *inicfg.Document, version fwimage.Version) *Firmware {
	f := OfText(name, config)
	f.Kind = BuiltIn
	f.version = version
	return f
}

// OfLayers takes layers that are open already.
func OfLayers(name string, layers fieldmap.Layers) *Firmware {
	f := &Firmware{Name: name, Kind: FromINI, Layers: layers, record: layers.Config.Compiled(), stale: layers.WasStale()}
	f.repeated = fieldmap.RepeatedKeys(f.record)
	f.psid = string(f.record.Value("PSID"))
	if layers.Image != nil {
		info := layers.Image.Info()
		f.Kind = FromImage
		f.psid = info.PSID
		f.version = info.Version
	}
	return f
}

// WithImage reads another image through the same maps.
func (f *Firmware) WithImage(name string, image *fwimage.Image) *Firmware {
	other := OfImage(name, image, f.Maps...)
	other.Vendor = f.Vendor
	return other
}

// WithMaps reads the same image through other maps.
func (f *Firmware) WithMaps(maps []*fieldmap.Map) *Firmware {
	other := *f
	other.Maps = maps
	other.View = fieldmap.Bind(f.Image, f.Config, maps...)
	return &other
}

// AsWritten returns the firmware that the text asks for, as if its text-only keys were compiled.
func (f *Firmware) AsWritten() *Firmware {
	written := *f
	written.asWritten = true
	written.record = f.Config
	written.repeated = nil
	written.stale = false
	return &written
}

// PSID returns the image's PSID, or else the text's.
func (f *Firmware) PSID() string { return f.psid }

// Version returns the firmware's version. It is zero for an INI file.
func (f *Firmware) Version() fwimage.Version { return f.version }

// Chip returns the image's chip, or else the one that the text names.
func (f *Firmware) Chip() fwimage.Chip {
	if f.Image != nil {
		return f.Image.Info().Chip()
	}
	deviceID, _ := f.Setting("adapter_dev_id").Number()
	return fwimage.ChipOf(uint16(deviceID))
}

// CanBoot reports an image with no damage, except perhaps a wrong full-image CRC, with which cards boot.
func (f *Firmware) CanBoot() bool {
	stopsBoot := func(p fwimage.Problem) bool { return p.Fatal() && p.Kind != fwimage.BadImageCRC }
	return f != nil && f.Image != nil && !slices.ContainsFunc(f.Image.Check(), stopsBoot)
}

// MayBeVendors reports firmware that shows no sign of an edit, by fwkit or by hand.
func (f *Firmware) MayBeVendors() bool {
	return f.Config != nil && len(f.repeated) == 0 && len(f.Doctored()) == 0 && !f.Edited()
}

// DoctoredBeyond is Doctored without the drift that an earlier firmware has too. earlier may be nil.
// A wrong row of a map shows as drift in the vendor's image, and in all that is made from it.
func (f *Firmware) DoctoredBeyond(earlier *Firmware) []fieldmap.Sign {
	if earlier == nil {
		return f.Doctored()
	}
	known := earlier.ProvenDrift()
	addsDrift := slices.ContainsFunc(f.ProvenDrift(), func(d fieldmap.Drift) bool {
		return !slices.ContainsFunc(known, func(old fieldmap.Drift) bool {
			return old.Reading == d.Reading && inicfg.Equal(d.Key, old.Text, d.Text)
		})
	})
	return slices.DeleteFunc(f.Doctored(), func(s fieldmap.Sign) bool { return s.Kind == fieldmap.Drifted && !addsDrift })
}

// TextOnlyKeys lists the keys that were changed in the text alone.
func (f *Firmware) TextOnlyKeys() []string {
	keys := []string{}
	for _, mark := range f.Config.Marks() {
		keys = append(keys, mark.Key)
	}
	return keys
}

// RepeatedKeys lists the keys that the text states twice, with two values.
func (f *Firmware) RepeatedKeys() []string { return slices.Sorted(maps.Keys(f.repeated)) }

// NeedImage reports firmware that is not an image.
func (f *Firmware) NeedImage() error {
	switch f.Kind {
	case FromINI:
		return fmt.Errorf("%s is INI text, as `mstflint dc` saves it, and not a firmware image; "+
			"an image comes from the vendor or from `mstflint -d DEV ri FILE`", f.Name)
	case BuiltIn:
		return fmt.Errorf("%s is a built-in board, of which fwkit has the settings but no firmware; "+
			"download the vendor's image for PSID %s", f.Name, f.PSID())
	}
	return nil
}

// NeedReadableConfig reports a text that is there but cannot be relied on.
func (f *Firmware) NeedReadableConfig() error {
	switch {
	case f.ConfigErr == nil:
		return nil
	case f.Image != nil:
		return fmt.Errorf("%s: its INI text: %w", f.Name, f.ConfigErr)
	}
	return fmt.Errorf("%s: %w", f.Name, f.ConfigErr)
}

// NeedConfig reports firmware with no text to rely on.
func (f *Firmware) NeedConfig() error {
	if f.Config == nil && f.ConfigErr == nil {
		return fmt.Errorf("%s has no INI text", f.Name)
	}
	return f.NeedReadableConfig()
}

// NeedTrueText reports a text that is missing, or that may not describe the compiled settings.
func (f *Firmware) NeedTrueText() error {
	if err := f.NeedConfig(); err != nil {
		return err
	}
	// A text-only mark says what its key was compiled from, so it hides nothing.
	signs := slices.DeleteFunc(f.Doctored(), func(s fieldmap.Sign) bool { return s.Kind == fieldmap.TextOnlyKeys })
	if len(signs) > 0 {
		return fmt.Errorf("%s cannot be relied on, because %w; use the card's original image",
			f.Name, &fieldmap.DoctoredError{Signs: signs})
	}
	return nil
}
