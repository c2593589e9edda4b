package profiles_test

import (
	"errors"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/fieldmap"
	"fwkit/internal/firmware"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
	"fwkit/profiles"
)

func wantValues(t *testing.T, result *profiles.Result, assignments string) {
	t.Helper()
	layers := fieldmap.Open(result.Image)
	for _, e := range edits(assignments) {
		if !layers.View.Holds(e.Key, e.Value) {
			held := firmware.OfLayers("", layers).Setting(e.Key).Value
			t.Errorf("%s is %s, want %s", e.Key, held, e.Value)
		}
	}
	if signs := layers.Doctored(); len(signs) > 0 {
		t.Errorf("%+v", signs)
	}
}

func TestWiringTakesTheVoltagePinOnlyWithClockAllowed(t *testing.T) {
	stock := boardSpec("mcx354a-fcc").Image()
	request := profiles.Request{Wiring: boardText("dell-mcx384a", "eth_tx_lane_polarity_port2=0x5")}
	_, err := profiles.Apply(stock, request)
	guard, refused := errors.AsType[*profiles.GuardError](err)
	if !refused || len(guard.Categories) != 1 || guard.Categories[0] != inicfg.Clock {
		t.Fatal(err)
	}
	request.Allow = guard.Categories
	result := judge.Must(profiles.Apply(stock, request))
	wantValues(t, result, `vdd_change_to_1_offset=4 gpio_mode0=0x0580401e gpio_default_val=0x0928600f port_swap_en=1
		ref_clk_to_use=1 pcie_tx_polarity=0 tx_lane_polarity_port1=0xf tx_lane_polarity_port2=0x5`)
	if !says(result.Warnings, "pcie_tx_polarity differs too, and is left alone") {
		t.Errorf("%q", result.Warnings)
	}
}

func TestWiringGoesByTheBits(t *testing.T) {
	drifted := boardSpec("mcx354a-fcc")
	testimage.SetField(drifted.Tables, testimage.PlaceOf("gpio_mode1"), 1)
	testimage.SetField(drifted.Tables, testimage.PlaceOf("port_swap_en"), 1) // which the text leaves out
	result := judge.Must(profiles.Apply(drifted.Image(), profiles.Request{Wiring: boardText("mcx354a-fcc", "")}))
	wantValues(t, result, "gpio_mode1=0x08000001 port_swap_en=0")

	// Only the other board's image shows the clock that its text leaves out.
	target := vendorImage("mcx354a-fcc", "ref_clk_to_use=1").Image()
	_, err := profiles.Apply(target, profiles.Request{Wiring: boardText("mcx354a-fcc", "")})
	if !errors.As(err, new(*profiles.WiringError)) {
		t.Errorf("an unknown default is taken for known: %v", err)
	}
	result = judge.Must(profiles.Apply(target, profiles.Request{WiringImage: boardSpec("mcx354a-fcc").Image()}))
	wantValues(t, result, "ref_clk_to_use=0")
}

func TestWiringIsRefused(t *testing.T) {
	drifted := boardSpec("dell-mcx384a")
	testimage.SetField(drifted.Tables, testimage.PlaceOf("gpio_mode1"), 1)
	stale := judge.Must(fwimage.Parse(testimage.WithStaleSize(boardSpec("dell-mcx384a").Build())))
	hawk := vendorImage("mcx354a-fcc", "ext_phy_board_port1=HAWK3").Image()
	sources := map[string]*fwimage.Image{"drift": drifted.Image(), "stale": stale, "cannot be compiled": hawk}
	for want, image := range sources {
		request := profiles.Request{WiringImage: image, Allow: inicfg.Categories()}
		_, err := profiles.Apply(boardSpec("mcx354a-fcc").Image(), request)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", want, err)
		}
	}
}

func TestNothingAllowsWhatNoBoardCanWorkWith(t *testing.T) {
	for assignments, want := range map[string]string{
		"gpio_mode0=0x0580401e":                   "pin 7 raises the core voltage",
		"vdd_change_to_1_offset=8":                "pin 8 raises the core voltage",
		"tx_logic_0_serdes=1":                     "both use SerDes 1",
		"tx_logic_0_serdes=1 tx_logic_1_serdes=0": "",
	} {
		request := profiles.Request{Edits: edits(assignments), Allow: inicfg.Categories()}
		_, err := profiles.Apply(boardSpec("mcx354a-fcc").Image(), request)
		if (err == nil) != (want == "") || (err != nil && !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: %v", assignments, err)
		}
	}
}

func TestDellTrials(t *testing.T) {
	trial := func(name string, spec testimage.Spec) (*profiles.Result, error) {
		request := patches(name)
		request.Allow = []inicfg.Category{inicfg.Wiring}
		return profiles.Apply(spec.Image(), request)
	}
	stock := boardSpec("mcx354a-fcc")
	first := judge.Must(trial("dell-mcx384a-clock", stock))
	changed := firmware.Diff(firmware.OfImage("", stock.Image()), firmware.OfImage("", first.Image))
	if len(changed) != 1 || len(first.Notes) > 0 {
		t.Errorf("trial 1 changes %+v, and notes %q", changed, first.Notes)
	}
	wantValues(t, judge.Must(trial("dell-mcx384a-wiring", stock)), `ref_clk_to_use=1 gpio_mapping_ncsi=1 port_swap_en=1
		gpio_mode0=0x05d042fe eth_rx_lane_polarity_port1=0xf config_pca9536=1 pca9536_dir=0 pca9536_init_val=3
		tx_lane_polarity_port1=0xf pcie_tx_polarity=0 vdd_change_to_1_offset=7 gpio_default_val=0x0f787f1f`)

	holding := boardSpec("mcx354a-fcc")
	testimage.SetField(holding.Tables, testimage.PlaceOf("ref_clk_to_use"), 1)
	notes := judge.Must(trial("dell-mcx384a-clock", holding)).Notes
	if !says(notes, "already, so the clock is not the cause") {
		t.Errorf("%q", notes)
	}
	for _, name := range []string{"dell-mcx384a-clock", "dell-mcx384a-wiring"} {
		if _, err := profiles.Apply(stock.Image(), patches(name)); !errors.As(err, new(*profiles.GuardError)) {
			t.Errorf("%s needs nothing allowed: %v", name, err)
		}
		for _, other := range []testimage.Spec{boardSpec("dell-mcx384a"), vendorImage("mcx354a-fcc", "gpio_pull_up=1")} {
			if _, err := trial(name, other); err == nil || !strings.Contains(err.Error(), "only for the stock image") {
				t.Errorf("%s on another base: %v", name, err)
			}
		}
	}
}
