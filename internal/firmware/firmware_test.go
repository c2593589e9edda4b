package firmware_test

import (
	"strings"
	"testing"

	"fwkit/inicfg"
	"fwkit/internal/firmware"
	"fwkit/internal/testkit/testimage"
)

const (
	traced   = "eth_rx_lane_polarity_port1"
	probable = "port_swap_en"
	unplaced = "core_f"
	polarity = "tx_lane_polarity_port1"
)

// compiled returns the image of a board whose text has these lines beside its Ethernet polarity.
func compiled(lines string) testimage.Spec {
	text := "[IB]\neth_tx_lane_polarity_port1 = 0xf\n" + strings.ReplaceAll(lines, ", ", "\n") + "\n"
	return testimage.OfINI([]byte(text))
}

// retexted has the bits of one text, and another text.
func retexted(bits, text string) testimage.Spec {
	spec := compiled(bits)
	spec.INI = []byte("[IB]\neth_tx_lane_polarity_port1 = 0xf\n" + strings.ReplaceAll(text, ", ", "\n") + "\n")
	return spec
}

func withoutText(spec testimage.Spec) testimage.Spec {
	spec.INI = nil
	return spec
}

func newer(spec testimage.Spec) testimage.Spec {
	spec.Version.Subminor++
	return spec
}

func open(spec testimage.Spec) *firmware.Firmware { return firmware.OfImage("", spec.Image()) }

func TestSetting(t *testing.T) {
	const mark = ";; fwkit text-only v1: [IB] core_f,compiled from: 60"
	for name, c := range map[string]struct {
		image testimage.Spec
		key   string
		from  firmware.From
		value inicfg.Value
	}{
		"a known place":               {compiled(traced + "=5"), traced, firmware.Bits, "5"},
		"the bits win":                {retexted(traced+"=5", traced+"=1"), traced, firmware.Bits, "5"},
		"no place":                    {compiled("core_f=60"), unplaced, firmware.Text, "60"},
		"left out":                    {compiled(""), unplaced, firmware.Default, ""},
		"no text":                     {withoutText(compiled("core_f=60")), unplaced, firmware.Unknown, ""},
		"text-only":                   {retexted("", mark+", core_f=61"), unplaced, firmware.Text, "60"},
		"a dropped place":             {retexted(probable+"=1", probable+"=0"), probable, firmware.Unknown, ""},
		"stated twice, with a place":  {retexted(traced+"=5", traced+"=1, "+traced+"=5"), traced, firmware.Bits, "5"},
		"stated twice, with no place": {retexted("", "core_f=60, core_f=61"), unplaced, firmware.Unknown, ""},
		"in two sections":             {retexted("", "core_f=60, [PLL], core_f=61"), unplaced, firmware.Unknown, ""},
	} {
		if got := open(c.image).Setting(c.key); got.From != c.from || got.Value != c.value {
			t.Errorf("%s: %+v", name, got)
		}
	}
	if signs := open(retexted(traced+"=5", traced+"=1, "+traced+"=5")).Doctored(); signs != nil {
		t.Errorf("the bits do not decide between two values: %v", signs)
	}
}

func TestDiff(t *testing.T) {
	const mark = ";; fwkit text-only v1: [IB] core_f,compiled from: 60"
	const twice = "core_f=60, core_f=61"
	for name, c := range map[string]struct {
		old, new testimage.Spec
		want     firmware.Change
	}{
		"other bits":                    {compiled(traced + "=5"), compiled(traced + "=1"), firmware.Changed},
		"other bits, with no text":      {compiled(""), withoutText(compiled(probable + "=1")), firmware.Changed},
		"bits set by hand":              {compiled(""), retexted(probable+"=1", ""), firmware.Changed},
		"a probable place in an update": {compiled(""), newer(retexted(probable+"=1", "")), firmware.Doubtful},
		"another text":                  {compiled("core_f=60"), compiled("core_f=61"), firmware.Changed},
		"a second value":                {compiled("core_f=60"), retexted("", twice), firmware.TextOnly},
		"one text is silent":            {compiled("core_f=60"), compiled(""), firmware.OneSided},
		"the default is written down":   {compiled(""), compiled(probable + "=0"), firmware.TextOnly},
		"a marked key":                  {compiled("core_f=60"), retexted("", mark+", core_f=61"), firmware.TextOnly},
		"Ethernet's polarity":           {compiled(""), compiled(polarity + "=0xf"), firmware.CopiedPolarity},
		"and back":                      {compiled(polarity + "=0xf"), compiled(""), firmware.LostPolarity},
		"another polarity":              {compiled(""), compiled(polarity + "=5"), firmware.Changed},
	} {
		if got := firmware.Diff(open(c.old), open(c.new)); len(got) != 1 || got[0].Change != c.want {
			t.Errorf("%s: %+v", name, got)
		}
		if got := firmware.Diff(open(c.new), open(c.new)); got != nil {
			t.Errorf("%s: an image differs from itself: %+v", name, got)
		}
	}
}
