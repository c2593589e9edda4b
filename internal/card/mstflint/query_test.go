package mstflint

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fwkit/internal/identity"
	"fwkit/internal/testkit/judge"
)

// transcript returns a tool's output that someone has posted in public.
func transcript(t *testing.T, name string) string {
	return string(judge.Read(t, "transcripts/"+name+".txt"))
}

func TestQueriesOfManyReleases(t *testing.T) {
	dir := filepath.Dir(judge.Data(t, "transcripts/INDEX.tsv"))
	for _, path := range judge.Must(filepath.Glob(filepath.Join(dir, "query-[di]*"))) {
		text := string(judge.Must(os.ReadFile(path)))
		query, err := parseQuery(text)
		if err != nil || query.PSID == "" {
			t.Errorf("%s: no PSID: %v", filepath.Base(path), err)
		}
		flat := strings.Join(strings.Fields(text), " ")
		for _, want := range []string{
			"PSID: " + query.PSID,
			query.Identity.GUIDs[3].String() + " MACs: " + query.Identity.MACs[0].String(),
			": " + max(query.Version.String(), query.Running.String()),
		} {
			if !strings.Contains(flat, want) {
				t.Errorf("%s does not say %q", filepath.Base(path), want)
			}
		}
	}
}

func TestQueryBeforeAPowerCycle(t *testing.T) {
	query := judge.Must(parseQuery(transcript(t, "query-dev-cx3-311a-full-pending-reboot")))
	if query.Running.Minor != 35 || query.Version.Minor != 42 {
		t.Errorf("%+v", query)
	}
}

func TestARealCardsGUIDsFollowFromItsMAC(t *testing.T) {
	id := judge.Must(parseQuery(transcript(t, "query-dev-cx3-dell-old-format"))).Identity
	if identity.GUIDsFromMAC(id.MACs[0]) != id.GUIDs {
		t.Errorf("%+v", id)
	}
}

func TestSettingsOfManyReleases(t *testing.T) {
	for name, want := range map[string]int{
		"mlxconfig-query-cx3":                      2,
		"mstconfig-query-cx3pro-dell-crossflashed": 1,
		"mstconfig-query-e-cx3pro-truncated":       3,
	} {
		settings := parseSettings(transcript(t, name) + "\nThe '*' shows parameters that differ.\n")
		if got := settings.Values()["LINK_TYPE_P2"]; got != want || settings["Device"] != "" || settings["The"] != "" {
			t.Errorf("%s: %v", name, settings)
		}
	}
	if settings := parseSettings(transcript(t, "mlxconfig-query-fail-311a")); len(settings) > 0 {
		t.Errorf("an error was read as the settings %v", settings)
	}
}

func TestWriteProtection(t *testing.T) {
	const chip = "HW Info:\n  HwDevId   503\n  HwRevId   0x0\nFlash Info:\n  TotalSize   0x200000\n"
	for rows, want := range map[string]string{
		"":                                   "",
		"  Flash0.WriteProtected   Disabled": "",
		"  Flash0.WriteProtected   Disabled\n  Flash1.WriteProtected   Top,8-SubSectors": "Top,8-SubSectors",
	} {
		if got := judge.Must(parseHardware(chip + rows)).WriteProtection; got != want {
			t.Errorf("%q gives %q", rows, got)
		}
	}
	if _, err := parseHardware("HW Info:\n  HwDevId   503\n"); err == nil {
		t.Error("a cut answer was accepted")
	}
}

func TestEveryReleaseFrom430NeedsTheFilter(t *testing.T) {
	suspect := map[string]bool{"4.9.0": false, "4.29.0": false, "4.30.0": true, "4.32.1": true, "5.0.0": true}
	for version, want := range suspect {
		release := judge.Must(parseRelease("mstflint, mstflint " + version + ", Git SHA Hash: N/A"))
		if release.NeedsFilter() != want {
			t.Errorf("%s: NeedsFilter is %v", version, !want)
		}
	}
}

func TestProgress(t *testing.T) {
	const line = "\rBurning FS2 FW image without signatures - "
	for output, want := range map[string]int{"": 0, line + "  7%" + line + " 42%": 42, line + "OK  \n": 100} {
		if got := percentDone([]byte(output)); got != want {
			t.Errorf("%q: %d", output, got)
		}
	}
}

func FuzzOutput(f *testing.F) {
	f.Add("Image type: FS2\nFW Version: 2.42.5000\nDevice ID: 4103\nGUIDs: 0002c9000100d050 1 2 3\n" +
		"MACs: 0002c9000001 0002c9000002\nPSID: X\n")
	f.Add("Burning FS2 FW image without signatures - \r 42%\r\nConfigurations: Next Boot\n  LINK_TYPE_P1  VPI(3)\n")
	f.Fuzz(func(t *testing.T, output string) {
		for name := range parseSettings(output) {
			if strings.ContainsAny(string(name), "-= ") {
				t.Fatalf("%q was taken for a setting's name", name)
			}
		}
		if query, err := parseQuery(output); err == nil && !strings.Contains(output, query.PSID) {
			t.Fatalf("the PSID %q is not in the output", query.PSID)
		}
		if percent := percentDone([]byte(output)); percent > 100 {
			t.Fatalf("%d%%", percent)
		}
	})
}
