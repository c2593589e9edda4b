package mstflint

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/identity"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

func TestQueriesOfManyReleases(t *testing.T) {
	dir := filepath.Dir(judge.Data(t, "transcripts/INDEX.tsv"))
	for _, path := range judge.Must(filepath.Glob(filepath.Join(dir, "query-[di]*"))) {
		text := string(judge.Must(os.ReadFile(path)))
		q, err := parseQuery(text)
		flat := strings.Join(strings.Fields(text), " ")
		for _, want := range []string{"PSID: " + q.PSID, q.Identity.GUIDs[3].String() + " MACs: " + q.Identity.MACs[0].String(), ": " + max(q.Version.String(), q.Running.String())} {
			if err != nil || q.PSID == "" || !strings.Contains(flat, want) {
				t.Errorf("%s: %q, %v", filepath.Base(path), want, err)
			}
		}
	}
	read := func(name string) string { return string(judge.Read(t, "transcripts/"+name+".txt")) }
	if q := judge.Must(parseQuery(read("query-dev-cx3-311a-full-pending-reboot"))); q.Running.Minor != 35 || q.Version.Minor != 42 {
		t.Errorf("pending reboot: %+v", q)
	}
	if id := judge.Must(parseQuery(read("query-dev-cx3-dell-old-format"))).Identity; identity.GUIDsFromMAC(id.MACs[0]) != id.GUIDs {
		t.Errorf("a real card's GUIDs do not follow from its MAC: %+v", id)
	}
	if release := judge.Must(parseRelease(read("version-mstflint-4.31"))); !release.Crashes() {
		t.Error(release)
	}
	for name, want := range map[string]string{"mlxconfig-query-cx3": "ETH(2)", "mstconfig-query-cx3pro-dell-crossflashed": "IB(1)", "mstconfig-query-e-cx3pro-truncated": "VPI(3)"} {
		if settings := parseSettings(read(name)); settings["LINK_TYPE_P2"] != want || settings["Device"] != "" {
			t.Errorf("%s: %v", name, settings)
		}
	}
}

func TestRealMstflintTakesEveryCommandLine(t *testing.T) {
	tool, dir, ctx := judge.Must(Find(judge.Program(t, "mstflint"))), t.TempDir(), context.Background()
	device, file := filepath.Join(dir, "missing"), filepath.Join(dir, "image.bin")
	if err := os.WriteFile(file, testimage.Default().Build(), 0o600); err != nil {
		t.Fatal(err)
	}
	reachesDevice := func(what string, err error) {
		t.Helper()
		if cause, _ := CauseOf(err); cause != CannotOpen {
			t.Errorf("%s: %v", what, err)
		}
	}
	if release := judge.Must(tool.Release(ctx)); release.Major != 4 {
		t.Error(release)
	}
	_, err := tool.Query(ctx, device)
	reachesDevice("query", err)
	_, err = tool.Hardware(ctx, device)
	reachesDevice("hw query", err)
	_, err = tool.ReadImage(ctx, device, dir)
	reachesDevice("ri", err)
	none := fwimage.NoGUID
	for _, guids := range []*[4]fwimage.GUID{nil, {8, 9, 10, 11}, {none, none, none, none}} {
		for _, macs := range []*[2]fwimage.MAC{nil, {8, 9}, {8, 16}} {
			for flags := range 8 {
				burn := Burn{
					Device: device, File: file, GUIDs: guids, MACs: macs,
					AllowPSIDChange: flags&1 != 0, NoFailsafe: flags&2 != 0, VSDFromFile: flags&4 != 0,
				}
				reachesDevice(strings.Join(burn.Args(), " "), judge.Must(tool.Start(burn)).Wait(func(int) {}))
			}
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
	f.Add("Image type: FS2\nFW Version: 2.42.5000\nDevice ID: 4103\nGUIDs: 0002c9000100d050 1 2 3\nMACs: 0002c9000001 0002c9000002\nPSID: X\n")
	f.Add("Burning FS2 FW image without signatures - \r 42%\r\nConfigurations: Next Boot\n  LINK_TYPE_P1  VPI(3)\n")
	f.Fuzz(func(t *testing.T, output string) {
		parseSettings(output)
		if query, err := parseQuery(output); err == nil && !strings.Contains(output, query.PSID) {
			t.Fatalf("the PSID %q is not in the output", query.PSID)
		}
		if percent := percentDone([]byte(output)); percent > 100 {
			t.Fatalf("%d%%", percent)
		}
	})
}
