package advise_test

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/advise"
	"fwkit/internal/build"
	"fwkit/internal/card"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/finding"
	"fwkit/internal/firmware"
	"fwkit/internal/library"
	"fwkit/internal/offer"
	"fwkit/internal/source"
	"fwkit/internal/stored"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/mirror"
	"fwkit/internal/testkit/testimage"
	"fwkit/psid"
)

func sticker(name string) advise.Subject { return advise.OfBoard(judge.Must(psid.Resolve(name))) }

func imageOf(spec testimage.Spec) *firmware.Firmware {
	return firmware.OfImage("card.bin", spec.Image())
}

// holding returns a card at 04:00.0 whose image was read. The library has every stock image.
func holding(spec testimage.Spec, oldest *firmware.Firmware) advise.Subject {
	c := advise.OfState(card.State{Firmware: imageOf(spec), Oldest: oldest})
	c.Device = "04:00.0"
	c.Stock.Stock = func(board string) ([]byte, error) { return mirror.Spec(board).Build(), nil }
	return c
}

func ports(layers ...string) []card.Port {
	var all []card.Port
	for i, layer := range layers {
		all = append(all, card.Port{Number: i + 1, LinkLayer: layer, State: "DOWN", Physical: "Polling"})
	}
	return all
}

func linkTypes(value string) mstflint.Settings {
	return mstflint.Settings{"LINK_TYPE_P1": value, "LINK_TYPE_P2": value}
}

func commands(steps []advise.Step) string {
	var lines []string
	for _, step := range steps {
		if step.Command.Name != "" || strings.Contains(step.Command.String(), "port_type_array") {
			lines = append(lines, strings.TrimPrefix(step.Command.String(), "sudo "))
		}
	}
	return strings.Join(lines, "; ")
}

func goals(list string) []offer.Goal {
	var all []offer.Goal
	for name := range strings.SplitSeq(list, ",") {
		all = append(all, offer.Goal(name))
	}
	return all
}

func mustRun(t *testing.T, c advise.Subject, wanted, want string) {
	t.Helper()
	plan := advise.For(c, goals(wanted)...)
	if got := commands(plan.Steps); got != want || !plan.Reached() {
		t.Errorf("%s to %s:\n got %s\nwant %s\n%+v", c.Board, wanted, got, want, plan.Goals)
	}
}

func TestRoutesFromTheSticker(t *testing.T) {
	const toFCB = "fwkit flash -d DEV stock:MCX354A-FCB --allow psid-change"
	const toFCC = "fwkit flash -d DEV stock:MCX354A-FCC --allow psid-change"
	for _, route := range [][3]string{
		{"MCX354A-FCBT", "ethernet", "fwkit config -d DEV --port-type eth"},
		{"MCX354A-FCBT", "ethernet,infiniband", "fwkit config -d DEV --port-type ib,eth"},
		{"MCX354A-FCBT", "sriov,no-rom", "fwkit config -d DEV --vfs 8 --boot-rom off"},
		{"MCX314A-BCCT", "infiniband", toFCC + "; fwkit config -d DEV --port-type ib"},
		{"MCX314A-BCCT", "ethernet", ""},
		{"MCX354A-QCBT", "40gbe", toFCB + "; fwkit config -d DEV --port-type eth"},
		{"MCX354A-QCBT", "fdr", toFCB + "; fwkit config -d DEV --port-type ib"},
		{"ISL1090110018", "latest", toFCB},
		{"MCX311A-XCAT", "sriov", "fwkit flash -d DEV stock:MCX311A-XCA --profile sriov --allow non-failsafe"},
		// A reported cross-flash comes before a patch, and the ports must stay Ethernet after it.
		{"MCX314A-BCCT", "optics", toFCC + "; fwkit config -d DEV --port-type eth"},
		{"MCX314A-BCCT", "infiniband,56gbe", strings.Replace(toFCC, " --allow", " --profile 56gbe --allow", 1) +
			"; fwkit config -d DEV --port-type ib,eth"},
		{"MCX314A-BCCT", "56gbe", "fwkit flash -d DEV stock:MCX314A-BCC --profile 56gbe"},
		{"MCX313A-BCCT", "infiniband", "fwkit flash -d DEV stock:MCX313A-BCC --profile vpi; " +
			"fwkit config -d DEV --port-type ib"},
		{"764285-B21", "56gbe", "fwkit flash -d DEV --profile 56gbe"},
		{"MCX311A-XCAT", "latest", "fwkit flash -d DEV stock:MCX311A-XCA --allow non-failsafe"},
		{"649281-B21", "latest", "fwkit flash -d DEV stock:MCX354A-FCB --allow psid-change"},
		{"03CYRK", "latest", "fwkit flash -d DEV stock:MCX314A-BCC --allow psid-change"},
	} {
		mustRun(t, sticker(route[0]), route[1], route[2])
	}
}

