package lint_test

import (
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"fwkit/fwimage"
	"fwkit/internal/finding"
	"fwkit/internal/inspect/lint"
	"fwkit/internal/offer"
	"fwkit/internal/source"
	"fwkit/internal/testkit/testimage"
	"fwkit/profiles"
)

func lintFile(content []byte) (lint.Findings, error) {
	loader := source.Loader{Files: fstest.MapFS{"card": {Data: content}}}
	return lint.File(loader, "card", source.Pick{})
}

func mustLint(t *testing.T, content []byte) lint.Findings {
	t.Helper()
	found, err := lintFile(content)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestEachRuleFindsItsMistakeAndAcceptsTheCorrection(t *testing.T) {
	const (
		enable = "[IB]\nport1_802_3ap_kr4_enable = true\nport1_802_3ap_kr4_ability = "
		vfs    = "[HCA]\nsriov_en = true\nlog2_uar_bar_megabytes = "
		lanes  = "[IB]\ntx_logic_0_serdes = 0\ntx_logic_1_serdes = "
		ids    = "[ADAPTER]\nadapter_dev_id = 0x1007\n[HCA]\nhca_header_device_id = "
		power  = "[IB]\nnum_of_ports = Two_Ports\nmodule_power_level_supported_port0 = 5\n" +
			"module_power_level_supported_port1 = "
	)
	for _, c := range []struct {
		rule         finding.Check
		severity     finding.Severity
		line         int
		start        string
		wrong, right string
	}{
		{rule: lint.Syntax, severity: finding.Error, line: 2, start: "[HCA]\ndpdp_en", wrong: " true", right: " = true"},
		{rule: lint.DuplicateKey, severity: finding.Error, line: 3, start: "[HCA]\nnum_pfs = 1\n", wrong: "num_pfs = 2"},
		{rule: lint.DuplicateKey, severity: finding.Warning, line: 3, start: "[HCA]\nnum_pfs = 1\n", wrong: "num_pfs = 0x1"},
		{rule: lint.NearMiss, severity: finding.Warning, line: 2, start: "[HCA]\n", wrong: "dpdp_em=1", right: "dpdp_en=1"},
		{rule: lint.WrongSection, severity: finding.Error, line: 2, wrong: "[IB]\nnum_pfs=1", right: "[HCA]\nnum_pfs=1"},
		{rule: lint.WrongType, severity: finding.Error, line: 2, start: "[HCA]\ndpdp_en = ", wrong: "maybe", right: "true"},
		{rule: lint.TooWide, severity: finding.Error, line: 3, start: lanes, wrong: "0x1ffff", right: "1"},
		{rule: offer.LaneMap, severity: finding.Error, line: 3, start: lanes, wrong: "0", right: "1"},
		{rule: lint.OnePortOnly, severity: finding.Warning, line: 4, start: power, wrong: "3", right: "5"},
		{rule: lint.EnableWithoutAbility, severity: finding.Error, line: 2, start: enable, wrong: "false", right: "true"},
		{rule: lint.DeviceIDMismatch, severity: finding.Error, line: 4, start: ids, wrong: "0x1003", right: "0x1007"},
		{rule: offer.TooManyVFs, severity: finding.Error, line: 4, start: vfs + "3\ntotal_vfs = ", wrong: "127", right: "63"},
		{rule: offer.TooManyVFs, severity: finding.Warning, line: 3, start: vfs, wrong: "7", right: "5"},
		{rule: lint.TooWide, severity: finding.Error, line: 3, start: vfs, wrong: "63", right: "3"},
		{
			rule: offer.TooManyVFs, severity: finding.Warning, line: 4,
			start: vfs + "3\ntotal_vfs = ", wrong: "64", right: "63",
		},
	} {
		t.Run(string(c.rule)+"/"+string(c.severity), func(t *testing.T) {
			ofRule := func(f finding.Finding) bool { return f.Check == c.rule }
			found := mustLint(t, []byte(c.start+c.wrong+"\n"))
			at := slices.IndexFunc(found, ofRule)
			if at < 0 || found[at].Severity != c.severity || found[at].Where.Line != c.line {
				t.Errorf("got %+v, want this finding on line %d", found, c.line)
			}
			corrected := mustLint(t, []byte(c.start+c.right+"\n"))
			if slices.ContainsFunc(corrected, ofRule) {
				t.Errorf("the corrected text still gives %+v", corrected)
			}
		})
	}
}

func TestVendorBoardsHaveNoMistake(t *testing.T) {
	for _, board := range profiles.Boards() {
		if found := lint.Check(source.OfBoard(board)); len(found) > 0 {
			t.Errorf("%s: %+v", board.Name, found)
		}
	}
}

func TestTheTextOfAnImageIsComparedWithImageInfo(t *testing.T) {
	spec := testimage.OfINI([]byte("[ADAPTER]\nPSID = TEST000000001\n"))
	spec.PSID = "TEST000000002"
	found := mustLint(t, spec.Build())
	if len(found) != 1 || found[0].Check != lint.PSIDMismatch || !found[0].Where.InImage {
		t.Errorf("got %+v, want one PSID mismatch inside the image", found)
	}
}

func TestWhatCannotBeCheckedIsAnErrorAndNotACleanResult(t *testing.T) {
	spec := testimage.OfINI([]byte("[ADAPTER]\nPSID = TEST000000001\n"))
	damaged := spec.Build()
	damaged[len(damaged)-1] ^= 1
	if _, err := lintFile(damaged); !errors.Is(err, fwimage.ErrDamaged) {
		t.Errorf("a damaged image gives %v", err)
	}
	spec.INI = nil
	if _, err := lintFile(spec.Build()); err == nil || !strings.Contains(err.Error(), "no INI text") {
		t.Errorf("an image without text gives %v", err)
	}
	_, err := lint.File(source.Loader{Files: fstest.MapFS{}}, "missing.ini", source.Pick{})
	if !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gives %v", err)
	}
}

func TestJSONKeepsTheReleasedFields(t *testing.T) {
	got, err := json.Marshal(mustLint(t, []byte("[IB]\ndpdp_en = true\n")))
	if err != nil {
		t.Fatal(err)
	}
	const want = `[{"file":"card","line":2,"rule":"wrong-section","severity":"error","section":"IB","key":"dpdp_en",` +
		`"category":"protocol","message":"dpdp_en belongs in [HCA], not in [IB]; move it there","in_image":false}]`
	if string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
