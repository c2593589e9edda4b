package advise_test

import (
	"fmt"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/advise"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/offer"
	"fwkit/internal/stored"
	"fwkit/internal/testkit/mirror"
)

// These tests hold plans to what is known: they claim no more, and burn no more than is needed.

func mustSay(t *testing.T, got any, phrases ...string) {
	t.Helper()
	text := fmt.Sprint(got)
	for _, phrase := range phrases {
		if absent, isNegated := strings.CutPrefix(phrase, "!"); strings.Contains(text, absent) == isNegated {
			t.Errorf("want %q in %s", phrase, text)
		}
	}
}

func TestTheLatestFirmwareIsThatOfTheBoard(t *testing.T) {
	for board, want := range map[string]string{
		"03CYRK": "2.30.4212", "MCX312A-XCB_A1": "2.34.5000", "649281-B21": "", "MCX313A-BCCT": "2.42.5000",
	} {
		if got := advise.Overview(sticker(board)).LatestFirmware; got != want {
			t.Errorf("%s: got %q, want %q", board, got, want)
		}
	}
	onBoard := advise.OfPSID("SM_2221000001000", fwimage.ConnectX3, fwimage.Version{Major: 2, Minor: 35, Subminor: 5100})
	_, hasUpdate := advise.Update(onBoard)
	_, isOld := advise.LastRelease(onBoard)
	if got := advise.Assess(onBoard, offer.Latest); hasUpdate || !isOld || got.Status != advise.Unknown {
		t.Errorf("got %t, %t and %+v", hasUpdate, isOld, got)
	}
}

func TestNoCrossFlashForAProtocolThatTheCardMayHave(t *testing.T) {
	for _, board := range []string{"HP_0280210019", "ORC1090120019"} {
		plan := advise.For(sticker(board), offer.Ethernet)
		mustSay(t, plan, "unknown", "plan -d DEV", "there is a cross-flash", "!fwkit flash")
	}
	const toFCB = "fwkit flash -d DEV stock:MCX354A-FCB --allow psid-change"
	mustRun(t, sticker("649281-B21"), "ethernet,latest", toFCB+"; fwkit config -d DEV --port-type eth")

	running := sticker("ORC1090120019")
	running.Adapter.Ports = ports("Ethernet", "Ethernet")
	mustRun(t, running, "ethernet", "")

	silent := mirror.Spec("ORC1090120019")
	silent.INI = nil
	silent.Tables = []fwimage.Table{{{Address: 4, Mask: 1}}, {{Address: 8, Mask: 1}}}
	read := holding(silent, nil)
	read.Adapter.Ports = ports("InfiniBand", "InfiniBand")
	read.Mstconfig = linkTypes("VPI(3)")
	mustRun(t, read, "ethernet", "fwkit config -d 04:00.0 --port-type eth")
}

func TestNo10GbEBoardIsOfferedAQSFPFeature(t *testing.T) {
	for _, goal := range goals("infiniband,56gbe,optics") {
		if got := advise.Assess(sticker("MCX312A-XCB_A2-A6"), goal); got.Status != advise.Cannot {
			t.Errorf("got %+v", got)
		}
	}
}

func TestWhatMaySpareOrNeedABurnIsSaid(t *testing.T) {
	mustSay(t, advise.For(sticker("MCX354A-FCCT"), offer.Ethernet56).Notes, "no burn", "ethtool")
	mustSay(t, advise.For(sticker("MCX354A-QCBT"), offer.Ethernet).Notes, "stops at 10GbE", "40gbe")
	mustSay(t, advise.For(sticker("MCX311A-XCAT"), offer.Latest).Steps[0].Risk, "not failsafe", "!Low")
	mustSay(t, advise.For(sticker("764285-B21"), offer.Ethernet56), "!no burn")
}

func TestAnUnreadCardKeepsItsFirmware(t *testing.T) {
	c := advise.OfPSID("MT_1090111019", fwimage.ConnectX3Pro, fwimage.Version{Major: 2, Minor: 42, Subminor: 5000})
	mustRun(t, c, "56gbe", "fwkit flash -d DEV --profile 56gbe")
	mustSay(t, advise.Assess(c, offer.SRIOV), "!SR-IOV is turned on")
	c.Release = mstflint.Release{Major: 4, Minor: 31}
	mustSay(t, advise.For(c, offer.Ethernet), "--port-type eth", "!port_type_array")
}

func TestSRIOVNeedsAVirtualFunction(t *testing.T) {
	c := holding(mirror.Spec("MCX354A-FCCT"), nil)
	c.Stored = stored.Settings{
		Status:  stored.Present,
		Records: stored.Records{}.With(stored.Values{stored.SRIOVOn: 1}, nil),
	}
	mustRun(t, c, "sriov", "fwkit config -d 04:00.0 --vfs 8")
}

func TestACrossFlashedDellIsStillADell(t *testing.T) {
	older := mirror.Spec("MCX354A-FCCT")
	older.Version.Minor = 36
	c := holding(older, imageOf(mirror.Spec("03CYRK")))
	mustSay(t, advise.For(c, offer.Latest), "made for another board", "!Low.")
	mustSay(t, advise.For(c, offer.Ethernet), "receive polarity", "MCX314A-BCC")
	mustSay(t, advise.Assess(c, offer.InfiniBand), "the untried patch", "!cross-flash")
	mustSay(t, advise.Trials(c), "only if the ports still stay Polling")
}