func TestItIsFrankWhereThereIsNoRoute(t *testing.T) {
	for _, answer := range [][4]string{
		{"MCX312B-XCCT", "infiniband", "cannot", "SFP+"},
		{"MCX311A-XCAT", "56gbe", "cannot", "SFP+"},
		{"MHQH19B-XTR", "ethernet", "cannot", "ConnectX-2"},
		{"764285-B21", "latest", "unknown", "HP's support pages"},
		{"764285-B21", "optics", "unknown", "plan -d"},
		{"08PTD1", "infiniband", "unknown", "chip"},
		{"SM_2221000001000", "infiniband", "unknown", "does not say"},
	} {
		plan := advise.For(sticker(answer[0]), offer.Goal(answer[1]))
		got := plan.Goals[0]
		if string(got.Status) != answer[2] || !strings.Contains(got.Reason, answer[3]) || len(plan.Steps) > 0 {
			t.Errorf("%v: got %+v, and %d steps", answer, got, len(plan.Steps))
		}
	}
}

func TestPortTypesFollowWhatIsStoredAndWhatRuns(t *testing.T) {
	c := holding(mirror.Spec("MCX354A-FCCT"), nil)
	c.Adapter.Ports = ports("InfiniBand", "InfiniBand")
	c.Mstconfig = linkTypes("VPI(3)")
	mustRun(t, c, "infiniband", "")
	mustRun(t, c, "ethernet", "fwkit config -d 04:00.0 --port-type eth")
	mustRun(t, c, "56gbe", "fwkit flash -d 04:00.0 --profile 56gbe; fwkit config -d 04:00.0 --port-type eth")

	c.Stored = stored.Settings{Status: stored.Present, Records: stored.OfPortTypes(stored.Ethernet)}
	mustRun(t, c, "ethernet", "")
	if got := advise.Assess(c, offer.Ethernet); got.Status != advise.CanGet || !strings.Contains(got.Reason, "reboot") {
		t.Errorf("stored, and not yet running: %+v", got)
	}
	c.BackupDir, c.Mstflint = "my backups", "flint"
	mustRun(t, c, "infiniband", "fwkit config -d 04:00.0 --port-type ib --mstflint flint --backup-dir 'my backups'")
}

func TestRoutesWithoutMstconfig(t *testing.T) {
	tooNew := holding(mirror.Spec("MCX354A-FCCT"), nil)
	tooNew.Release = mstflint.Release{Major: 4, Minor: 26}
	failing := holding(mirror.Spec("MCX354A-FCCT"), nil)
	failing.MstconfigErr = errors.New("Failed to query")
	for _, c := range []advise.Subject{tooNew, failing} {
		c.Host = card.Host{Sysfs: "/nowhere/sys"}
		mustRun(
			t,
			c,
			"ethernet",
			"sh -c 'echo options mlx4_core port_type_array=2,2 >> /nowhere/etc/modprobe.d/fwkit-mlx4.conf'",
		)
		mustRun(t, c, "no-rom", "fwkit flash -d 04:00.0 --remove-rom")
	}
}

func TestAPatchIsOnlyAdvisedWhereItCompiles(t *testing.T) {
	unmapped := mirror.Spec("764285-B21")
	unmapped.Tables = []fwimage.Table{{{Address: 4, Mask: 1}}, {{Address: 8, Mask: 1}}}
	unmapped.Code = [][]byte{[]byte("another build...")}
	got := advise.Assess(holding(unmapped, nil), offer.Ethernet56)
	if got.Status == advise.CanGet || !strings.Contains(got.Reason, "does not know where") {
		t.Errorf("got %+v", got)
	}
	plain := mirror.Spec("MCX314A-BCBT")
	plain.Tables = unmapped.Tables
	got = advise.Assess(advise.OfState(card.State{Firmware: imageOf(plain), Oldest: nil}), offer.InfiniBand)
	if got.Status != advise.Unknown || !strings.Contains(got.Reason, "fwkit fetch MCX354A-FCB") {
		t.Errorf("a plain chip at the last release: got %+v", got)
	}
}

func TestAllowNamesAreCertainOnlyWithBothImages(t *testing.T) {
	doubtOf := func(c advise.Subject) string {
		steps := advise.For(c, offer.InfiniBand).Steps
		return steps[slices.IndexFunc(steps, func(s advise.Step) bool { return s.Allow != nil })].AllowDoubt
	}
	read := holding(mirror.Spec("MCX314A-BCCT"), nil)
	notFetched := read
	notFetched.Stock.Stock = nil
	if doubtOf(read) != "" || doubtOf(notFetched) == "" || doubtOf(sticker("MCX314A-BCCT")) == "" {
		t.Errorf("got %q, %q and %q", doubtOf(read), doubtOf(notFetched), doubtOf(sticker("MCX314A-BCCT")))
	}
}

