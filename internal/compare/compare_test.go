package compare_test

import (
	"bytes"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"fwkit/fwimage"
	"fwkit/internal/compare"
	"fwkit/internal/compare/canonical"
	"fwkit/internal/source"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

func has(r *compare.Report, parts ...compare.Part) bool {
	return slices.ContainsFunc(r.Images.Facts, func(f compare.Fact) bool { return slices.Contains(parts, f.Part) })
}

// accounts reports whether the report has an entry for the place of a byte.
func accounts(r *compare.Report, image *fwimage.Image, offset int) bool {
	for _, s := range image.Sections() {
		inPayload := offset >= s.Offset+s.Length-4-len(s.Payload) && offset < s.Offset+s.Length-4
		switch {
		case offset < s.Offset || offset >= s.Offset+s.Length:
		case !inPayload:
			return has(r, compare.Layout, compare.Code, compare.ROM)
		case s.Type == fwimage.SectionBoot:
			return !r.Images.SameBoot
		case s.Type == fwimage.SectionROM:
			return !r.Images.SameROM
		case s.Type == fwimage.SectionGUID:
			return has(r, compare.Identity)
		case s.Type == fwimage.SectionImageInfo:
			return has(r, compare.Labels, compare.Header, compare.Identity)
		case s.Type == fwimage.SectionConfiguration:
			return len(r.Images.Words) > 0
		case s.Type == fwimage.SectionFWConfiguration:
			return r.Images.Recompressed || has(r, compare.Layout)
		default:
			return !r.Images.SameCode
		}
	}
	return has(r, compare.Header, compare.Layout)
}

func TestEveryDifferingByteIsAccountedFor(t *testing.T) {
	spec := testimage.Default()
	spec.Extra = []fwimage.Section{{Type: fwimage.SectionEMTService, Payload: []byte("odd")}, {Type: 13, Payload: []byte("new!")}}
	original := append(spec.Build(), "tail"...)
	before := source.OfImage("a", judge.Must(fwimage.Parse(original)))
	judge.Property(t, 5000, func(t *rapid.T) {
		data := bytes.Clone(original)
		// One byte of each eighth, as rapid favours small numbers.
		var offsets []int
		for _, eighth := range rapid.SliceOfNDistinct(rapid.IntRange(0, 7), 1, 3, rapid.ID).Draw(t, "eighths") {
			offset := rapid.IntRange(eighth*len(data)/8, (eighth+1)*len(data)/8-1).Draw(t, "offset")
			data[offset] ^= rapid.ByteRange(1, 255).Draw(t, "bits")
			offsets = append(offsets, offset)
		}
		if rapid.Bool().Draw(t, "reseal") {
			testimage.Reseal(data)
		}
		image, err := fwimage.Parse(data)
		if err != nil || bytes.Equal(data, original) {
			return
		}
		after := source.OfImage("b", image)
		r := compare.Sources(before, after)
		sameShape := slices.EqualFunc(image.Sections(), before.Image.Sections(), func(a, b fwimage.Section) bool { return a.Type == b.Type && a.Length == b.Length })
		for _, offset := range offsets {
			if sameShape && !isCRC(before.Image, offset) && !accounts(r, before.Image, offset) {
				t.Fatalf("byte %#x is in no entry: %+v", offset, r.Images)
			}
		}
		if len(compare.Policy{}.Judge(r)) == 0 && !r.Images.Recompressed {
			t.Fatalf("the difference passes: %+v", r.Images)
		}
		if bytes.Equal(canonical.Of(before), canonical.Of(after)) {
			t.Fatal("the canonical text hides the difference")
		}
	})
}

// isCRC reports a byte that follows from others, and that resealing rewrites.
func isCRC(image *fwimage.Image, offset int) bool {
	return offset/2 == 0x22/2 || slices.ContainsFunc(image.Sections(), func(s fwimage.Section) bool { return offset/4 == (s.Offset+s.Length)/4-1 })
}

func TestAChangedCommentShowsBesideAChangedKey(t *testing.T) {
	with := func(text string) *source.Source {
		spec := testimage.Default()
		spec.INI = []byte(text)
		return source.OfImage("", spec.Image())
	}
	before := with("[IB]\n; one\ndo_sense = 0\n")
	if r := compare.Sources(before, with("[IB]\n; one\ndo_sense = 1\n")); r.Images.Reformatted || !slices.Equal(r.Images.Inert, []string{"do_sense"}) {
		t.Errorf("the key alone: %+v", r.Images)
	}
	if r := compare.Sources(before, with("[IB]\n; two\ndo_sense = 1\n")); !r.Images.Reformatted {
		t.Errorf("key and comment: %+v", r.Images)
	}
}
