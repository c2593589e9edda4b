package gate

import (
	"slices"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/source"
	"fwkit/profiles/fieldmap"
)

// This file finds the keys that differ between two sources, in each of their two layers.

// textChanges is empty unless both sides have a text. Text-only keys do not count.
func textChanges(board, image *source.Source) map[string]inicfg.Change {
	changes := map[string]inicfg.Change{}
	if board.Config == nil || image.Config == nil {
		return changes
	}
	for _, change := range inicfg.Diff(board.Config.Compiled(), image.Config.Compiled()) {
		// A key can change in two sections. The guarded change must not be hidden by the other.
		if !changes[change.Key].Category.Guarded() {
			changes[change.Key] = change
		}
	}
	return changes
}

// statedAgainstBits lists the keys that one side states, when the other has only bits to show.
func statedAgainstBits(withText, withoutText *source.Source) []string {
	if withoutText.Config != nil {
		return nil
	}
	var keys []string
	for _, setting := range withText.Config.Compiled().Settings() {
		if _, located := withoutText.View.Read(setting.Key); located {
			keys = append(keys, setting.Key)
		}
	}
	return keys
}

// bitChanges returns the keys whose compiled bits differ, each with the evidence for its place.
func bitChanges(board, image *source.Source) map[string]fieldmap.Evidence {
	changes := map[string]fieldmap.Evidence{}
	for _, difference := range fieldmap.Differences(board.View, image.View) {
		changes[difference.Key] = difference.Evidence
	}
	sameRelease := sameCode(board, image) || (bothAreImages(board, image) && sameLabel(board, image))
	if !sameRelease {
		return changes
	}
	// Within a release a place means the same on both sides. So it also counts where one side
	// hides it: by a text that contradicts it, another mask, or a word that is missing or repeated.
	before, after := wordsByAddress(board.Image), wordsByAddress(image.Image)
	for _, view := range []*fieldmap.View{board.View, image.View} {
		for field := range view.Fields() {
			if !slices.Equal(writesTo(field.Place, before), writesTo(field.Place, after)) {
				changes[field.Key] = field.Evidence
			}
		}
	}
	return changes
}

// possibleBitChanges lists the keys whose bits differ at a place that either side has for them.
// Where only one side confirms the place, the other's word may have another meaning.
func possibleBitChanges(board, image *source.Source) []string {
	if !bothAreImages(board, image) {
		return nil
	}
	var keys []string
	before, after := wordsByAddress(board.Image), wordsByAddress(image.Image)
	for _, view := range []*fieldmap.View{board.View, image.View} {
		for field := range view.Fields() {
			old, next := writesTo(field.Place, before), writesTo(field.Place, after)
			if old != nil && next != nil && !slices.Equal(old, next) {
				keys = append(keys, field.Key)
			}
		}
	}
	return keys
}

func wordsByAddress(image *fwimage.Image) map[uint32][]fwimage.Word {
	words := map[uint32][]fwimage.Word{}
	for _, word := range slices.Concat(image.Tables()...) {
		words[word.Address] = append(words[word.Address], word)
	}
	return words
}

// writesTo returns what the tables write into a place, in their order.
func writesTo(place fieldmap.Place, words map[uint32][]fwimage.Word) []fwimage.Word {
	var writes []fwimage.Word
	for _, word := range words[place.Address] {
		if mask := word.Mask & place.Bits(); mask != 0 {
			writes = append(writes, fwimage.Word{Address: word.Address, Value: word.Value & mask, Mask: mask})
		}
	}
	return writes
}
