package inspect_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"fwkit/fwimage"
	"fwkit/internal/finding"
	"fwkit/internal/firmware"
	"fwkit/internal/inspect"
	"fwkit/internal/source"
	"fwkit/internal/testkit/testimage"
)

const boardText = "[ADAPTER]\nPSID = TEST000000001\n[IB]\nport1_802_3ap_kr4_enable = true\n"

func goodImage() []byte { return testimage.OfINI([]byte(boardText)).Build() }

// driftedImage has a text that turns a key off, and compiled settings that have it on.
func driftedImage() []byte {
	spec := testimage.OfINI([]byte(boardText))
	spec.INI = bytes.Replace(spec.INI, []byte("true"), []byte("false"), 1)
	return spec.Build()
}

func load(t *testing.T, image []byte) *firmware.Firmware {
	t.Helper()
	s, err := source.Loader{}.Decode("card.bin", image, source.Pick{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func verify(content []byte, strict bool) inspect.Report {
	loader := source.Loader{Files: fstest.MapFS{"card.bin": {Data: content}}}
	return slices.Collect(inspect.CheckAll(loader, []string{"card.bin"}, source.Pick{}, strict))[0]
}

func TestAnUndamagedImagePassesEvenAStrictCheck(t *testing.T) {
	report := verify(goodImage(), true)
	if !report.OK || len(report.Problems) > 0 || report.Keys != 2 {
		t.Errorf("got %+v", report)
	}
}

func TestErrorsAlwaysFailAndWarningsFailAStrictCheck(t *testing.T) {
	good := goodImage()
	for _, c := range []struct {
		check    finding.Check
		severity finding.Severity
		content  []byte
	}{
		{check: inspect.Drift, severity: finding.Warning, content: driftedImage()},
		{check: finding.Check(fwimage.StaleSize), severity: finding.Warning, content: testimage.WithStaleSize(good)},
		{check: inspect.Structure, severity: finding.Error, content: good[:len(good)/2]},
		{check: inspect.Unreadable, severity: finding.Error, content: []byte("a letter\n")},
	} {
		t.Run(string(c.check), func(t *testing.T) {
			report := verify(c.content, false)
			if len(report.Problems) != 1 || report.Problems[0].Check != c.check || report.Problems[0].Severity != c.severity {
				t.Fatalf("got %+v, want one %s", report.Problems, c.severity)
			}
			if report.OK != (c.severity == finding.Warning) {
				t.Errorf("OK is %t with one %s", report.OK, c.severity)
			}
			if verify(c.content, true).OK {
				t.Error("the strict check passes")
			}
		})
	}
}

func TestReportsComeInTheOrderOfTheNames(t *testing.T) {
	files := fstest.MapFS{}
	var names []string
	for i := range 40 {
		name := fmt.Sprintf("%d.bin", i)
		names = append(names, name)
		if i%3 != 0 { // Missing files are done sooner than the others.
			files[name] = &fstest.MapFile{Data: goodImage()}
		}
	}
	reports := slices.Collect(inspect.CheckAll(source.Loader{Files: files}, names, source.Pick{}, false))
	if len(reports) != len(names) {
		t.Fatalf("got %d reports for %d files", len(reports), len(names))
	}
	for i, report := range reports {
		_, exists := files[names[i]]
		if report.Name != names[i] || report.OK != exists {
			t.Errorf("report %d is %+v", i, report)
		}
	}
}

func TestAnImageWithoutTextIsNotCalledUnreadable(t *testing.T) {
	spec := testimage.OfINI([]byte(boardText))
	spec.INI = nil
	if inspect.OfImage(load(t, spec.Build())).TextUnreadable {
		t.Error("a missing text is called unreadable")
	}
	spec.INI = []byte("[IB]\nthis is not a setting\n")
	if !inspect.OfImage(load(t, spec.Build())).TextUnreadable {
		t.Error("a text with a syntax error is called readable")
	}
}

func TestAKeyShowsBothLayersOfAnImage(t *testing.T) {
	key, err := inspect.OfKey("IB.Port1_802_3ap_KR4_enable", nil)
	if err != nil {
		t.Fatal(err)
	}
	key.ReadIn(load(t, driftedImage()))
	got := key.Image
	if got.Text != "false" || !got.Compiled.IsTrue() || !got.Drift {
		t.Errorf("got %+v, want false in the text and true in the compiled settings", got)
	}
}

func TestAnUnknownKeyGetsASuggestion(t *testing.T) {
	for typed, want := range map[string]string{
		"dpdp_em":     "did you mean dpdp_en?",
		"uar_bar":     "log2_uar_bar_megabytes",
		"quite_other": "Check the spelling",
	} {
		if _, err := inspect.OfKey(typed, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q in it", typed, err, want)
		}
	}
}
