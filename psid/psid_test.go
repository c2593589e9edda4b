package psid_test

import (
	"strconv"
	"strings"
	"testing"

	"fwkit/internal/testkit/judge"
	"fwkit/psid"
)

// publishedRow spells an entry as a row of psids.tsv.
func publishedRow(e psid.Entry) string {
	chips := map[psid.Chip]string{"ConnectX-2": "cx2", "ConnectX-3": "cx3", "ConnectX-3 Pro": "cx3pro"}
	protocols := map[psid.Protocol]string{psid.VPI: "vpi", psid.Ethernet: "eth"}
	ports := ""
	if e.Ports != 0 {
		ports = strconv.Itoa(e.Ports)
	}
	cells := []string{
		e.PSID, e.Vendor, e.Part, chips[e.Chip], ports, e.Connector,
		protocols[e.Protocol], e.Speed, e.FormFactor, e.LatestFirmware,
	}
	return strings.TrimSpace(strings.Join(cells, "\t"))
}

func TestCatalogHoldsThePublishedFacts(t *testing.T) {
	table := strings.TrimSpace(string(judge.Read(t, "psids.tsv")))
	rows := strings.Split(table, "\n")[1:]
	// Later reports corrected these, or added to them.
	corrected := map[string]string{
		"ISL1090110018": "Dell EMC Isilon\tMCX354A-QCBT\tcx3\t2\tQSFP\tvpi\tQDR IB 40G / 10GbE\t\t2.42.5000",
		"MT_1080120023": "Mellanox\tMCX312A-XCB_A2-A6\tcx3\t2\tSFP+\teth\t10GbE\t\t2.42.5000",
		"HP_0230240009": "HP\t\tcx3",
	}
	for _, row := range rows {
		id := strings.Fields(row)[0]
		if facts, ok := corrected[id]; ok {
			row = id + "\t" + facts
		}
		entry, _ := psid.Lookup(id)
		if got := publishedRow(entry); got != strings.TrimSpace(row) {
			t.Errorf("got %q, want %q", got, row)
		}
	}
	added := []string{"EMC0000000002", "EMC0000000004", "EMC1090111023", "MT_1060140023", "SUN0170000009"}
	if want := len(rows) + len(added); len(psid.All()) != want {
		t.Errorf("the catalog has %d PSIDs, and %d are published", len(psid.All()), want)
	}
}

func TestAnEmptyPSIDIsNotABoard(t *testing.T) {
	if entry, ok := psid.Lookup(""); ok {
		t.Errorf("got %s", entry)
	}
}

func TestSearch(t *testing.T) {
	counts := map[string]int{
		"mt_1090111019": 1, "mcx354a": 5, "MCX354A FCC": 1, "MCX354A-FCBT": 1, "03cyrk": 1, "544": 2,
		"MCX313A": 0, "nothing": 0, "-": 0,
	}
	for query, want := range counts {
		if got := psid.Search(query); len(got) != want {
			t.Errorf("%q: got %v, want %d boards", query, got, want)
		}
	}
}

func TestWhatIsInferredIsNotAFact(t *testing.T) {
	for _, name := range []string{"EMC1090111023", "MT_1060140023", "00W0038", "050-0050-02", "MCX313A-BCCT"} {
		if board := judge.Must(psid.Resolve(name)); board.Inferred == "" {
			t.Errorf("%s has no mark", name)
		}
	}
	if board, _ := psid.Lookup("EMC1090111023"); board.Chip != "" || board.Part != "" {
		t.Errorf("got %+v", board)
	}
}

func TestReports(t *testing.T) {
	if report, _ := psid.Reported("ISL1090110018", "MT_1090120019"); report.Outcome != psid.Works {
		t.Errorf("Isilon to FDR: %+v", report)
	}
	if report, _ := psid.Reported("DEL1110001023", "MT_1090111019"); report.Outcome != psid.Partly {
		t.Errorf("Dell to VPI: %+v", report)
	}
	if _, ok := psid.Reported("IBM1080111023", "MT_1080120023"); !ok {
		t.Error("a report by part number is not found by PSID")
	}
	if _, ok := psid.Reported("MT_1090111019", "DEL1110001023"); ok {
		t.Error("a report counts in reverse")
	}
	if _, ok := psid.Reported("", "MT_1090120019"); ok {
		t.Error("an empty PSID is taken for a board whose PSID is unknown")
	}
	for _, name := range []string{"649281-B21", "544FLR", "NQ42", "MCX354A-QCBT rev A2"} {
		if len(psid.CrossFlashes(name)) == 0 {
			t.Errorf("%s has no report", name)
		}
	}
	if got := psid.CrossFlashes("544+FLR"); len(got) != 0 {
		t.Errorf("the 544+FLR has the reports of the 544FLR: %v", got)
	}
}

func TestTwinsAreVPIBoardsWithTheSameChip(t *testing.T) {
	for _, entry := range psid.All() {
		if entry.Twin == "" {
			continue
		}
		twin, _ := psid.Lookup(entry.Twin)
		if twin.Protocol != psid.VPI || twin.Chip != entry.Chip {
			t.Errorf("%s has the twin %+v", entry, twin)
		}
	}
}
