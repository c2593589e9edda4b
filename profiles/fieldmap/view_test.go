package fieldmap_test

import (
	"slices"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
	"fwkit/profiles"
	"fwkit/profiles/fieldmap"
)

func textOf(image *fwimage.Image) *inicfg.Document {
	return judge.Must(inicfg.Parse(judge.Must(image.INI())))
}

func bind(image *fwimage.Image, maps ...*fieldmap.Map) *fieldmap.View {
	return fieldmap.Bind(image, textOf(image), maps...)
}

func boardSpec(name string) testimage.Spec {
	board, _ := profiles.LookupBoard(name)
	return testimage.OfINI(board.Config.Bytes())
}

// otherBuild has every word of the map, and code that the map does not know.
func otherBuild(name string) testimage.Spec {
	spec := boardSpec(name)
	spec.Code = testimage.Default().Code
	return spec
}

func wordOf(tables []fwimage.Table, key string) *fwimage.Word {
	place := testimage.PlaceOf(key)
	table := tables[place.Table-1]
	return &table[slices.IndexFunc(table, func(w fwimage.Word) bool { return w.Address == place.Address })]
}

func set(key string, value inicfg.Value) fieldmap.Wish {
	return fieldmap.Wish{Edit: inicfg.Edit{Section: inicfg.Describe("", key).Section, Key: key, Value: value}}
}

func TestRealImageAgreesWithTheBuiltinMap(t *testing.T) {
	image := judge.Must(fwimage.Parse(judge.RealImage(t)))
	view := bind(image)
	if view.Located() != 128 || len(view.Drift()) > 0 {
		t.Errorf("%d keys located, drift %v", view.Located(), view.Drift())
	}
	if got, want := len(slices.Collect(view.Fields())), len(fieldmap.Builtin()[0].Fields()); got != want {
		t.Errorf("%d of %d fields have their word and mask", got, want)
	}
	if len(fieldmap.Bind(image, nil).Maps()) != 1 {
		t.Errorf("without its text, the build %s does not confirm the map", fieldmap.BuildOf(image))
	}
}

func TestMapIsTrustedOnlyWhereConfirmed(t *testing.T) {
	for name, c := range map[string]struct {
		change  func(*testimage.Spec)
		trusted bool
		drift   int
	}{
		"as built":           {func(*testimage.Spec) {}, true, 0},
		"one word disagrees": {func(s *testimage.Spec) { testimage.SetField(s.Tables, testimage.PlaceOf("gpio_mode1"), 1) }, true, 1},
		"the plain chip":     {func(s *testimage.Spec) { s.DeviceID = 4099 }, true, 0},
		"ConnectX-2":         {func(s *testimage.Spec) { s.DeviceID = 26428 }, false, 0},
		"no telling values":  {func(s *testimage.Spec) { s.INI = []byte("[IB]\nport1_802_3ap_cr4_enable = true\n") }, false, 0},
		"another layout": {func(s *testimage.Spec) {
			for i := range s.Tables[1] {
				s.Tables[1][i].Value ^= s.Tables[1][i].Mask
			}
		}, false, 0},
	} {
		spec := otherBuild("dell-mcx384a")
		c.change(&spec)
		if view := bind(spec.Image()); (view.Located() > 0) != c.trusted || len(view.Drift()) != c.drift {
			t.Errorf("%s: %d located, drift %v", name, view.Located(), view.Drift())
		}
	}
	spec := boardSpec("dell-mcx384a")
	wordOf(spec.Tables, "port1_802_3ap_cr4_enable").Mask |= 1
	if _, located := bind(spec.Image()).Read("port1_802_3ap_cr4_enable"); located {
		t.Error("a field is used although its word has another mask")
	}
}

func TestInferredFieldIsWrittenOnlyWhereTheImageConfirmsIt(t *testing.T) {
	view := bind(judge.Must(fwimage.Parse(judge.RealImage(t))))
	for key, want := range map[string]bool{
		"force_tx7_ob_bias": true, "hca_header_class_code": true, "force_rx7_ffe_tap0": true,
		"force_tx3_ob_bias":           false, // not stated
		"force_tx7_ob_preemp_post":    false, // zero agrees too easily
		"nego_eth_rx1_slicer1_enable": false, // its neighbour has the same value
	} {
		if got := judge.Must(view.Compile([]fieldmap.Wish{set(key, "3")})); (got.View != nil) != want {
			t.Errorf("%s: %v", key, got.Obstacles)
		}
	}
}

func TestBadMapsNameTheLine(t *testing.T) {
	const head = "fwkit-map 1\nchip ConnectX-3\n"
	for text, want := range map[string]string{
		"[IB]\n": "not a field map", "fwkit-map 3\n": "upgrade", "fwkit-map 1\n": "chip",
		head + "field a 1 0x10 0xff 4 8 observed":                                  "line 3: table 1, 0x10, bits 4-11 lies outside",
		head + "field a 1 0x10 0xff 30 8 observed":                                 "do not fit",
		head + "field a 1 0x10 0xff 0 8 guessed":                                   "guessed",
		head + "field a 1 0x10 0xff 0 8 vendor\nfield b 1 0x10 0xff 7 1 vendor":    "line 4: table 1, 0x10, bit 7 overlaps",
		head + "member m a 0 0xff 0 8 vendor\narray x m 1 0 4 4000000000 # a bomb": "more than",
	} {
		if _, err := fieldmap.Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestLaterWishForAKeyCounts(t *testing.T) {
	image := boardSpec("dell-mcx384a").Image()
	compiled := judge.Must(bind(image).Compile([]fieldmap.Wish{set("gpio_mode1", "1"), set("gpio_mode1", textOf(image).Value("gpio_mode1"))}))
	if !slices.EqualFunc(compiled.View.Tables(), image.Tables(), slices.Equal) {
		t.Errorf("drift: %v", compiled.View.Drift())
	}
}
