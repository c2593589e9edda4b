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

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/fieldmap"
	"fwkit/internal/firmware"
	"fwkit/internal/proof"
	public "fwkit/profiles/fieldmap"
)

// Request is a set of changes. Where they touch one key, Edits win over Patches,
// those over Text, and that over Wiring.
type Request struct {
	// Text is an edited copy of the INI text; its differences by key are made. The keys
	// that it marks as text-only are compiled all together or not at all.
	Text    *inicfg.Document
	Patches []Patch
	// Edits may leave Section empty for a key that fwkit or the text knows. Their
	// TextOnly is ignored: Apply finds that out.
	Edits []inicfg.Edit
	// Wiring is another board's configuration. Its wiring keys are compiled into
	// the image, all of them or, with a *WiringError, none.
	Wiring *inicfg.Document
	// WiringImage can stand in for Wiring. An image also shows the values of the keys that
	// its text leaves out, and is refused if it is doctored.
	WiringImage *fwimage.Image
	// WiringPatch can stand in for Wiring too. Its keys need no Allow.
	WiringPatch *Patch
	// Allow lists the guarded categories whose keys may change.
	Allow []inicfg.Category
	// Maps are used beside the built-in ones. Of those that were learnt from the
	// image's build, the last one says what varies together.
	Maps []*public.Map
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
	// Held says of a compiled key that its field held the value already, so that only
	// the text has changed.
	Held bool `json:"already_held,omitempty"`
	// ConfirmedByCode says of a compiled key that the image's own code, run in a model, has confirmed its place.
	ConfirmedByCode bool `json:"confirmed_by_code,omitempty"`
}

// Obstacle is a Key that could not be compiled, with the Reason.
type Obstacle = fieldmap.Obstacle

// Result is a patched image or text.
type Result struct {
	Image    *fwimage.Image   `json:"-"` // nil from ApplyToText
	Config   *inicfg.Document `json:"-"`
	Keys     []KeyResult      `json:"keys"`
	Warnings []string         `json:"warnings"`
	// Obstacles names the keys that kept references from being used.
	Obstacles []Obstacle `json:"obstacles"`
	// Assumptions are the doubts about probable places that were written, and what the
	// bits that were learnt from references rest on.
	Assumptions []string `json:"assumptions"`
	// Notes say what a patch left out or found done. They are not problems.
	Notes []string `json:"notes"`
	// Offer is nil from ApplyToText.
	Offer *Offer `json:"offer"`
	// Unmet lists the promises that the new image does not keep.
	Unmet []Unmet `json:"unmet_promises"`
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
// other keys of its patch. If settings change, the text says so in a comment.
func Apply(image *fwimage.Image, request Request) (*Result, error) {
	if image == nil {
		return nil, errors.New("there is no image to patch")
	}
	input := request.open("the image", image)
	if err := checkPatchable(input); err != nil {
		return nil, err
	}
	return newJob(input, request).run()
}

// ApplyToText makes the requested changes in an INI text. Nothing is compiled,
// so every changed key is text-only.
func ApplyToText(config *inicfg.Document, request Request) (*Result, error) {
	return newJob(firmware.OfText("", config), request).run()
}

func (r Request) open(name string, image *fwimage.Image) *firmware.Firmware {
	maps := make([]*fieldmap.Map, len(r.Maps))
	for i, m := range r.Maps {
		maps[i] = (*fieldmap.Map)(m)
	}
	opened := firmware.OfImage(name, image, maps...)
	if len(r.Patches)+len(r.Edits) == 0 && r.Text == nil && r.Wiring == nil && r.WiringImage == nil &&
		r.WiringPatch == nil {
		return opened // No place is needed, and the proof takes time.
	}
	return proof.Applied(opened)
}

func checkPatchable(input *firmware.Firmware) error {
	if err := input.Image.Damage(); err != nil {
		return err
	}
	if chip := input.Chip(); !chip.Supported() {
		return fmt.Errorf("the image is for %s, and only ConnectX-3 and ConnectX-3 Pro images can be patched", chip)
	}
	if input.ConfigErr != nil {
		return fmt.Errorf("its INI text: %w", input.ConfigErr)
	}
	return nil
}
