package render

import (
	"strings"
	"testing"

	"fwkit/internal/evidence"
	"fwkit/internal/firmware"
	"fwkit/internal/testkit/testimage"
)

func TestFoldKeys(t *testing.T) {
	for keys, want := range map[string]string{
		"plain plain gpio_mode0 gpio_mode1":                 "plain gpio_mode{0-1}",
		"tx3_a tx0_a tx1_a tx2_b":                           "tx{0-1,3}_a tx2_b",
		"tx1_a tx1_b tx2_a":                                 "tx1_a tx1_b tx2_a",
		"r1_a r1_b r1_c r1_d r1_e r2_a r2_b r2_c r2_d r2_e": "r{1-2}{_a,_b,_c,_d,_e}",
		"x01_a x1_a pca9536x":                               "x01_a pca9536x x1_a",
	} {
		if got := strings.Join(foldKeys(strings.Fields(keys)), " "); got != want {
			t.Errorf("%s: got %s, want %s", keys, got, want)
		}
	}
}

func TestReportIsShortAndKeepsAnImagesTextAsText(t *testing.T) {
	const hostile = "<img src=x> | @someone"
	const hostilePSID = "a|<b>`"
	spec := testimage.OfINI([]byte("[PS_INFO]\nName = " + hostile + "\n[IB]\next_phy_board_port1 = " + hostile + "\n"))
	spec.PSID = hostilePSID
	report := evidence.New("v1")
	report.AddImage(firmware.OfImage("name", spec.Image()))

	var out strings.Builder
	fits := New(&out).Report(report)
	const forumPost = 10_000
	if !fits || out.Len() > forumPost {
		t.Errorf("the report has %d bytes", out.Len())
	}
	if !strings.Contains(out.String(), code(hostilePSID)) || strings.Contains(out.String(), "someone") ||
		strings.Contains(out.String(), "<b>") {
		t.Errorf("the image's text is not escaped:\n%s", &out)
	}
}
