// Package references loads the vendor images that a user names to learn from, sorts them by build, and sets
// aside those that cannot be trusted.
//
// Load gives a Set, and Build.Study learns from one of its builds.
package references

import (
	"fmt"
	"maps"
	"slices"

	"fwkit/fwimage"
	"fwkit/internal/fieldmap"
	"fwkit/internal/firmware"
	"fwkit/internal/prose"
)

// Set is the result of Load.
type Set struct {
	// Builds has the build with the most references first.
	Builds []*Build
	// Files lists every file that was read.
	Files    []string
	setAside []SetAside
}

// Build is a group of references with the same code, addresses and masks.
type Build struct {
	ID       string
	Firmware string
	Chip     fwimage.Chip
	// Names, References and images have one entry for each image.
	Names      []string
	References []*fieldmap.Reference
	images     []candidate
}

// SetAside is a file that fwkit does not learn from.
type SetAside struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// Rejected returns the files that were set aside. A nil Set has none.
func (s *Set) Rejected() []SetAside {
	if s == nil {
		return []SetAside{}
	}
	return append([]SetAside{}, s.setAside...)
}

// Warnings says what is doubtful about the references that are used. A nil Set has none.
func (s *Set) Warnings() []string {
	warnings := []string{}
	if s == nil {
		return warnings
	}
	for _, build := range s.Builds {
		warnings = append(warnings, build.samePSIDWarnings()...)
		if warning := build.contradictionWarning(); warning != "" {
			warnings = append(warnings, warning)
		}
	}
	return warnings
}

// samePSIDWarnings names the images that have the same PSID and still differ.
//
// Early releases of fwkit did not mark their output, so this is its only trace. Such images are not set
// aside, because the vendor too has published two images for one PSID.
func (b *Build) samePSIDWarnings() []string {
	const text = "%d images have the PSID %s and the same firmware, but different settings: %s. " +
		"If you patched one of them, leave it out, because only the vendor's own images are evidence"
	namesByPSID := map[string][]string{}
	for _, image := range b.images {
		namesByPSID[image.info.PSID] = append(namesByPSID[image.info.PSID], image.name)
	}
	var warnings []string
	for _, psid := range slices.Sorted(maps.Keys(namesByPSID)) {
		if names := namesByPSID[psid]; psid != "" && len(names) > 1 {
			warnings = append(warnings, fmt.Sprintf(text, len(names), psid, prose.Some(names, 4)))
		}
	}
	return warnings
}

// With returns a set that also has those of the images that are sound and teach something new, and their names.
// s may be nil.
func (s *Set) With(images []*firmware.Firmware) (more *Set, added []string) {
	more = &Set{}
	if s != nil {
		for _, build := range s.Builds {
			for _, image := range build.images {
				more.addSound(image)
			}
		}
	}
	for _, image := range images {
		if c := candidateOf(image); c.err == nil && more.addSound(c) {
			added = append(added, image.Name)
		}
	}
	return more, added
}

// HasBoard reports a set with a usable image of a PSID. A nil Set has none.
func (s *Set) HasBoard(psid string) bool {
	return s != nil && slices.ContainsFunc(s.Builds, func(b *Build) bool {
		return slices.ContainsFunc(b.images, func(c candidate) bool { return c.info.PSID == psid })
	})
}

// addSound adds an image to its build, unless it would teach nothing new.
func (s *Set) addSound(image candidate) (isNew bool) {
	build := s.buildOf(image)
	if twin := slices.IndexFunc(build.References, image.reference.Repeats); twin >= 0 {
		s.putAside(image.name, "it has the same settings as "+build.Names[twin])
		return false
	}
	build.Names = append(build.Names, image.name)
	build.images = append(build.images, image)
	build.References = append(build.References, image.reference)
	return true
}

func (s *Set) putAside(name, reason string) {
	s.setAside = append(s.setAside, SetAside{Name: name, Reason: reason})
}

// buildOf returns the image's build, and adds it to the set if it is new.
func (s *Set) buildOf(image candidate) *Build {
	id := image.reference.Build()
	for _, build := range s.Builds {
		if build.ID == id && build.Chip == image.info.Chip() {
			return build
		}
	}
	build := &Build{ID: id, Firmware: image.info.Version.String(), Chip: image.info.Chip()}
	s.Builds = append(s.Builds, build)
	return build
}

// KeepBuildOf sets aside the references that are not of the image's build.
func (s *Set) KeepBuildOf(image *fwimage.Image) {
	id := fieldmap.BuildOf(image)
	info := image.Info()
	var kept []*Build
	for _, build := range s.Builds {
		if build.ID == id && build.Chip == info.Chip() {
			kept = append(kept, build)
			continue
		}
		for _, name := range build.Names {
			s.putAside(name, build.differenceFrom(info))
		}
	}
	s.Builds = kept
}

func (b *Build) differenceFrom(image fwimage.Info) string {
	if b.Firmware == image.Version.String() && b.Chip == image.Chip() {
		return "it is of another build: it has the same version as the image, but other code, addresses or masks"
	}
	return fmt.Sprintf("it is of another build: %s for %s, and the image is %s for %s",
		b.Firmware, b.Chip, image.Version, image.Chip())
}
