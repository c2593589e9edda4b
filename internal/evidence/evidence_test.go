package evidence_test

import (
	"fmt"
	"slices"
	"testing"

	"fwkit/internal/evidence"
	"fwkit/internal/source"
	"fwkit/internal/testkit/testimage"
	"fwkit/profiles/fieldmap"
)

const text = `[HCA]
dpdp_en = true
[IB]
do_sense = false
gen_guids_from_mac = true
ext_phy_board_port1 = EAGLE
`

func reportOf(specs ...testimage.Spec) *evidence.Report {
	report := evidence.New("v1")
	for _, spec := range specs {
		report.AddImage(source.OfImage("name", spec.Image()))
	}
	return report
}

func outcomesOf(m *evidence.Map, key string) string {
	for _, group := range m.Groups() {
		if slices.Contains(group.Keys, key) {
			return fmt.Sprint(group.Images)
		}
	}
	return ""
}

func TestEveryRowHasAnOutcomeForEveryImage(t *testing.T) {
	edited := testimage.OfINI([]byte(text))
	testimage.SetField(edited.Tables, testimage.PlaceOf("dpdp_en"), 0)
	report := reportOf(testimage.OfINI([]byte(text)), edited, testimage.OfOtherBuild([]byte(text)))
	m := report.Maps[0]

	for key, want := range map[string]string{
		"dpdp_en":      "map[confirms:[1] contradicts:[2] no-word:[3]]",
		"do_sense":     "map[confirms-with-zero:[1 2] no-word:[3]]",
		"port_swap_en": "map[no-word:[3] not-stated:[1 2]]",
	} {
		if got := outcomesOf(m, key); got != want {
			t.Errorf("%s: got %s, want %s", key, got, want)
		}
	}
	rows := 0
	for _, group := range m.Groups() {
		rows += len(group.Keys)
	}
	if want := len(fieldmap.Builtin()[0].Fields()); rows != want {
		t.Errorf("the groups have %d rows, want %d", rows, want)
	}
	if first := m.Groups()[0].Keys; !slices.Equal(first, []string{"dpdp_en"}) {
		t.Errorf("the contradiction should come first, not %v", first)
	}
	if !slices.Equal(m.UsedOn, []int{1, 2}) || !slices.Contains(report.Images[1].Flaws, "drift") {
		t.Errorf("the map is used on %v, and the edited image has the flaws %v", m.UsedOn, report.Images[1].Flaws)
	}
	if len(report.Answers) != 1 || report.Answers[0].NoAnswer == "" || len(report.Answers[0].Images) != 3 {
		t.Errorf("the images should share one reason for having no answer: %+v", report.Answers)
	}
}

func TestValuesThatTheMapCannotExplainAreGiven(t *testing.T) {
	spec := testimage.OfINI([]byte(text))
	testimage.SetField(spec.Tables, testimage.PlaceOf("dpdp_en"), 0)
	testimage.SetField(spec.Tables, testimage.PlaceOf("ext_phy_board_port1"), 7)
	testimage.SetField(spec.Tables, testimage.PlaceOf("vdd_change_to_1_offset"), 9)

	var got []string
	for _, surprise := range reportOf(spec, spec).Maps[0].Surprises {
		got = append(got, fmt.Sprintf("%s %q %d %v", surprise.Key, surprise.Text, surprise.Value, surprise.Images))
	}
	slices.Sort(got)
	want := []string{`dpdp_en "true" 0 [1 2]`, `ext_phy_board_port1 "EAGLE" 7 [1 2]`, `vdd_change_to_1_offset "" 9 [1 2]`}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRowsAreJudgedWhereTheMapIsNotConfirmed(t *testing.T) {
	spec := testimage.OfINI([]byte(text))
	spec.Code = [][]byte{[]byte("new code")}
	m := reportOf(spec).Maps[0]
	if got := outcomesOf(m, "dpdp_en"); len(m.UsedOn) != 0 || got != "map[confirms:[1]]" {
		t.Errorf("the map is used on %v, and dpdp_en has %s", m.UsedOn, got)
	}
}
