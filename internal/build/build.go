// Package build makes a new image from a base image and a list of changes.
//
// It works in two steps. LoadBase and Request.Resolve turn names into values, and read only through a
// source.Loader. Apply then makes the image. It writes nothing, and reads only the library of the base.
package build

import (
	"cmp"
	"fmt"
	"slices"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/build/references"
	"fwkit/internal/compare"
	"fwkit/internal/fieldmap"
	"fwkit/internal/firmware"
	"fwkit/internal/identity"
	"fwkit/internal/safefile"
	"fwkit/profiles"
	public "fwkit/profiles/fieldmap"
)

// Spec says what is to change. A field that is zero changes nothing.
type Spec struct {
	// Flags asks for the same changes on a command line. It is for advice only.
	Flags   []string
	Patches []profiles.Patch
	Edits   []inicfg.Edit
	// Text is an edited copy of the base's INI text.
	Text *inicfg.Document
	// Wiring is the board whose wiring the image is to take.
	Wiring *firmware.Firmware
	// Onto is the firmware that takes the wiring and the identity of the base, and then the other changes.
	Onto *firmware.Firmware
	// wiringPatch stands in for Wiring.
	wiringPatch *profiles.Patch
	// Allow lists the guarded categories whose keys may change.
	Allow []inicfg.Category
	// Maps and References tell where more keys are, beyond the built-in maps.
	Maps       []*fieldmap.Map
	References *references.Set
	// FindsReferences lets the image itself and the library stand in where places are missing. A recipe
	// leaves it off, so that it gives the same image on every machine.
	FindsReferences bool

	PSID      *string
	VSD       *string
	Identity  identity.Choice
	RemoveROM bool
	ROM       *ROM
}

// Result is a new image, or a new INI text if the base was one.
type Result struct {
	*profiles.Result
	Base Base
	Spec Spec
	// Edits lists the changes to the PSID, VSD, GUIDs, MACs and ROM.
	Edits []compare.Fact
	// AddedReferences names those that Spec.FindsReferences has brought in.
	AddedReferences []string
	// maps are all that were used beside the built-in ones.
	maps        []*fieldmap.Map
	wiringPatch *profiles.Patch
}

// Apply makes the changes in memory. Its error starts with the base's name.
func Apply(base Base, spec Spec) (*Result, error) {
	build := applyFindingReferences
	if spec.Onto != nil {
		build = applyOnto
	}
	result, err := build(base, spec)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", base.Name, err)
	}
	return result, nil
}

func applyAsGiven(base Base, spec Spec) (*Result, error) {
	if err := spec.checkAgainst(base); err != nil {
		return nil, err
	}
	maps, err := spec.mapsFor(base)
	if err != nil {
		return nil, err
	}
	patched, err := spec.patchSettings(base, maps)
	if err != nil {
		return nil, err
	}
	result := &Result{Result: patched, Base: base, Spec: spec, Edits: []compare.Fact{}, maps: maps}
	if spec.ChangesParts() {
		if err := result.editParts(); err != nil {
			return nil, err
		}
	}
	result.Warnings = append(result.Warnings, base.repairWarnings()...)
	return result, nil
}

func (s Spec) checkAgainst(base Base) error {
	if base.Image == nil {
		if s.References != nil || s.changesImageParts() {
			return ErrNeedsImage
		}
		return nil
	}
	if damage := base.Image.Damage(); damage != nil {
		return &DamagedError{Damage: damage}
	}
	if slices.ContainsFunc(s.Edits, func(edit inicfg.Edit) bool { return edit.Key == "PSID" }) {
		return ErrPSIDAsKey
	}
	return nil
}

