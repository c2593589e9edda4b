package fwimage_test

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

var be = binary.BigEndian

func must(image *fwimage.Image, err error) *fwimage.Image {
	if err != nil {
		panic(err)
	}
	return image
}

func realImage(t testing.TB) *fwimage.Image {
	t.Helper()
	return must(fwimage.Parse(judge.RealImage(t)))
}

// onBoth runs a test on the default built image and on the vendor's.
func onBoth(t *testing.T, test func(*testing.T, *fwimage.Image)) {
	t.Run("built", func(t *testing.T) { test(t, testimage.Default().Image()) })
	t.Run("real", func(t *testing.T) { test(t, realImage(t)) })
}

func built(change func(*testimage.Spec)) []byte {
	spec := testimage.Default()
	change(&spec)
	return spec.Build()
}

func sectionOf(data []byte, kind fwimage.SectionType) fwimage.Section {
	sections := must(fwimage.Parse(data)).Sections()
	return sections[slices.IndexFunc(sections, func(s fwimage.Section) bool { return s.Type == kind })]
}

// patched returns the default image with bytes written at an offset.
func patched(offset int, text string) []byte {
	data := testimage.Default().Build()
	copy(data[offset:], text)
	return data
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}
