package firmware

import (
	"bytes"
	"slices"

	"fwkit/fwimage"
	"fwkit/internal/fieldmap"
)

// This file tells how closely two firmwares are related.

// SameLabel reports two firmwares that claim to be the same release for the same board.
func SameLabel(a, b *Firmware) bool { return a.PSID() == b.PSID() && SameVersion(a, b) }

// SameVersion also looks at the version that the firmware reports when it runs. A file whose version
// was changed only in its Image Info is no new release, and must not be trusted like one.
func SameVersion(a, b *Firmware) bool {
	if a.Version() == b.Version() {
		return true
	}
	if !BothAreImages(a, b) {
		return false
	}
	compiled := compiledVersion(a.Image)
	return compiled != nil && slices.Equal(compiled, compiledVersion(b.Image))
}

// compiledVersion returns the words from which mstflint reads the running version, or nil.
func compiledVersion(image *fwimage.Image) []fwimage.Word {
	const major, minor = 0x1f064, 0x1f068
	words := byAddress(wordsOf(image), map[uint32]bool{major: true, minor: true})
	if words[minor] == nil {
		return nil
	}
	return slices.Concat(words[major], words[minor])
}

// BothAreImages reports two firmwares of which neither is only a text.
func BothAreImages(a, b *Firmware) bool { return a.Image != nil && b.Image != nil }

// SameCode reports two images with the same boot blocks and firmware code.
func SameCode(a, b *Firmware) bool {
	return BothAreImages(a, b) && slices.EqualFunc(codeOf(a.Image), codeOf(b.Image), func(x, y fwimage.Section) bool {
		return x.Type == y.Type && x.Param == y.Param && bytes.Equal(x.Payload, y.Payload)
	})
}

func codeOf(image *fwimage.Image) []fwimage.Section {
	return slices.DeleteFunc(image.Sections(), func(s fwimage.Section) bool { return !s.Type.IsCode() })
}

// SameTables reports two images with the same compiled settings.
func SameTables(a, b *Firmware) bool {
	return BothAreImages(a, b) && slices.EqualFunc(a.Image.Tables(), b.Image.Tables(), slices.Equal)
}

// SameHeader reports two images with equal header words, which are reported to set the clocks.
func SameHeader(a, b *Firmware) bool {
	return BothAreImages(a, b) && a.Image.HeaderWords() == b.Image.HeaderWords()
}

// SameBuild reports two images with the same code, and with the same addresses and masks in their tables.
func SameBuild(a, b *Firmware) bool {
	return BothAreImages(a, b) && a.Chip() == b.Chip() && a.Version() == b.Version() &&
		fieldmap.BuildOf(a.Image) == fieldmap.BuildOf(b.Image)
}
