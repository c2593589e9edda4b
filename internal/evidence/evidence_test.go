package evidence_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"fwkit/internal/evidence"
	"fwkit/internal/fieldmap"
	"fwkit/internal/firmware"
	"fwkit/internal/stamp"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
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
		report.AddImage(firmware.OfImage("name", spec.Image()))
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
		"dpdp_en":             "map[confirms:[1] contradicts:[2] no-word:[3]]",
		"do_sense":            "map[confirms-with-zero:[1 2] no-word:[3]]",
		"ext_phy_board_port1": "map[no-word:[3] unknown-value:[1 2]]",
		"port_swap_en":        "map[no-word:[3] not-stated:[1 2]]",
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
	if len(m.Surprises) != 1 || m.Surprises[0].Text != "EAGLE" {
		t.Errorf("the unknown name should be given, and we got %v", m.Surprises)
	}
}

// fwkit writes the text and the bits by the map, so they agree even if the map is wrong.
func TestAPatchedImageConfirmsNothing(t *testing.T) {
	patched := testimage.OfINI(stamp.Write([]byte(text), stamp.Stamp{Edited: true}))
	m := reportOf(patched).Maps[0]
	for _, key := range []string{"dpdp_en", "do_sense"} {
		if got := outcomesOf(m, key); got != "map[agrees-but-patched:[1]]" {
			t.Errorf("%s: got %s", key, got)
		}
	}
}

// reportOfText has a board that is not in the catalog, so that its name comes from the text.
func reportOfText(name, value string) *evidence.Report {
	spec := testimage.OfINI([]byte(text))
	spec.PSID = "XX_0000000001"
	image := spec.Image()
	edited := fmt.Sprintf("[PS_INFO]\nName = %s\n[IB]\next_phy_board_port1 = %s\nport_swap_en = %[2]s\n", name, value)
	report := evidence.New("v1")
	report.AddImage(firmware.OfImage("name", judge.Must(image.WithSettings(nil, []byte(edited)))))
	return report
}

func TestAnOwnersTextIsWithheld(t *testing.T) {
	for _, private := range []string{
		"MT1438X01234", "F45214AA0071", "f4:52:14:aa:00:71", "F4-52-14-AA-00-71", "0xf45214aa0071", "268633969918065",
		"0002c90300a1b2c0", "/home/alice/fw", `C:\Users\Alice`, "rack7", "nas.example.org", "MCX354A-FCC_Ax of alice",
	} {
		published := string(judge.Must(json.Marshal(reportOfText(private, private))))
		quoted := string(judge.Must(json.Marshal(private)))
		if strings.Contains(published, quoted) || strings.Count(published, "(withheld)") != 3 {
			t.Errorf("%s should be withheld as the board's name and as both values", private)
		}
	}
}

func TestAVendorsTextIsKept(t *testing.T) {
	for name, value := range map[string]string{
		"MCX354A-FCB_A2-A5": "EAGLE2", "764285-B21_Ax": "Two_Ports", "03CYRK": "0xffffffff", "CX3_EVB_A1": "true",
	} {
		report := reportOfText(name, value)
		isKept := func(surprise *evidence.Surprise) bool { return string(surprise.Text) == value }
		if report.Images[0].Board != name || !slices.ContainsFunc(report.Maps[0].Surprises, isKept) {
			t.Errorf("%s or %s is missing from the report", name, value)
		}
	}
}
