package compare_test

import (
	"bytes"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"fwkit/fwimage"
	"fwkit/internal/compare"
	"fwkit/internal/compare/canonical"
	"fwkit/internal/firmware"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

// These tests check that a comparison hides nothing. For example, if one byte of the ROM
// is changed, the report must say that the ROM differs, and the default policy must object.

// crcWordSize is the size of the word that ends each section.
const crcWordSize = 4

// hasFactAbout reports whether the report names a difference in one of the parts.
func hasFactAbout(r *compare.Report, parts ...compare.Part) bool {
	return slices.ContainsFunc(r.Images.Facts, func(f compare.Fact) bool { return slices.Contains(parts, f.Part) })
}

// accountsFor reports whether the report has an entry for the place of a byte.
func accountsFor(r *compare.Report, image *fwimage.Image, offset int) bool {
	for _, section := range image.Sections() {
		end := section.Offset + section.Length
		if offset < section.Offset || offset >= end {
			continue
		}
		payloadEnd := end - crcWordSize
		payloadStart := payloadEnd - len(section.Payload)
		if offset < payloadStart || offset >= payloadEnd {
			return hasFactAbout(r, compare.Layout, compare.Code, compare.ROM)
		}
		return accountsForPayload(r, section)
	}
	return hasFactAbout(r, compare.Header, compare.Layout)
}

func accountsForPayload(r *compare.Report, section fwimage.Section) bool {
	switch section.Type {
	case fwimage.SectionBoot:
		return !r.Images.SameBoot
	case fwimage.SectionROM:
		return !r.Images.SameROM
	case fwimage.SectionGUID:
		return hasFactAbout(r, compare.Identity)
	case fwimage.SectionImageInfo:
		return hasFactAbout(r, compare.Labels, compare.Header, compare.Identity)
	case fwimage.SectionConfiguration:
		return len(r.Images.Words) > 0
	case fwimage.SectionFWConfiguration:
		return r.Images.Recompressed || hasFactAbout(r, compare.Layout)
	default:
		return !r.Images.SameCode
	}
}

// isCRC reports whether a byte belongs to a CRC, which testimage.Reseal may write back.
func isCRC(image *fwimage.Image, offset int) bool {
	const imageCRCOffset = 0x22
	if offset == imageCRCOffset || offset == imageCRCOffset+1 {
		return true
	}
	return slices.ContainsFunc(image.Sections(), func(s fwimage.Section) bool {
		end := s.Offset + s.Length
		return offset >= end-crcWordSize && offset < end
	})
}

func haveSameSections(a, b *fwimage.Image) bool {
	return slices.EqualFunc(a.Sections(), b.Sections(), func(a, b fwimage.Section) bool {
		return a.Type == b.Type && a.Length == b.Length
	})
}

// changeBytes changes one to three bytes, and returns their offsets. It first picks eighths
// of the file, because rapid favours small numbers and would rarely reach the end.
func changeBytes(t *rapid.T, data []byte) []int {
	var offsets []int
	eighths := rapid.SliceOfNDistinct(rapid.IntRange(0, 7), 1, 3, rapid.ID).Draw(t, "eighths")
	for _, eighth := range eighths {
		start := eighth * len(data) / 8
		end := (eighth + 1) * len(data) / 8
		offset := rapid.IntRange(start, end-1).Draw(t, "offset")
		data[offset] ^= rapid.ByteRange(1, 255).Draw(t, "bits")
		offsets = append(offsets, offset)
	}
	return offsets
}

func TestEveryDifferingByteIsAccountedFor(t *testing.T) {
	spec := testimage.Default()
	spec.Extra = []fwimage.Section{
		{Type: fwimage.SectionEMTService, Payload: []byte("odd")},
		{Type: 13, Payload: []byte("new!")},
	}
	original := append(spec.Build(), "tail"...)
	before := firmware.OfImage("a", judge.Must(fwimage.Parse(original)))
	judge.Property(t, 5000, func(t *rapid.T) {
		data := bytes.Clone(original)
		offsets := changeBytes(t, data)
		if rapid.Bool().Draw(t, "reseal") {
			testimage.Reseal(data)
		}
		image, err := fwimage.Parse(data)
		if err != nil || bytes.Equal(data, original) {
			return
		}
		after := firmware.OfImage("b", image)
		r := compare.Sources(before, after)
		if haveSameSections(image, before.Image) {
			for _, offset := range offsets {
				if !isCRC(before.Image, offset) && !accountsFor(r, before.Image, offset) {
					t.Fatalf("no entry accounts for byte %#x: %+v", offset, r.Images)
				}
			}
		}
		objections := compare.Policy{}.Judge(r)
		if len(objections) == 0 && !r.Images.Recompressed {
			t.Fatalf("the default policy lets the difference pass: %+v", r.Images)
		}
		if bytes.Equal(canonical.Of(before), canonical.Of(after)) {
			t.Fatal("the canonical text hides the difference")
		}
	})
}

func TestAChangedCommentShowsBesideAChangedKey(t *testing.T) {
	withText := func(text string) *firmware.Firmware {
		spec := testimage.Default()
		spec.INI = []byte(text)
		return firmware.OfImage("", spec.Image())
	}
	before := withText("[IB]\n; one\ndo_sense = 0\n")

	keyOnly := compare.Sources(before, withText("[IB]\n; one\ndo_sense = 1\n")).Images
	if keyOnly.Reformatted || !slices.Equal(keyOnly.Inert, []string{"do_sense"}) {
		t.Errorf("a change of the key alone gives %+v", keyOnly)
	}
	keyAndComment := compare.Sources(before, withText("[IB]\n; two\ndo_sense = 1\n")).Images
	if !keyAndComment.Reformatted {
		t.Errorf("the changed comment is not reported: %+v", keyAndComment)
	}
}
