package fieldmap_test

import (
	"slices"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/fieldmap"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

// learntWithoutRows learns as the first release did, which knew no row from the code.
func learntWithoutRows(specs ...testimage.Spec) *fieldmap.Map {
	var references []*fieldmap.Reference
	for _, spec := range specs {
		references = append(references, judge.Must(fieldmap.NewReference(spec.Image())))
	}
	return judge.Must(fieldmap.Learn(references))
}

func TestOlderMapTakesNothingFromRowsThatItAgreesWith(t *testing.T) {
	dell := boardSpec("dell-mcx384a").Image()
	older := learntWithoutRows(boardSpec("dell-mcx384a"), boardSpec("mcx354a-fcc"), boardSpec("mcx353a-fcc"))
	alone, beside := bind(dell), bind(dell, older)
	if beside.Located() < alone.Located() || len(beside.Drift()) > 0 {
		t.Errorf("%d keys are located, and %d without the map; drift %v", beside.Located(), alone.Located(), beside.Drift())
	}
	wishes := wishesOf("dpdp_en=true do_sense=true tx_lane_polarity_port1=5 module_power_level_supported_port0=3")
	want, got := judge.Must(alone.Compile(wishes)), judge.Must(beside.Compile(wishes))
	if got.View == nil || !slices.EqualFunc(got.View.Tables(), want.View.Tables(), slices.Equal) {
		t.Errorf("the map changes the result: %v", got.Obstacles)
	}
}

func TestOlderMapOverrulesARowThatItsReferencesContradict(t *testing.T) {
	const key = "mellanox_qdr_ib_support"
	dell, vendor := boardSpec("dell-mcx384a"), elsewhere(key, 3)
	got := judge.Must(bind(dell.Image(), learntWithoutRows(dell, vendor)).Compile(wishesOf(key + "=true")))
	if got.View == nil || *wordOf(got.View.Tables(), key) != *wordOf(vendor.Tables, key) {
		t.Errorf("the references' place is not the only one that is written: %v", got.Obstacles)
	}
}

func TestOlderMapKeepsTheBitsThatARowLacks(t *testing.T) {
	dell, vendor := boardSpec("dell-mcx384a"), withBits(elsewhere("dpdp_en", 30), "dpdp_en", 1)
	got := judge.Must(bind(dell.Image(), learntWithoutRows(dell, vendor)).Compile(wishesOf("dpdp_en=true")))
	if got.View == nil || *wordOf(got.View.Tables(), "dpdp_en") != *wordOf(vendor.Tables, "dpdp_en") {
		t.Errorf("the second bit is lost: %v", got.Obstacles)
	}
}

func TestPlaceLearntByValueOverrulesARow(t *testing.T) {
	const key = "preset_tx_mask"
	dell := boardSpec("dell-mcx384a")
	row := *wordOf(dell.Tables, key)
	stated, _ := bind(dell.Image()).Read(key)
	dell.Tables[1] = append(dell.Tables[1], fwimage.Word{Address: 0x70000, Value: stated.Value, Mask: 0xffff})
	dell.Code = testimage.Default().Code
	older := judge.Must(fieldmap.Parse([]byte("fwkit-map 1\nname older\nchip ConnectX-3 Pro\n" +
		"build " + fieldmap.BuildOf(dell.Image()) + "\nfield " + key + " 2 0x70000 0xffff 0 16 by-value\n")))
	got := judge.Must(bind(dell.Image(), older).Compile(wishesOf(key + "=0x21")))
	if got.View == nil {
		t.Fatal(got.Obstacles)
	}
	tables := got.View.Tables()
	if learnt := tables[1][len(tables[1])-1]; learnt.Value != 0x21 || *wordOf(tables, key) != row {
		t.Errorf("the learnt word is %#x, and the row's %#x", learnt.Value, wordOf(tables, key).Value)
	}
}

// withMovedRows inverts every field that has one of some kinds of evidence.
func withMovedRows(spec testimage.Spec, kinds ...fieldmap.Evidence) testimage.Spec {
	for _, field := range fieldmap.Builtin()[0].Fields() {
		if slices.Contains(kinds, field.Evidence) {
			at := slices.IndexFunc(spec.Tables[field.Table-1], func(w fwimage.Word) bool { return w.Address == field.Address })
			spec.Tables[field.Table-1][at].Value ^= field.Bits()
		}
	}
	return spec
}

func TestWrongProbableRowsCostAnotherBuildNoOtherWord(t *testing.T) {
	view := bind(withMovedRows(otherBuild("dell-mcx384a"), fieldmap.Probable).Image())
	if got := obstacleTo(view, "port1_802_3ap_56kr4_enable=true hca_header_class_code=0x028000"); got != "" {
		t.Error(got)
	}
	if len(view.Doubts()) == 0 {
		t.Error("the contradiction is not reported")
	}
}

func TestPublishedRowsStayWhereTheRowsFromTheCodeHaveMoved(t *testing.T) {
	spec := withMovedRows(otherBuild("dell-mcx384a"), fieldmap.Probable, fieldmap.Traced)
	// Few telling words are left, and one word agrees by chance.
	for _, field := range fieldmap.Builtin()[0].Fields() {
		if field.Table == 2 && field.Address >= 0x33290 && field.Address < 0x33700 {
			spec.Tables[1] = slices.DeleteFunc(spec.Tables[1], func(w fwimage.Word) bool { return w.Address == field.Address })
		}
	}
	view := bind(withBits(spec, "eth_xfi_en", 1).Image())
	if got := obstacleTo(view, "port1_802_3ap_56kr4_enable=true"); got != "" {
		t.Error(got)
	}
	if got := obstacleTo(view, "mellanox_qdr_ib_support=true"); !strings.Contains(got, "nothing confirms") {
		t.Errorf("a row from the code is written: %q", got)
	}
}
