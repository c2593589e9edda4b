package compare

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/fs2"
	"fwkit/internal/prose"
)

// Part is a kind of content in an image, beside its keys and compiled words.
type Part string

// The parts.
const (
	Code     Part = "code"     // firmware code and boot blocks
	ROM      Part = "rom"      // the expansion ROM
	Header   Part = "header"   // header words, and all else that steers booting and burning
	Labels   Part = "labels"   // versions, PSID and other names in Image Info
	Identity Part = "identity" // GUIDs, MACs and VSD
	Layout   Part = "layout"   // the sections' order, and bytes that belong to none
)

// Item is one named fact about an image.
type Item struct {
	Part        Part
	Name, Value string
}

// Names of the items that readers look for.
const (
	CodeItem   = "firmware code"
	BootItem   = "boot blocks"
	ROMItem    = "ROM"
	HeaderItem = "header words"

	sectionsItem = "sections"
	problemsItem = "problems"
)

// Inventory lists all that an image holds beside its INI text and the values of
// its compiled words. With those two it settles every byte, but for how the text
// is compressed: offsets and CRCs follow from it, or are listed as problems.
// Every image has the same items in the same order; an empty value means none.
func Inventory(image *fwimage.Image) []Item { return inventory(image, nil) }

// inventory leaves empty the code and ROM that other has too, to spare their hashes.
func inventory(image, other *fwimage.Image) []Item {
	ifOwn := func(chosen func(fwimage.SectionType) bool, describe func() string) string {
		if other != nil && slices.EqualFunc(contentOf(image, chosen), contentOf(other, chosen), bytes.Equal) {
			return ""
		}
		return describe()
	}
	info := image.Info()
	identity := image.Identity()
	macs := ""
	if identity.HasMACs {
		macs = prose.Join(identity.MACs[:], " ")
	}
	items := []Item{
		{Labels, "firmware version", info.Version.String()},
		{Labels, "PSID", info.PSID},
		{Header, "device id", fmt.Sprint(info.DeviceID)},
		{Code, CodeItem, ifOwn(isFirmware, func() string { return digestOf(image, isFirmware) })},
		{Code, BootItem, digestOf(image, isBoot)},
		{ROM, ROMItem, ifOwn(isROM, func() string { return describeROM(image) })},
		{Header, HeaderItem, strings.Trim(fmt.Sprintf("%08x", image.HeaderWords()), "[]")},
		{Header, "failsafe", describeFailsafe(image)},
		{Header, "header flags", describeHeaderFlags(image)},
		{Identity, "GUIDs", prose.Join(identity.GUIDs[:], " ")},
		{Identity, "MACs", macs},
	}
	items = append(items, tagItems(image)...)
	return append(items, layoutItems(image)...)
}

func isFirmware(t fwimage.SectionType) bool { return t.IsCode() && !isBoot(t) }
func isBoot(t fwimage.SectionType) bool     { return t == fwimage.SectionBoot }
func isROM(t fwimage.SectionType) bool      { return t == fwimage.SectionROM }

func describeROM(image *fwimage.Image) string {
	if image.ROM() == nil {
		return ""
	}
	digest := digestOf(image, isROM)
	if versions := fwimage.ROMVersions(image.ROM()); len(versions) > 0 {
		return prose.Join(versions, ", ") + ", " + digest
	}
	return digest
}

// describeHeaderFlags gives the header's bytes whose meaning is unknown.
func describeHeaderFlags(image *fwimage.Image) string {
	header := image.Bytes()
	revision := header[fs2.RevisionAt:fs2.ImageCRCAt]
	format := header[fs2.FormatAt:fs2.FailsafeAt]
	failsafe := header[fs2.FailsafeAt+1 : fs2.InfoPointerAt] // Its first byte is a checksum.
	return fmt.Sprintf("%x %x %x", revision, format, failsafe)
}

func describeFailsafe(image *fwimage.Image) string {
	if !image.Failsafe() {
		return "no"
	}
	return fmt.Sprintf("yes, in chunks of %d KiB", image.ChunkSize()>>10)
}

// contentOf gives two pieces of each chosen section: all but its next pointer and CRC.
func contentOf(image *fwimage.Image, chosen func(fwimage.SectionType) bool) (pieces [][]byte) {
	for _, s := range image.Sections() {
		if chosen(s.Type) {
			head := image.Bytes()[s.Offset : s.Offset+fs2.NextAt]
			pieces = append(pieces, head, s.Payload)
		}
	}
	return pieces
}

func digestOf(image *fwimage.Image, chosen func(fwimage.SectionType) bool) string {
	hash := sha256.New()
	size := 0
	for section := range slices.Chunk(contentOf(image, chosen), 2) {
		hash.Write(section[0])
		hash.Write(section[1])
		size += len(section[1])
	}
	return describeDigest(size, hash.Sum(nil))
}

// Digest gives the size and hash of some bytes, or nothing for none.
func Digest(data []byte) string {
	if len(data) == 0 {
		return ""
	}
	sum := sha256.Sum256(data)
	return describeDigest(len(data), sum[:])
}

func describeDigest(size int, sum []byte) string {
	return fmt.Sprintf("%d bytes, %s", size, describeSum(sum))
}

// describeSum keeps 160 bits: a stranger must not be able to match it.
func describeSum(sum []byte) string { return fmt.Sprintf("sha256 %x", sum[:20]) }