func (s Spec) patchSettings(base Base, maps []*fieldmap.Map) (*profiles.Result, error) {
	request := profiles.Request{
		Patches:     s.Patches,
		Edits:       s.Edits,
		Text:        s.Text,
		Allow:       s.Allow,
		WiringPatch: s.wiringPatch,
	}
	for _, m := range maps {
		request.Maps = append(request.Maps, (*public.Map)(m))
	}
	switch {
	case s.Wiring == nil:
	case s.Wiring.Image != nil:
		request.WiringImage = s.Wiring.Image
	default:
		request.Wiring = s.Wiring.Config
	}
	if base.Image == nil {
		return profiles.ApplyToText(base.Config, request)
	}
	return profiles.Apply(base.Image, request)
}

// mapsFor returns the given maps, and after them the one that is learnt from the references.
func (s Spec) mapsFor(base Base) ([]*fieldmap.Map, error) {
	usable := s.ReferencesFor(base)
	if usable == nil || len(usable.Builds) == 0 {
		return s.Maps, nil
	}
	learnt, err := fieldmap.Learn(usable.Builds[0].References, slices.Concat(fieldmap.Builtin(), s.Maps)...)
	if err != nil {
		return nil, err
	}
	return append(slices.Clone(s.Maps), learnt), nil
}

// ReferencesFor returns the references, with those of another build than the base's set aside.
// It returns nil if there are no references.
func (s Spec) ReferencesFor(base Base) *references.Set {
	image := cmp.Or(s.Onto, base.Firmware).Image
	if s.References == nil || image == nil {
		return nil
	}
	usable := *s.References
	usable.KeepBuildOf(image)
	return &usable
}

// Bytes returns the content of the new file.
func (r *Result) Bytes() []byte {
	if r.Image == nil {
		return r.Config.Bytes()
	}
	return r.Image.Bytes()
}

// SHA256 returns the digest of the new file.
func (r *Result) SHA256() string { return safefile.SHA256(r.Bytes()) }

// Firmware returns the new image as if it were loaded from a file of that name. The base must be an image.
func (r *Result) Firmware(name string) *firmware.Firmware {
	made := firmware.OfImage(name, r.Image, r.Spec.Maps...)
	made.Vendor = r.Base.Vendor
	return made
}

// Maps returns all maps that the build has used beside the built-in ones, the learnt one too.
func (r *Result) Maps() []*fieldmap.Map { return r.maps }

// Repairs lists what was put right in the base. It is never nil.
func (r *Result) Repairs() []fwimage.Problem { return append([]fwimage.Problem{}, r.Base.repairs...) }

// TextOnlyKeys lists the keys that could not be compiled.
func (r *Result) TextOnlyKeys() []string {
	var keys []string
	for _, key := range r.Keys {
		if key.Effect == profiles.TextOnly {
			keys = append(keys, key.Key)
		}
	}
	return keys
}

// ChangesCard reports whether a card would differ with the new image, in more than the INI text.
func (r *Result) ChangesCard() bool {
	if r.Image == nil {
		return false
	}
	if r.Spec.Onto != nil {
		return true
	}
	sameSettings := slices.EqualFunc(r.Image.Tables(), r.Base.Image.Tables(), slices.Equal)
	return !sameSettings || len(r.Edits) > 0 || len(r.Base.repairs) > 0
}

// Shortfall returns a *ShortfallError if the card may not do all that was asked for.
// A strict build then writes nothing.
func (r *Result) Shortfall() error {
	shortfall := &ShortfallError{TextOnly: r.Count(profiles.TextOnly), Unmet: r.Unmet}
	if r.Offer != nil {
		shortfall.Disagreements = r.Offer.Disagreements
	}
	if shortfall.TextOnly+len(shortfall.Unmet)+len(shortfall.Disagreements) == 0 {
		return nil
	}
	return shortfall
}

// ForBurn returns the new image, and what a user should know before it is burnt.
func (r *Result) ForBurn() (image *firmware.Firmware, notes []string) {
	return r.Firmware(r.Base.Name + " (patched)"), slices.Concat(r.Warnings, r.Notes)
}
