package compare_test

import (
	"slices"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/compare"
	"fwkit/internal/fieldmap"
	"fwkit/internal/firmware"
	"fwkit/internal/render"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

func realWithBits(t *testing.T, place fieldmap.Place, value uint32) *compare.Report {
	image := judge.Must(fwimage.Parse(judge.RealImage(t)))
	tables := image.Tables()
	testimage.SetField(tables, place, value)
	edited := judge.Must(image.WithSettings(tables, nil))
	return compare.Sources(firmware.OfImage("a", image), firmware.OfImage("b", edited))
}

func TestModelShowsWhatABitWithoutAKeyDoes(t *testing.T) {
	// The bit after that of the DDR key gives DDR too, and no key is known for it.
	unnamed := testimage.PlaceOf("mellanox_ddr_ib_support")
	unnamed.Bit++
	report := realWithBits(t, unnamed, 1)

	want := []compare.AnswerChange{{Name: "InfiniBand speeds", Old: "SDR (not offered)", New: "SDR, DDR (not offered)"}}
	if got := report.Images.Model.Changes; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	var text, markdown strings.Builder
	render.New(&text).Diff(report, false, nil)
	render.New(&markdown).DiffMarkdown(report, compare.Policy{}, false)
	for _, output := range []string{text.String(), markdown.String()} {
		if !strings.Contains(output, "differ in what the card offers") || !strings.Contains(output, want[0].New) {
			t.Errorf("the change is missing from:\n%s", output)
		}
	}
}

func TestModelNamesThePortThatChanges(t *testing.T) {
	report := realWithBits(t, testimage.PlaceOf("module_power_level_supported_port1"), 5)
	want := []compare.AnswerChange{{Port: 2, Name: "Module power", Old: "1.5 W", New: "3.5 W"}}
	if got := report.Images.Model.Changes; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestNoAnswerOfTheModelIsNotTakenForNoChange(t *testing.T) {
	var text strings.Builder
	render.New(&text).Diff(realWithBits(t, testimage.PlaceOf("num_of_ports"), 0), false, nil)
	if !strings.Contains(text.String(), "B gives no answer about what it offers") {
		t.Errorf("got:\n%s", &text)
	}
}

func TestModelDoesNotRunWhenTheKeysExplainEveryBit(t *testing.T) {
	image := judge.Must(fwimage.Parse(judge.RealImage(t)))
	text := strings.Replace(string(judge.Must(image.INI())), "dpdp_en = false", "dpdp_en = true", 1)
	recompiled := judge.Must(testimage.Recompiled(image, []byte(text)))
	images := compare.Sources(firmware.OfImage("a", image), firmware.OfImage("b", recompiled)).Images
	if len(images.Words) != 1 || images.Model != nil {
		t.Errorf("the words are %v, and the model says %v", images.Words, images.Model)
	}
}
