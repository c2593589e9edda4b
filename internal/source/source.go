// Package source is the one loader of what users name on the command line: an
// image, an archive, a flash dump, an INI file, standard input or a built-in board.
// It decides by content.
//
// Loader.Load takes a name and Loader.Decode takes bytes.
package source

import (
	"cmp"
	"fmt"
	"slices"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/offer"
	"fwkit/internal/prose"
	"fwkit/profiles"
	"fwkit/profiles/fieldmap"
	"fwkit/psid"
)

// Kind says what a Source is.
type Kind string

// The kinds of source.
const (
	Image Kind = "image"
	INI   Kind = "ini"
	Board Kind = "board"
)

// Source is a loaded image or configuration.
type Source struct {
	Name string
	Kind Kind
	// Image and View are nil unless Kind is Image.
	Image *fwimage.Image
	View  *fieldmap.View
	// Dump is set for an image that was taken from a raw flash dump.
	Dump *fwimage.Dump
	// Text is the INI text byte for byte, or nil for an image without one.
	Text []byte
	// Config is nil when there is no text or it cannot be parsed.
	Config *inicfg.Document
	// ConfigErr says why the text cannot be relied on. Config is still set
	// when the cause is a key with two values.
	ConfigErr error
	// Notes tell the user how the file was read, where that is not obvious.
	Notes []string

	firmware string
}

// PSID returns the image's PSID, or else the text's.
func (s *Source) PSID() string {
	if s.Image != nil {
		return s.Image.Info().PSID
	}
	return string(s.Config.Compiled().Value("PSID"))
}

// Firmware returns the firmware version, or "" for an INI file.
func (s *Source) Firmware() string {
	if s.Image != nil {
		return s.Image.Info().Version.String()
	}
	return s.firmware
}

// BoardName returns the catalog's name for the board, or else the text's.
func (s *Source) BoardName() string {
	if entry, ok := psid.Lookup(s.PSID()); ok && entry.Part != "" {
		return entry.String()
	}
	return string(s.Config.Value("Name"))
}

// Traits returns what the source makes of a card.
func (s *Source) Traits() profiles.Traits {
	traits := profiles.TraitsOf(s.Config, s.View)
	if s.Image != nil {
		entry, _ := psid.Lookup(s.PSID())
		if s.Layers().WasStale() && !s.Offer().Any(offer.Port.OffersInfiniBand) {
			traits.InfiniBand, traits.InfiniBandSpeeds = false, []string{}
		}
		traits.Chip = s.Image.Info().Chip()
		traits.Ports = cmp.Or(traits.Ports, entry.Ports)
		traits.Connector = cmp.Or(traits.Connector, entry.Connector)
	}
	return traits
}

// Offer returns what the source makes a card offer, with nothing stored by mstconfig.
func (s *Source) Offer() offer.Card { return offer.OfLayers(s.Layers()) }

// Layers returns the source's image, text and view, for the public packages.
func (s *Source) Layers() fieldmap.Layers {
	return fieldmap.Layers{Image: s.Image, Text: s.Text, Config: s.Config, ConfigErr: s.ConfigErr, View: s.View}
}

// Doctored lists the signs that the source's text does not describe its compiled settings.
func (s *Source) Doctored() []fieldmap.Sign { return s.Layers().Doctored() }

// CanBoot reports an image with no damage, except perhaps a wrong full-image CRC, with which cards boot.
func (s *Source) CanBoot() bool {
	stopsBoot := func(p fwimage.Problem) bool { return p.Fatal() && p.Kind != fwimage.BadImageCRC }
	return s != nil && !slices.ContainsFunc(s.Image.Check(), stopsBoot)
}

// TextOnlyKeys lists the keys that were changed in the text alone.
func (s *Source) TextOnlyKeys() []string {
	keys := []string{}
	for _, mark := range s.Config.Marks() {
		keys = append(keys, mark.Key)
	}
	return keys
}

// NeedImage reports a source that is not an image.
func (s *Source) NeedImage() error {
	switch s.Kind {
	case INI:
		return fmt.Errorf("%s is INI text, as `mstflint dc` saves it, and not a firmware image; "+
			"an image comes from the vendor or from `mstflint -d DEV ri FILE`", s.Name)
	case Board:
		return fmt.Errorf("%s is a built-in board, of which fwkit has the settings but no firmware; "+
			"download the vendor's image for PSID %s", s.Name, s.PSID())
	}
	return nil
}

// NeedReadableConfig reports a text that is there but cannot be relied on.
func (s *Source) NeedReadableConfig() error {
	switch {
	case s.ConfigErr == nil:
		return nil
	case s.Image != nil:
		return fmt.Errorf("%s: its INI text: %w", s.Name, s.ConfigErr)
	}
	return fmt.Errorf("%s: %w", s.Name, s.ConfigErr)
}

// NeedConfig reports a source with no text to rely on.
func (s *Source) NeedConfig() error {
	if s.Config == nil && s.ConfigErr == nil {
		return fmt.Errorf("%s has no INI text", s.Name)
	}
	return s.NeedReadableConfig()
}

// OfBoard returns a built-in board as a source.
func OfBoard(board profiles.Board) *Source {
	return &Source{
		Name: board.Name, Kind: Board, Text: board.Config.Bytes(), Config: board.Config,
		firmware: board.Firmware.String(),
	}
}

// OfImage returns a parsed image as a source.
func OfImage(name string, image *fwimage.Image, maps ...*fieldmap.Map) *Source {
	layers := fieldmap.Open(image, maps...)
	s := &Source{
		Name: name, Kind: Image, Image: image, View: layers.View,
		Text: layers.Text, Config: layers.Config, ConfigErr: layers.ConfigErr,
	}
	if dropped := s.View.Dropped(); len(dropped) > 0 {
		s.Notes = append(s.Notes, droppedNote(dropped))
	}
	for _, m := range maps {
		if !slices.Contains(s.View.Maps(), m) {
			note := fmt.Sprintf("the map %q is not used: the image is of another build, and does not confirm it", m.Name())
			s.Notes = append(s.Notes, note)
		}
	}
	return s
}

func droppedNote(dropped []fieldmap.Drift) string {
	keys := make([]string, len(dropped))
	for i, drift := range dropped {
		keys[i] = drift.Key
	}
	return fmt.Sprintf("this image contradicts the place that fwkit assumed for %s, so that place is not used. "+
		"Our map is probably wrong; please send us the output of `fwkit report`", prose.Some(keys, 3))
}

// Counterpart returns the built-in board to compare a lone source with, and why.
func (s *Source) Counterpart() (board *Source, why string) {
	if own, ok := profiles.LookupBoard(s.PSID()); ok {
		return OfBoard(own), "which has the same PSID"
	}
	return OfBoard(profiles.NearestBoard(s.Config)), "the nearest one, because none has this PSID"
}
