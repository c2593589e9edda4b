package psid_test

import (
	"cmp"
	"strings"
	"testing"

	"fwkit/psid"
)

func TestFindTakesNamesAsPeoplePasteThem(t *testing.T) {
	const file = "fw-ConnectX3-rel-2_42_5000-MCX354A-FCB_A2-A5-FlexBoot-3.4.752.bin"
	// A board is given by its PSID, or by its Name if it has none.
	pasted := map[string][]string{
		"MT_1090120019": {
			"MCX354A-FCBT rev AC", "MCX354A-FCBT A9", "MCX354A-FCBT (Rev. A9)", "MCX354A-FCBT_A9", "MCX354A-FCBT AC",
			"[PN] Part number: MCX354A-FCBT", "[PN] Part number: MCX354A-FCBT\n[EC] Engineering changes: AC",
			file, file + ".zip", "/home/me/" + file, `C:\firmware\` + file, "15b3:0050",
			"Mellanox ConnectX-3 VPI MCX354A-FCBT Dual Port 40GbE",
		},
		"MT_1090111023": {"MCX314A-BCCT_C11", "MCX314A-BCCT_C11 rev AC", "ConnectX-3 MCX314A-BCCT"},
		"MT_1090111019": {"CX354A - ConnectX-3 Pro QSFP", "Product Name: CX354A - ConnectX-3 Pro QSFP"},
		"MT_1090110018": {"MCX354A-QCBT", "MCX354A-QCBT Rev C"},
		"MT_1080120023": {"MCX312A-XCBT_C11 rev A4"},
		"ISL1090110018": {"Isilon MCX354A-QCBT"},
		"EMC1090111023": {"EMC1090111023"},
		"DEL1110001023": {"CN-03CYRK", "CN-03CYRK-12345-3AB-0123-A00", "IL03CYRK123453AB0123", "03CYRK Rev A00"},
		"HP_1380110017": {
			"764737-001", "Spare: 764618-001",
			"fw-ConnectX3Pro-rel-2_42_5700-764285-B21_Ax-CLP-8025-UEFI-14.11.49-FlexBoot-3.4.754.bin",
		},
		"MCX313A-BCB_A4-A6": {
			"MCX313A-BCB_A4-A5", "fw-ConnectX3-rel-2_11_0500-MCX313A-BCB_A4-A5-Flexboot-3.4.000.bin",
		},
		"649281-B21":    {"544QSFP", "661685-001", "HP 649281-B21 Rev C", "656089-001 rev 0B"},
		"779793-B21":    {"779793-B21", "HPE 546SFP+"},
		"08KP6W_0M9NW6": {"08KP6W", "CN-0M9NW6"},

		"649282-B21 649283-B21":               {"544FLR-QSFP", "544FLR"},
		"HP_1380110017 764286-B21":            {"544+FLR-QSFP", "HPE 544+ FLR-QSFP"},
		"HP_1380110017 724206-B21 764286-B21": {"544+FLR"},
		"MT_1080110023 MT_1080120023":         {"MCX312A-XCBT", "MCX312A-XCBT rev A9"},

		"MT_1020120019 MT_1090110018 MT_1090120019 MCX354A-TCB": {"CX354A - ConnectX-3 QSFP"},

		"": {"MCX4121A-ACAT", "fw-ConnectX3.bin", file + "/notes.txt"},
	}
	for want, names := range pasted {
		for _, name := range names {
			var got []string
			for _, entry := range psid.Find(name) {
				got = append(got, cmp.Or(entry.PSID, entry.Name()))
			}
			if strings.Join(got, " ") != want {
				t.Errorf("%q: got %q, want %q", name, got, want)
			}
		}
	}
}
