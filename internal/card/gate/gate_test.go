package gate

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/source"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
	"fwkit/profiles"
)

func board(name string, edits ...inicfg.Edit) testimage.Spec {
	b, _ := profiles.LookupBoard(name)
	return testimage.OfOtherBuild(judge.Must(b.Config.Apply(edits)).Bytes())
}

func stock(edits ...inicfg.Edit) testimage.Spec { return board("mcx354a-fcc", edits...) }

func set(key string, value inicfg.Value) inicfg.Edit {
	return inicfg.Edit{Section: inicfg.Describe("", key).Section, Key: key, Value: value}
}

func load(spec testimage.Spec) *source.Source { return source.OfImage("image", spec.Image()) }

func cardOf(spec testimage.Spec) Card {
	return Card{
		Hardware: mstflint.Hardware{Hardware: spec.Hardware[0], FlashSize: 2 << 20},
		PSID:     spec.PSID, Version: spec.Version, Queried: true, Image: load(spec),
	}
}

// Each case differs from a passing one in one way, and must give just one finding.
func TestEachCheckFiresAlone(t *testing.T) {
	type change = func(card *Card, image *testimage.Spec)
	edit := func(e inicfg.Edit) change { return func(_ *Card, image *testimage.Spec) { *image = stock(e) } }
	for name, c := range map[string]struct {
		want   Name
		change change
	}{
		"sample":         {Sample, func(_ *Card, i *testimage.Spec) { i.Hardware[0].ID = testimage.SampleHardwareID }},
		"too large":      {TooLarge, func(_ *Card, i *testimage.Spec) { i.Code[0] = make([]byte, 0xfe000) }},
		"small flash":    {TooLarge, func(c *Card, _ *testimage.Spec) { c.Hardware.FlashSize = 32 << 10 }},
		"other chip":     {WrongChip, func(c *Card, _ *testimage.Spec) { c.Hardware.ID = 0x1f5 }},
		"no chip list":   {WrongChip, func(c *Card, i *testimage.Spec) { c.Hardware.ID, i.Hardware = 0x1f5, nil }},
		"other revision": {WrongChip, func(c *Card, _ *testimage.Spec) { c.Hardware.Revision = 1 }},
		"ConnectX-2":     {WrongChip, func(_ *Card, i *testimage.Spec) { i.DeviceID, i.ROM = 26428, testimage.ROM(26428, "PXE") }},
		"foreign ROM":    {WrongChip, func(_ *Card, i *testimage.Spec) { i.ROM = testimage.ROM(4099, "PXE") }},
		"no backup":      {NoBackup, func(c *Card, _ *testimage.Spec) { c.BackupErr = errors.New("disk full") }},
		"no hw query":    {Unreadable, func(c *Card, _ *testimage.Spec) { c.HardwareErr = errors.New("no answer") }},
		"PSID":           {PSIDChange, func(_ *Card, i *testimage.Spec) { i.PSID = "OTHER" }},
		"wiring":         {Wiring, edit(set("eth_rx_lane_polarity_port1", "1"))},
		"clock":          {Clock, edit(set("core_f", "61"))},
		"header words":   {Clock, func(_ *Card, i *testimage.Spec) { i.HeaderWords[2] = 1 }},
		"flash":          {Flash, edit(set("log_flashdev_size", "22"))},
		"ports":          {PortCount, edit(set("num_of_ports", "One_Port"))},
		"downgrade":      {Downgrade, func(_ *Card, i *testimage.Spec) { i.Version.Subminor-- }},
		"not failsafe":   {NonFailsafe, func(_ *Card, i *testimage.Spec) { i.NonFailsafe = true }},
		"not queried":    {NonFailsafe, func(c *Card, _ *testimage.Spec) { c.Queried = false }},
		"no ROM":         {ROMLoss, func(_ *Card, i *testimage.Spec) { i.ROM = nil }},
		"other ROM type": {ROMLoss, func(_ *Card, i *testimage.Spec) { i.ROM = testimage.ROM(4103, "UEFI") }},
		"marked":         {TextOnly, edit(inicfg.Edit{Section: "IB", Key: "do_sense", Value: "true", TextOnly: true})},
		"drift":          {TextOnly, func(_ *Card, i *testimage.Spec) { i.Tables[1][0].Value ^= 1 << 25 }},
		"PCI id":         {WrongChip, edit(set("hca_header_device_id", "0x1234"))},
		"unmarked text":  {TextOnly, edit(set("do_sense", "true"))},
		"unknown bits":   {TextOnly, func(_ *Card, i *testimage.Spec) { i.Tables[1][0].Value ^= 1 << 5 }},
		"added wiring": {Wiring, func(_ *Card, i *testimage.Spec) {
			*i = stock(set("ref_clk_to_use", "1"))
			i.Tables[1][0].Value ^= 1 << 5
		}},
		"unknown bits beside a label": {TextOnly, func(_ *Card, i *testimage.Spec) {
			*i = stock(set("Description", "mine"))
			i.Tables[1][0].Value ^= 1 << 5
		}},
		"wiring behind a broken text": {Wiring, func(_ *Card, i *testimage.Spec) {
			*i = stock(set("gpio_mode1", "5"))
			i.INI = append(i.INI, "edited by me\n"...)
		}},
		"wiring behind no text": {Wiring, func(_ *Card, i *testimage.Spec) {
			*i = stock(set("gpio_mode1", "5"))
			i.INI = nil
		}},
		"wiring behind a repeated key": {Wiring, func(_ *Card, i *testimage.Spec) {
			*i = stock(set("gpio_mode1", "5"))
			i.INI = append(i.INI, "[IB]\nx = 1\nx = 2\n"...)
			i.Version.Subminor++
		}},
		"pad":         {SettingsLoss, func(_ *Card, i *testimage.Spec) { i.ConfigPad = 1 }},
		"erase block": {SettingsLoss, func(_ *Card, i *testimage.Spec) { i.Code[0] = make([]byte, 0xf0000) }},
	} {
		card, image := cardOf(stock()), stock()
		c.change(&card, &image)
		if slices.Contains([]string{"wiring", "clock", "flash", "ports"}, name) {
			image.Version.Subminor++ // the test images compile no such key
		}
		verdict := Check(card, load(image))
		if got := verdict.Blocking(); !slices.Equal(got, []Name{c.want}) {
			t.Errorf("%s: %v", name, verdict.Findings)
		}
		verdict.Allow(slices.DeleteFunc(Overridable(), func(n Name) bool { return n == c.want }))
		if len(verdict.Blocking()) == 0 {
			t.Errorf("%s: another name overrides it", name)
		}
		verdict.Allow([]Name{c.want})
		if passes := len(verdict.Blocking()) == 0; passes != slices.Contains(Overridable(), c.want) {
			t.Errorf("%s: with its own name it passes: %v", name, passes)
		}
	}
}

