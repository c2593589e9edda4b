// Package profiles holds the built-in vendor boards and curated patches, and
// applies a patch to both layers of an image: its INI text and the compiled
// settings that the card runs on.
//
// LookupPatch and LookupBoard find the built-in data, and Apply carries out a
// Request and reports for each key whether the card will act on it.
package profiles

import (
	"errors"
	"fmt"
	"slices"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/profiles/fieldmap"
)

// Request is a set of changes. Where they touch one key, Edits win over Patches,
// those over Text, and that over Wiring.
type Request struct {
	// Text is an edited copy of the INI text; its differences by key are made.
	Text    *inicfg.Document
	Patches []Patch
	// Edits may leave Section empty for a key that fwkit or the text knows. Their
	// TextOnly is ignored: Apply finds that out.
	Edits []inicfg.Edit
	// Wiring is another board's configuration. Its wiring keys are compiled into
	// the image, all of them or, with a *WiringError, none.
	Wiring *inicfg.Document
	// Allow lists the guarded categories whose keys may change.
	Allow []inicfg.Category
	// Maps are used beside the built-in ones. Of those that were learnt from the
	// image's build, the last one says what varies together.
	Maps []*fieldmap.Map
}

// Effect says what became of a key.
type Effect string

// The effects.
const (
	Compiled  Effect = "compiled"  // the compiled settings have it
	Unchanged Effect = "unchanged" // the input had it already
	TextOnly  Effect = "text-only" // the card will not act on it
)

// KeyResult is one key of a Result. Old and New are empty where the text does
// not state the key.
type KeyResult struct {
	Section string       `json:"section"`
	Key     string       `json:"key"`
	Effect  Effect       `json:"effect"`
	Old     inicfg.Value `json:"old"`
	New     inicfg.Value `json:"new"`
	// Reason says why a key is text-only.
	Reason string `json:"reason,omitempty"`
	// Along says that the key was not asked for, but could not be told apart from
	// those that were.
	Along bool `json:"came_along,omitempty"`
}

// Result is a patched image or text.
type Result struct {
	Image    *fwimage.Image   `json:"-"` // nil from ApplyToText
	Config   *inicfg.Document `json:"-"`
	Keys     []KeyResult      `json:"keys"`
	Warnings []string         `json:"warnings"`
	// Obstacles names the keys that kept references from being used.
	Obstacles []fieldmap.Obstacle `json:"obstacles"`
	// Assumptions are what the bits that were learnt from references rest on.
	Assumptions []string `json:"assumptions"`
}

// Count returns the number of keys with an effect.
func (r *Result) Count(effect Effect) int {
	n := 0
	for _, key := range r.Keys {
		if key.Effect == effect {
			n++
		}
	}
	return n
}

// Apply makes the requested changes in both layers of a sound image. A key that
// cannot be compiled goes into the text with a text-only mark, and so do the
// other keys of its patch.
func Apply(image *fwimage.Image, request Request) (*Result, error) {
	if err := image.Damage(); err != nil {
		return nil, err
	}
	if chip := image.Info().Chip(); !chip.Supported() {
		return nil, fmt.Errorf("the image is for %s, and only ConnectX-3 and ConnectX-3 Pro images are patched", chip)
	}
	text, err := image.INI()
	if err != nil {
		return nil, err
	}
	hasText := text != nil
	if !hasText {
		text = []byte("[ADAPTER]\n")
	}
	config, err := inicfg.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("its INI text: %w", err)
	}
	if other := TraitsOf(request.Wiring, nil).Chip; other != fwimage.UnknownChip && other != image.Info().Chip() {
		return nil, fmt.Errorf("the image is for %s, and the board whose wiring it is to take has %s", image.Info().Chip(), other)
	}
	job := &job{request: request, config: config, view: fieldmap.Bind(image, config, request.Maps...)}
	job.warnOfDoctoring(image)
	result, err := job.run()
	if err != nil {
		return nil, err
	}
	if !hasText {
		if slices.ContainsFunc(result.Keys, func(k KeyResult) bool { return k.Effect == TextOnly || k.New == "" }) {
			return nil, errors.New("the image has no INI text, so only keys with a known place can be set")
		}
		result.Config = nil
	}
	if result.Image, err = image.WithSettings(job.view.Tables(), result.Config.Bytes()); err != nil {
		return nil, err
	}
	return result, nil
}

// ApplyToText makes the requested changes in an INI text. Nothing is compiled,
// so every changed key is text-only.
func ApplyToText(config *inicfg.Document, request Request) (*Result, error) {
	return (&job{request: request, config: config}).run()
}