func TestTheDellGetsTheTrialsThatAreLeft(t *testing.T) {
	dell := imageOf(mirror.Spec("03CYRK"))
	onStock := func(fields map[string]uint32) advise.Subject {
		spec := mirror.Spec("MCX354A-FCCT")
		for key, value := range fields {
			testimage.SetField(spec.Tables, testimage.PlaceOf(key), value)
		}
		c := holding(spec, dell)
		c.Adapter.Ports = ports("InfiniBand", "InfiniBand")
		return c
	}
	stockHasTheClock := sticker("03CYRK")
	stockHasTheClock.Stock.Stock = func(string) ([]byte, error) {
		return onStock(map[string]uint32{"ref_clk_to_use": 1}).Firmware.Image.Bytes(), nil
	}
	fetched := sticker("03CYRK")
	fetched.Stock = onStock(nil).Stock
	for _, test := range []struct {
		want string
		card advise.Subject
	}{
		{"clock wiring", sticker("03CYRK")},
		{"clock wiring", fetched},
		{"0 clock wiring", onStock(nil)},
		{"wiring", onStock(map[string]uint32{"ref_clk_to_use": 1})},
		{"wiring", stockHasTheClock},
		{"", sticker("MCX354A-FCCT")},
	} {
		var got []string
		for _, step := range advise.Trials(test.card) {
			if strings.HasPrefix(step.Text, "Trial 0") {
				got = append(got, "0")
			} else if _, rest, isTrial := strings.Cut(step.Command.String(), "dell-mcx384a-"); isTrial {
				got = append(got, strings.Fields(rest)[0])
			}
		}
		if !slices.Equal(got, strings.Fields(test.want)) {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
	if got := advise.Assess(onStock(nil), offer.InfiniBand); got.Status != advise.CanTry {
		t.Errorf("the firmware offers InfiniBand, and the card does not link: %+v", got)
	}
}

func TestUpdate(t *testing.T) {
	for _, want := range []struct {
		psid, version, latest string
		isBehind              bool
	}{
		{psid: "MT_1170110023", version: "2.33.5220", latest: "2.42.5000", isBehind: true},
		{psid: "MT_1170110023", version: "2.42.5000", latest: "2.42.5000"},
		{psid: "HP_1380110017", version: "2.42.5000", latest: "2.42.5700", isBehind: true},
		{psid: "HP_1370110017", version: "2.42.5700", latest: "2.42.5700"},
		{psid: "DEL1110001023", version: "2.30.4212", latest: "2.30.4212"},
	} {
		version, _ := fwimage.ParseVersion(want.version)
		latest, isBehind := advise.Update(advise.OfPSID(want.psid, fwimage.ConnectX3, version))
		if latest.String() != want.latest || isBehind != want.isBehind {
			t.Errorf("%+v: got %s, %t", want, latest, isBehind)
		}
	}
}

func TestTextOnlyAdviceIsAboutTheGoal(t *testing.T) {
	afterSetting := func(board, key string) []finding.Step {
		spec := testimage.OfOtherBuild(mirror.Spec(board).INI)
		spec.Version = fwimage.Version{Major: 2, Minor: 30, Subminor: 4212}
		spec.Tables = []fwimage.Table{{{Address: 4, Mask: 1}}, {{Address: 8, Mask: 1}}}
		base := build.Base{Firmware: imageOf(spec)}
		value := inicfg.Value(strconv.FormatBool(!base.Setting(key).IsOn()))
		result := judge.Must(build.Apply(base, build.Spec{Edits: []inicfg.Edit{{Key: key, Value: value}}}))
		return advise.AfterShortfall(advise.OfFile(base.Firmware), result)
	}
	mustSay(t, afterSetting("03CYRK", "dpdp_en"), "patch card.bin --onto stock:MCX354A-FCC", "!--reference", "!--allow")
	mustSay(t, afterSetting("764285-B21", "port1_802_3ap_56kr4_enable"), "--onto stock:MCX354A-FCC", "!InfiniBand")
	mustSay(t, afterSetting("764285-B21", "eth_xfi_en"), "No command is known", "those keys", "--reference")
}

func TestNoPlanBurnsAnotherChipOrNeedsAMissingDownload(t *testing.T) {
	for _, board := range psid.Boards() {
		for _, goal := range offer.Goals() {
			plan := advise.For(advise.OfBoard(board), goal)
			if plan.Goals[0].Reason == "" || (!fwimage.Chip(board.Chip).Supported() && len(plan.Steps) > 0) {
				t.Errorf("%s to %s gives %+v", board, goal, plan)
			}
			for word := range strings.FieldsSeq(commands(plan.Steps)) {
				name, isStock := source.StockBoard(word)
				if stock, _ := library.Resolve(name); isStock && stock.Board.Chip != board.Chip {
					t.Errorf("%s to %s burns %s", board, goal, word)
				}
			}
		}
	}
}
