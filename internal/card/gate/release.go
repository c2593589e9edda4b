package gate

import (
	"slices"

	"fwkit/fwimage"
	"fwkit/internal/source"
)

// This file tells how closely two sources are related.

// sameLabel reports two sources that claim to be the same firmware for the same board.
func sameLabel(a, b *source.Source) bool { return a.PSID() == b.PSID() && sameVersion(a, b) }

// sameVersion also looks at the version that the firmware reports when it runs. A file whose
// version was changed only in its Image Info is no new release, and must not be trusted like one.
func sameVersion(a, b *source.Source) bool {
	if a.Firmware() == b.Firmware() {
		return true
	}
	if !bothAreImages(a, b) {
		return false
	}
	compiled := compiledVersion(a.Image)
	return compiled != nil && slices.Equal(compiled, compiledVersion(b.Image))
}

// compiledVersion returns the words from which mstflint reads the running version, or nil.
func compiledVersion(image *fwimage.Image) []fwimage.Word {
	const major, minor = 0x1f064, 0x1f068
	words := wordsByAddress(image)
	if words[minor] == nil {
		return nil
	}
	return slices.Concat(words[major], words[minor])
}

func bothAreImages(a, b *source.Source) bool { return a.Image != nil && b.Image != nil }

func sameCode(a, b *source.Source) bool {
	return bothAreImages(a, b) && a.Image.CodeDigest() == b.Image.CodeDigest()
}

func sameTables(a, b *source.Source) bool {
	return bothAreImages(a, b) && slices.EqualFunc(a.Image.Tables(), b.Image.Tables(), slices.Equal)
}
