package fieldmap_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/simvendor"
	"fwkit/profiles/fieldmap"
)

func TestRealImageAloneTeachesNothingThatThePublishedMapContradicts(t *testing.T) {
	reference := judge.Must(fieldmap.NewReference(judge.Must(fwimage.Parse(judge.RealImage(t)))))
	learnt, published := judge.Must(fieldmap.Learn([]*fieldmap.Reference{reference})).Fields(), fieldmap.Builtin()[0].Fields()
	pins := 0
	for _, field := range learnt {
		if !slices.ContainsFunc(published, func(row fieldmap.Field) bool {
			return row.Key == field.Key && row.Table == field.Table && row.Address == field.Address && row.Bit == field.Bit && row.Width >= field.Width
		}) {
			t.Errorf("%s at %s is not published", field.Key, field.Place)
		}
		if strings.HasPrefix(field.Key, "gpio_") && field.Width == 32 {
			pins++
		}
	}
	if t.Logf("%d keys", len(learnt)); pins != 5 || len(learnt) < 20 {
		t.Errorf("%d GPIO words, %d keys", pins, len(learnt))
	}
}

func referencesOf(vendor *simvendor.Vendor, n int) (all []*fieldmap.Reference) {
	for range n {
		all = append(all, judge.Must(fieldmap.NewReference(vendor.Spec(vendor.Board()).Image())))
	}
	return all
}

func TestMapFileReadsBackWhole(t *testing.T) {
	text := judge.Must(fieldmap.Learn(referencesOf(simvendor.New(1, 10), 12))).Format()
	saved := append([]byte("\ufeff"), bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))...)
	if again := judge.Must(fieldmap.Parse(saved)).Format(); !bytes.Equal(text, again) {
		t.Error("the map changed")
	}
}

func TestSelfTestNoticesBitsOfTwoKeys(t *testing.T) {
	for jointBits, fooled := range map[int]bool{0: false, 60: true} {
		references := referencesOf(simvendor.New(2, jointBits), 24)
		study := judge.Must(fieldmap.NewStudy(references))
		m, sum := study.Map, fieldmap.Prediction{}
		for _, p := range study.Predictions {
			sum.Right, sum.Wrong = sum.Right+p.Right, sum.Wrong+p.Wrong
		}
		if sum.Right == 0 || (sum.Wrong > 0) != fooled || (len(m.Unexplained()) > 0) != fooled {
			t.Errorf("%d such bits: %+v, unexplained %v", jointBits, sum, m.Unexplained())
		}
	}
}