func TestUpdateWithNoTextPasses(t *testing.T) {
	update := stock(set("gpio_mode1", "5"))
	update.INI = nil
	update.Version.Subminor++
	if verdict := Check(cardOf(stock()), load(update)); len(verdict.Findings) > 0 {
		t.Errorf("%+v", verdict)
	}
}

func TestDamagedImageIsRefused(t *testing.T) {
	data := stock().Build()
	data[0x23]++
	if got := Check(cardOf(stock()), source.OfImage("image", judge.Must(fwimage.Parse(data)))).Blocking(); !slices.Equal(got, []Name{Damaged}) {
		t.Error(got)
	}
}

func TestUpdatePassesWithKeysThatOneSideStates(t *testing.T) {
	update := stock(set("ref_clk_to_use", "0"), inicfg.Edit{Section: "ADAPTER", Key: "nv_cfg_en", Unset: true})
	update.Version.Subminor++
	verdict := Check(cardOf(stock()), load(update))
	if len(verdict.Findings) > 0 || !strings.Contains(strings.Join(verdict.Notes, ""), "nv_cfg_en, ref_clk_to_use") {
		t.Errorf("%+v", verdict)
	}
}

func TestCrossFlashedCardIsJudgedByItsOldestBackup(t *testing.T) {
	dell := board("dell-mcx384a")
	first := Check(cardOf(dell), load(stock()))
	if !slices.Equal(first.Blocking(), []Name{PSIDChange, Wiring, Clock, Flash}) || !strings.Contains(first.Findings[0].Consequence, "stays Polling") {
		t.Errorf("the cross-flash: %+v", first)
	}
	card := cardOf(stock())
	card.Oldest = load(dell)
	if got := Check(card, load(dell)).Blocking(); !slices.Equal(got, []Name{PSIDChange}) {
		t.Errorf("back to the board's own firmware: %v", got)
	}
	if got := Check(card, load(stock())).Blocking(); !slices.Contains(got, Wiring) {
		t.Errorf("stock again: %v", got)
	}
}
