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
			"MCX354A-FCB_A2-A5", " MCX354A FCBT\r\n", "P/N:MCX354A–FCBT", "Mellanox MCX354A-FCBT",
			"MCX354A-FCBT Rev: A4",
		},
		"MT_1090111023":  {"MCX314A-BCCT", "nvidia cx314a-bcc"},
		"MT_1080110023":  {"MCX312A-XCB_A1", "MCX312A-XCBT rev A1"},
		"MT_1080120023":  {"MCX312A-XCB_A2-A6", "MCX312A-XCBT A6"},
		"HP_1380110017":  {"hp_1380110017", "HPE 544+FLR-QSFP 764285-B21", "764285-B21", "HP 764285"},
		"HP_1370110017":  {"544+QSFP", "764284-b21"},
		"DEL1110001023":  {"03CYRK", "3cyrk", "Dell DP/N 03CYRK", "MCX384A-BCCA", "CX384A-BCC", "MCX384A"},
		"DEL0A30000019":  {"T483W"},
		"IBM1080111023":  {"00D9692", "FRU 0D9692"},
		"MCX313A-BCC_Ax": {"MCX313A-BCCT"},
		"MCX342A-XCQ_Ax": {"MCX342A-XCQN"},

		"MT_1080110023 MT_1080120023":  {"MCX312A-XCBT"},
		"MT_1090111023 MCX314A-BCB_Ax": {"MCX314A", "Model No: CX314A"},
		"DEL1110001023 DEL0A30000019":  {"C6220", "Dell C6220 mezzanine"},

		"": {
			"", "-", "M", "0", "Dell", "HP", "MT_109012001", "MCX354A-FCBX", "MCX354A-FCBT rev A1", "MCX354A-F",
			"Dell MCX354A-FCBT", "MCX354A-FCBT.bin", "dell.bin", "ConnectX-3", "10GbE", "PCIe3", "50", "IBM",
			"CN-0ZZZZZ", "649281-B21 764285-B21", "CX384A - ConnectX-3 QSFP", "764285-B22",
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
	for _, entry := range psid.Boards() {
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
		"MCX311A":             "MCX311A-XCA (MT_1170110023, ConnectX-3, 1 x SFP+, 10GbE), MCX311A-XCC (",
		"MCX312A-XCBT":        "MCX312A-XCB_A2-A6 (MT_1080120023, ConnectX-3, 2 x SFP+, 10GbE, revisions A2 to A6)",
		"544+FLR-QSFP":        "764286-B21 (ConnectX-3 Pro, 2 x QSFP, QDR IB 40G / 10GbE)",
		"MCX354A-FCBT rev A1": "older revision",
		"MCX4121A-ACAT":       "is a ConnectX-4",
		"P/N: CX556A":         "is a ConnectX-5",
		"ConnectX-6 Dx":       "is a ConnectX-6",
		"354A-FCC":            "Did you mean MCX354A-FCC (MT_1090111019, ConnectX-3 Pro, ",
		"something":           "is not in the catalog",
	}
	for name, want := range messages {
		_, err := psid.Resolve(name)
		var nameErr *psid.NameError
		if !errors.As(err, &nameErr) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", name, err, want)
		}
	}
}
