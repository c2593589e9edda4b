package references

import (
	"fmt"
	"slices"

	"fwkit/internal/fieldmap"
	"fwkit/internal/prose"
)

// isDisputed reports an image whose only fault is that it contradicts traced places of a map.
// Either its text was edited, or the map is wrong.
func (c candidate) isDisputed() bool { return c.reference != nil && c.err != nil }

// addDisputed adds the disputed images for which the references together show that the map is wrong.
// It sets the others aside.
func (s *Set) addDisputed(disputed []candidate, known []*fieldmap.Map) {
	imagesByBuild := map[*Build][]*fieldmap.Reference{}
	for _, image := range disputed {
		build := s.buildOf(image)
		// A copy is not a second witness.
		if !slices.ContainsFunc(imagesByBuild[build], image.reference.Repeats) {
			imagesByBuild[build] = append(imagesByBuild[build], image.reference)
		}
	}
	var vouched []*fieldmap.Reference
	for build, images := range imagesByBuild {
		vouched = append(vouched, fieldmap.Vouch(build.References, images, known...)...)
	}
	for _, image := range disputed {
		if slices.ContainsFunc(vouched, image.reference.Repeats) {
			s.addSound(image)
		} else {
			s.putAside(image.name, image.err.Error()+". If it is the vendor's own file, "+askForReport)
		}
	}
	s.Builds = slices.DeleteFunc(s.Builds, func(b *Build) bool { return len(b.References) == 0 })
}

const askForReport = "please send us what `fwkit report` prints for it"

// contradictedKeys returns the keys whose place in a map is not used on the image, because it disagrees.
func contradictedKeys(view *fieldmap.View) []string {
	var keys []string
	for _, drift := range view.Doubts() {
		keys = append(keys, drift.Key)
	}
	return keys
}

// contradictionWarning names the build's references that contradict a map. It returns "" if there is none.
func (b *Build) contradictionWarning() string {
	var names, keys []string
	for _, image := range b.images {
		if len(image.contradicted) > 0 {
			names = append(names, image.name)
			keys = append(keys, image.contradicted...)
		}
	}
	if len(names) == 0 {
		return ""
	}
	slices.Sort(keys)
	return fmt.Sprintf("the map's uncertain place for %s does not fit %s. The map is probably wrong there; %s",
		prose.Some(slices.Compact(keys), 3), prose.Some(names, 3), askForReport)
}
