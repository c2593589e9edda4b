package fieldmap_test

import (
	"slices"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/fieldmap"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
	"fwkit/profiles"
)

func textOf(image *fwimage.Image) *inicfg.Document {
	text := judge.Must(image.INI())
	return judge.Must(inicfg.Parse(text))
}

func bind(image *fwimage.Image, maps ...*fieldmap.Map) *fieldmap.View {
	return fieldmap.Bind(image, textOf(image), maps...)
}

// boardSpec describes an image of a built-in board, of a build that the map knows.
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

// wordOf returns the word in which the built-in map places a key.
func wordOf(tables []fwimage.Table, key string) *fwimage.Word {
	place := testimage.PlaceOf(key)
	table := tables[place.Table-1]
	index := slices.IndexFunc(table, func(w fwimage.Word) bool { return w.Address == place.Address })
	return &table[index]
}

// set wishes for a value of a key, in the key's usual section.
func set(key string, value inicfg.Value) fieldmap.Wish {
	return fieldmap.Wish{Edit: inicfg.Edit{Section: inicfg.Describe("", key).Section, Key: key, Value: value}}
}

func TestRealImageAgreesWithTheBuiltinMap(t *testing.T) {
	image := judge.Must(fwimage.Parse(judge.RealImage(t)))
	view := bind(image)
	if view.Located() != 128 || len(view.Drift()) > 0 {
		t.Errorf("%d keys located, drift %v", view.Located(), view.Drift())
	}
	got := len(slices.Collect(view.Fields()))
	want := len(fieldmap.Builtin()[0].Fields())
	if got != want {
		t.Errorf("%d of %d fields have their word and mask", got, want)
	}
	if len(fieldmap.Bind(image, nil).Maps()) != 1 {
		t.Errorf("without its text, the build %s does not confirm the map", fieldmap.BuildOf(image))
	}
}

func TestMapIsTrustedOnlyWhereConfirmed(t *testing.T) {
	cases := map[string]struct {
		change  func(*testimage.Spec)
		trusted bool
		drift   int
	}{
		"as built": {change: func(*testimage.Spec) {}, trusted: true},
		"one word disagrees": {
			change:  func(s *testimage.Spec) { testimage.SetField(s.Tables, testimage.PlaceOf("gpio_mode1"), 1) },
			trusted: true,
			drift:   1,
		},
		"ConnectX-3 without Pro": {change: func(s *testimage.Spec) { s.DeviceID = 4099 }, trusted: true},
		"ConnectX-2":             {change: func(s *testimage.Spec) { s.DeviceID = 26428 }},
		"no distinctive values": {
			change: func(s *testimage.Spec) { s.INI = []byte("[IB]\nport1_802_3ap_cr4_enable = true\n") },
		},
		"another layout": {change: func(s *testimage.Spec) {
			for i := range s.Tables[1] {
				s.Tables[1][i].Value ^= s.Tables[1][i].Mask
			}
		}},
	}
	for name, c := range cases {
		spec := otherBuild("dell-mcx384a")
		c.change(&spec)
		view := bind(spec.Image())
		if trusted := view.Located() > 0; trusted != c.trusted {
			t.Errorf("%s: trusted is %t, want %t", name, trusted, c.trusted)
		}
		if drift := view.Drift(); len(drift) != c.drift {
			t.Errorf("%s: the drift is %v, want %d keys", name, drift, c.drift)
		}
	}
}

func TestFieldIsNotUsedInAWordWithAnotherMask(t *testing.T) {
	spec := boardSpec("dell-mcx384a")
	wordOf(spec.Tables, "port1_802_3ap_cr4_enable").Mask |= 1
	if _, located := bind(spec.Image()).Read("port1_802_3ap_cr4_enable"); located {
		t.Error("a field is used although its word has another mask")
	}
}

func TestInferredFieldIsWrittenOnlyWhereTheImageConfirmsIt(t *testing.T) {
	view := bind(judge.Must(fwimage.Parse(judge.RealImage(t))))
	wantCompiled := map[string]bool{
		"force_tx7_ob_bias":           true,
		"hca_header_class_code":       true,
		"force_rx7_ffe_tap0":          true,
		"force_tx3_ob_bias":           false, // The text does not state it.
		"force_tx7_ob_preemp_post":    false, // It is zero, which agrees too easily.
		"nego_eth_rx1_slicer1_enable": false, // Its neighbour has the same value.
	}
	for key, want := range wantCompiled {
		result := judge.Must(view.Compile([]fieldmap.Wish{set(key, "3")}))
		if compiled := result.View != nil; compiled != want {
			t.Errorf("%s: compiled is %t, want %t; the obstacles are %v", key, compiled, want, result.Obstacles)
		}
	}
}

func TestBadMapsNameTheLine(t *testing.T) {
	const (
		head          = "fwkit-map 1\nchip ConnectX-3\n"
		withReference = head + "reference 1 A\n"
	)
	cases := []struct{ text, want string }{
		{"[IB]\n", "not a field map"},
		{"fwkit-map 4\n", "upgrade"},
		{"fwkit-map 1\n", "chip"},
		{head + "field a 1 0x10 0xff 4 8 observed", "line 3: table 1, 0x10, bits 4-11 lies outside"},
		{head + "field a 1 0x10 0xff 30 8 observed", "do not fit"},
		{head + "field a 1 0x10 0xff 0 8 guessed", "guessed"},
		{head + "field a 1 0x10 0xff 0 8 vendor\nfield b 1 0x10 0xff 7 1 vendor", "line 4: table 1, 0x10, bit 7 overlaps"},
		{head + "member m a 0 0xff 0 8 vendor\narray x m 1 0 4 4000000000 # far too many fields", "more than"},
		{head + "colour blue", `line 3: a line of a map cannot start with "colour"`},
		{head + "default a 1 2", `the line should end before "2"`},
		{head + "values IB a 1@1", `a "reference" line must come before`},
		{head + "reference 1 A%2", "two hexadecimal digits"},
		{withReference + "reference 3 B", "must be numbered from 1"},
		{withReference + "values IB a true", `"true" is not a value followed by @`},
		{withReference + "values IB a true@2", `"true@2" is not a value followed by @`},
		{withReference + "group\nkey a", `a "values" line for a must come before`},
		{withReference + "values IB a 1@1\nkey a", `a "group" line must come before`},
	}
	for _, c := range cases {
		_, err := fieldmap.Parse([]byte(c.text))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q gives the error %v, want one with %q", c.text, err, c.want)
		}
	}
}

func TestLaterWishForAKeyCounts(t *testing.T) {
	image := boardSpec("dell-mcx384a").Image()
	original := textOf(image).Value("gpio_mode1")
	changeAndChangeBack := []fieldmap.Wish{set("gpio_mode1", "1"), set("gpio_mode1", original)}
	compiled := judge.Must(bind(image).Compile(changeAndChangeBack))
	if !slices.EqualFunc(compiled.View.Tables(), image.Tables(), slices.Equal) {
		t.Errorf("the tables changed, and the drift is %v", compiled.View.Drift())
	}
}
