package firmware

import (
	"slices"

	"fwkit/fwimage"
	"fwkit/internal/fieldmap"
)

// This file finds the keys whose compiled bits differ between two images.

// changedPlace is a key's place, at which two images write other bits.
type changedPlace struct {
	fieldmap.Field
	// view is the one whose maps have the place.
	view *fieldmap.View
	// inBoth says that the place belongs to the key in both images.
	inBoth bool
	// byDefault is what the place holds for a text that leaves the key out.
	byDefault *uint32
}

// changedPlaces looks at every place that either image has for a key. sameRelease says that a place means
// the same in both. It then also counts where one image hides it: by a text that contradicts it, by
// another mask, or by a word that is missing or repeated.
func changedPlaces(a, b *Firmware, sameRelease bool) map[string]changedPlace {
	changes := map[string]changedPlace{}
	switch {
	case a.Image == nil && b.Image == nil:
		return changes
	case a.Image == nil:
		return placesBeyond(b, a)
	case b.Image == nil:
		return placesBeyond(a, b)
	}
	wordsA, wordsB := wordsOf(a.Image), wordsOf(b.Image)
	addresses := movedAddresses(wordsA, wordsB)
	before, after := byAddress(wordsA, addresses), byAddress(wordsB, addresses)
	for _, side := range [][2]*Firmware{{a, b}, {b, a}} {
		own, other := side[0], side[1]
		for field := range own.View.Fields() {
			if !addresses[field.Address] || changes[field.Key].inBoth {
				continue
			}
			old, next := writesTo(field.Place, before), writesTo(field.Place, after)
			if slices.Equal(old, next) || (!sameRelease && (old == nil || next == nil)) {
				continue
			}
			changes[field.Key] = changedPlace{Field: field, view: own.View, inBoth: sameRelease || other.accepts(field)}
		}
	}
	return changes
}

// placesBeyond finds the bits of an image that are not what a text would be compiled to: the value that it
// states, or else the build's default.
func placesBeyond(image, text *Firmware) map[string]changedPlace {
	changes := map[string]changedPlace{}
	for field := range image.View.Fields() {
		held, _ := image.View.At(field.Place)
		byDefault, hasDefault := image.View.Default(field.Key)
		stated := text.Setting(field.Key)
		if stated.Stated && !image.View.Holds(field.Key, stated.Recorded) ||
			!stated.Stated && hasDefault && held != byDefault {
			changes[field.Key] = changedPlace{Field: field, view: image.View, inBoth: true, byDefault: &byDefault}
		}
	}
	for _, doubt := range image.View.Doubts() {
		if text.Setting(doubt.Key).Is(doubt.Text) {
			changes[doubt.Key] = changedPlace{Field: doubt.Field, view: image.View, inBoth: true}
		}
	}
	return changes
}

// accepts reports whether a field of another build is the key's place in this image too, as far as
// anything here could speak against that.
func (f *Firmware) accepts(field fieldmap.Field) bool {
	_, hasWord := f.View.At(field.Place)
	reading, located := f.View.Read(field.Key)
	isOfKey := func(d fieldmap.Drift) bool { return d.Key == field.Key }
	return hasWord && ((located && reading.Evidence == field.Evidence) || reading.Place == field.Place ||
		f.Config == nil || slices.ContainsFunc(f.View.Drift(), isOfKey))
}

// read gives a setting the bits of the place, if the image has them.
func (p changedPlace) read(f *Firmware, setting Setting) Setting {
	value, found := f.View.At(p.Place)
	switch {
	case f.Image == nil && (setting.Stated || p.byDefault == nil):
		return setting
	case f.Image == nil:
		value = *p.byDefault
	case !found:
		setting.From, setting.Value = Unknown, ""
		return setting
	}
	return setting.withBits(p.view, fieldmap.Reading{Field: p.Field, Value: value})
}

func wordsOf(image *fwimage.Image) []fwimage.Word { return slices.Concat(image.Tables()...) }

// movedAddresses returns the addresses of all words that do not stand the same at the same index.
func movedAddresses(a, b []fwimage.Word) map[uint32]bool {
	addresses := map[uint32]bool{}
	for _, side := range [][2][]fwimage.Word{{a, b}, {b, a}} {
		own, other := side[0], side[1]
		for i, word := range own {
			if i >= len(other) || other[i] != word {
				addresses[word.Address] = true
			}
		}
	}
	return addresses
}

func byAddress(words []fwimage.Word, addresses map[uint32]bool) map[uint32][]fwimage.Word {
	found := map[uint32][]fwimage.Word{}
	for _, word := range words {
		if addresses[word.Address] {
			found[word.Address] = append(found[word.Address], word)
		}
	}
	return found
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
