package psid_test

import (
	"cmp"
	"errors"
	"strings"
	"testing"

	"fwkit/psid"
)

func TestFindTakesWhatPeopleSee(t *testing.T) {
	// A board is given by its PSID, or by its part number if it has none.
	spellings := map[string][]string{
		"MT_1090120019": {
			"MT_1090120019", "mt1090120019", "PSID: MT_1090120019", "MCX354A-FCBT", "mcx354a-fcbs", "CX354A-FCB",
			"MCX354A-FCB_A2-A5", " MCX354A FCBT\r\n", "P/N:MCX354A–FCBT", "Mellanox MCX354A-FCBT", "MCX354A-FCBT Rev: A4",
		},
		"MT_1090111023":  {"MCX314A-BCCT", "nvidia cx314a-bcc"},
		"MT_1080110023":  {"MCX312A-XCB_A1", "MCX312A-XCBT rev A1"},
		"MT_1080120023":  {"MCX312A-XCB_A2-A6", "MCX312A-XCBT A6"},
		"HP_1380110017":  {"hp_1380110017", "544+FLR", "HPE 544+ FLR-QSFP", "764285-B21", "HP 764285"},
		"HP_1370110017":  {"544+QSFP", "764284-b21"},
		"DEL1110001023":  {"03CYRK", "3cyrk", "Dell DP/N 03CYRK", "MCX384A-BCCA", "CX384A-BCC", "MCX384A"},
		"DEL0A30000019":  {"T483W"},
		"IBM1080111023":  {"00D9692", "FRU 0D9692"},
		"MCX313A-BCC_Ax": {"MCX313A-BCCT"},
		"MCX342A-XCQ_Ax": {"MCX342A-XCQN"},

		"649283-B21 (544FLR-QSFP)":     {"544FLR"},
		"HP_1370110017 HP_1380110017":  {"544+", "HP 544+"},
		"MT_1080110023 MT_1080120023":  {"MCX312A-XCBT"},
		"MT_1090111023 MCX314A-BCB_Ax": {"MCX314A", "Model No: CX314A"},
		"DEL1110001023 DEL0A30000019":  {"C6220", "Dell C6220 mezzanine"},

		"": {
			"", "-", "M", "0", "Dell", "HP", "MT_109012001", "MCX354A-FCBX", "MCX354A-FCBT rev A9", "MCX354A-F",
			"Dell MCX354A-FCBT", "MCX354A-FCBT.bin", "dell.bin",
		},
	}
	for want, names := range spellings {
		for _, name := range names {
			var got []string
			for _, entry := range psid.Find(name) {
				got = append(got, cmp.Or(entry.PSID, entry.Part))
			}
			if strings.Join(got, " ") != want {
				t.Errorf("%q: got %q, want %q", name, got, want)
			}
		}
	}
}

func TestEveryBoardResolvesByItsNameAndItsPSID(t *testing.T) {
	for _, entry := range append(psid.All(), psid.Find("MCX313A")...) {
		for _, name := range []string{entry.Name(), cmp.Or(entry.PSID, entry.Part)} {
			got, err := psid.Resolve(name)
			if got != entry {
				t.Errorf("%q: got %s, %v; want %s", name, got, err, entry)
			}
		}
	}
}

func TestResolveNeverGuesses(t *testing.T) {
	messages := map[string]string{
		"MCX311A":   "MCX311A-XCA (MT_1170110023, ConnectX-3), MCX311A-XCC (ConnectX-3 Pro)",
		"354A-FCC":  "Did you mean MCX354A-FCC (MT_1090111019, ConnectX-3 Pro)?",
		"something": "is not in the catalog",
	}
	for name, want := range messages {
		_, err := psid.Resolve(name)
		var nameErr *psid.NameError
		if !errors.As(err, &nameErr) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", name, err, want)
		}
	}
}
