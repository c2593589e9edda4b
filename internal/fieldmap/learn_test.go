package fieldmap_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/fieldmap"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/simvendor"
)

// isPublished reports whether the built-in map has a field. A learnt field may be narrower,
// because the values may not fill it.
func isPublished(learnt fieldmap.Field) bool {
	return slices.ContainsFunc(fieldmap.Builtin()[0].Fields(), func(published fieldmap.Field) bool {
		sameWord := published.Table == learnt.Table && published.Address == learnt.Address
		return published.Key == learnt.Key && sameWord && published.Bit == learnt.Bit && published.Width >= learnt.Width
	})
}

func TestRealImageAloneTeachesNothingThatThePublishedMapContradicts(t *testing.T) {
	image := judge.Must(fwimage.Parse(judge.RealImage(t)))
	reference := judge.Must(fieldmap.NewReference(image))
	fields := judge.Must(fieldmap.Learn([]*fieldmap.Reference{reference})).Fields()
	t.Logf("%d keys were learnt", len(fields))

	gpioWords := 0
	for _, field := range fields {
		if !isPublished(field) {
			t.Errorf("%s at %s is not in the built-in map", field.Key, field.Place)
		}
		if strings.HasPrefix(field.Key, "gpio_") && field.Width == 32 {
			gpioWords++
		}
	}
	if gpioWords != 5 {
		t.Errorf("%d GPIO words were learnt, want 5", gpioWords)
	}
	if len(fields) < 20 {
		t.Errorf("%d keys were learnt, want at least 20", len(fields))
	}
}

// referencesOf draws random boards of a vendor.
func referencesOf(vendor *simvendor.Vendor, count int) []*fieldmap.Reference {
	var references []*fieldmap.Reference
	for range count {
		image := vendor.Spec(vendor.Board()).Image()
		references = append(references, judge.Must(fieldmap.NewReference(image)))
	}
	return references
}

func TestMapFileReadsBackWhole(t *testing.T) {
	references := referencesOf(simvendor.New(1, 10), 12)
	text := judge.Must(fieldmap.Learn(references)).Format()

	const byteOrderMark = "\ufeff"
	savedOnWindows := byteOrderMark + strings.ReplaceAll(string(text), "\n", "\r\n")
	again := judge.Must(fieldmap.Parse([]byte(savedOnWindows))).Format()
	if !bytes.Equal(text, again) {
		t.Error("the map changed when it was read back")
	}
}

func TestSelfTestNoticesBitsOfTwoKeys(t *testing.T) {
	for _, twoKeyBits := range []int{0, 60} {
		references := referencesOf(simvendor.New(2, twoKeyBits), 24)
		study := judge.Must(fieldmap.NewStudy(references))
		var right, wrong int
		for _, prediction := range study.Predictions {
			right += prediction.Right
			wrong += prediction.Wrong
		}
		hasTwoKeyBits := twoKeyBits > 0
		if right == 0 || (wrong > 0) != hasTwoKeyBits {
			t.Errorf("with %d bits of two keys, %d bits are right and %d are wrong", twoKeyBits, right, wrong)
		}
		unexplained := study.Map.Unexplained()
		if (len(unexplained) > 0) != hasTwoKeyBits {
			t.Errorf("with %d bits of two keys, the unexplained places are %v", twoKeyBits, unexplained)
		}
	}
}
