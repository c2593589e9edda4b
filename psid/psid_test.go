package psid_test

import (
	"fmt"
	"strings"
	"testing"

	"fwkit/internal/testkit/judge"
	"fwkit/psid"
)

func TestCatalogHoldsThePublishedFacts(t *testing.T) {
	rows := strings.Split(strings.TrimRight(string(judge.Read(t, "psids.tsv")), "\n"), "\n")[1:]
	for _, row := range rows {
		e, _ := psid.Lookup(strings.Fields(row)[0])
		chip := map[psid.Chip]string{"ConnectX-2": "cx2", "ConnectX-3": "cx3", "ConnectX-3 Pro": "cx3pro"}[e.Chip]
		got := []string{e.PSID, e.Vendor, e.Part, chip, strings.Trim(fmt.Sprint(e.Ports), "0"), e.Connector,
			fmt.Sprintf("%.3s", e.Protocol), e.Speed, e.FormFactor, e.LatestFirmware}
		if strings.TrimSpace(strings.Join(got, "\t")) != strings.TrimSpace(row) {
			t.Errorf("got %q, want %q", got, row)
		}
	}
}

func TestSearch(t *testing.T) {
	for query, want := range map[string]int{"mt_1090111019": 1, "mcx354a": 3, "MCX354A FCC": 1, "03cyrk": 1, "nothing": 0, "-": 0} {
		if got := psid.Search(query); len(got) != want {
			t.Errorf("%q: %v", query, got)
		}
	}
}

func TestReports(t *testing.T) {
	if report, _ := psid.Reported("DEL1110001023", "MT_1090111019"); report.Outcome != psid.Partly {
		t.Errorf("Dell to VPI: %+v", report)
	}
	if _, ok := psid.Reported("IBM1080111023", "MT_1080120023"); !ok {
		t.Error("a report by part number is not found by PSID")
	}
	if _, ok := psid.Reported("MT_1090111019", "DEL1110001023"); ok {
		t.Error("a report counts in reverse")
	}
	if got := psid.CrossFlashes("649281-B21"); len(got) != 1 {
		t.Errorf("by a part number without PSID: %v", got)
	}
	for _, entry := range psid.All() {
		if twin, ok := psid.Lookup(entry.Twin); entry.Twin != "" && (!ok || twin.Protocol != psid.VPI || twin.Chip != entry.Chip) {
			t.Errorf("%s has the twin %+v", entry, twin)
		}
	}
}
