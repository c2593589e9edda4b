package fieldmap_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/fieldmap"
	"fwkit/internal/stamp"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/simvendor"
	"fwkit/internal/testkit/testimage"
)

// These tests are about when a map may be used, and who is believed when it is contradicted.

func withBits(spec testimage.Spec, key string, value uint32) testimage.Spec {
	testimage.SetField(spec.Tables, testimage.PlaceOf(key), value)
	return spec
}

// withText recompiles nothing, and so gives drift in a located key.
func withText(spec testimage.Spec, assignments string) testimage.Spec {
	var edits []inicfg.Edit
	for _, wish := range wishesOf(assignments) {
		edits = append(edits, wish.Edit)
	}
	spec.INI = judge.Must(judge.Must(inicfg.Parse(spec.INI)).Apply(edits)).Bytes()
	return spec
}

func obstacleTo(view *fieldmap.View, assignments string) string {
	got := judge.Must(view.Compile(wishesOf(assignments)))
	if got.View != nil {
		return ""
	}
	return got.Obstacles[0].Reason
}

func signsOf(spec testimage.Spec) string {
	var kinds []string
	for _, sign := range fieldmap.Open(spec.Image()).Doctored() {
		kinds = append(kinds, string(sign.Kind))
	}
	return strings.Join(kinds, " ")
}

func TestVendorImageOutranksEveryProbableRow(t *testing.T) {
	stock := boardSpec("mcx354a-fcc")
	for _, verdict := range bind(stock.Image()).Verdicts(fieldmap.Builtin()[0]) {
		if verdict.Evidence != fieldmap.Probable || verdict.Outcome != fieldmap.Agrees {
			continue
		}
		layers := fieldmap.Open(withBits(boardSpec("mcx354a-fcc"), verdict.Key, verdict.Value^1).Image())
		_, located := layers.View.Read(verdict.Key)
		_, err := layers.Reference()
		if err != nil || located || len(layers.View.Drift()) > 0 || len(layers.View.Doubts()) != 1 {
			t.Fatalf("%s: located %v, drift %v, %v", verdict.Key, located, layers.View.Drift(), err)
		}
	}
}

func TestProbableRowCountsOnceTheImageIsDoctored(t *testing.T) {
	spec := withText(boardSpec("dell-mcx384a"), "mellanox_qdr_ib_support=true dpdp_en=true")
	if view := bind(spec.Image()); len(view.Drift()) != 2 || len(view.Doubts()) != 0 {
		t.Errorf("drift %v, dropped %v", view.Drift(), view.Doubts())
	}
}

func TestDoctored(t *testing.T) {
	marked := boardSpec("dell-mcx384a")
	edit := inicfg.Edit{Section: "HCA", Key: "dpdp_en", Value: "true", TextOnly: true}
	marked.INI = judge.Must(judge.Must(inicfg.Parse(marked.INI)).Apply([]inicfg.Edit{edit})).Bytes()
	onceStale, edited, plain := boardSpec("dell-mcx384a"), boardSpec("dell-mcx384a"), otherBuild("dell-mcx384a")
	onceStale.INI = stamp.Write(onceStale.INI, stamp.Stamp{WasStale: true})
	edited.INI = stamp.Write(edited.INI, stamp.Stamp{Edited: true})
	plain.DeviceID = 4099
	for name, c := range map[string]struct {
		spec      testimage.Spec
		signs     string
		reference bool
	}{
		"the vendor's":             {boardSpec("dell-mcx384a"), "", true},
		"marked":                   {marked, "text-only", false},
		"once stale":               {onceStale, "stale-size", false},
		"edited by fwkit":          {edited, "", false},
		"a traced row":             {withBits(boardSpec("dell-mcx384a"), "dpdp_en", 1), "drift", false},
		"traced, in another build": {withBits(otherBuild("dell-mcx384a"), "dpdp_en", 1), "", true},
		"GPIO, in another build":   {withBits(otherBuild("dell-mcx384a"), "gpio_mode1", 1), "drift", false},
		"GPIO, on the other chip":  {withBits(plain, "gpio_mode1", 1), "", true},
	} {
		_, err := fieldmap.NewReference(c.spec.Image())
		if got := signsOf(c.spec); got != c.signs || (err == nil) != c.reference {
			t.Errorf("%s: signs %q, %v", name, got, err)
		}
	}
}

func TestAnotherBuildGoesWordByWord(t *testing.T) {
	swapped := otherBuild("dell-mcx384a")
	first, second := wordOf(swapped.Tables, "gpio_mode0"), wordOf(swapped.Tables, "gpio_mode1")
	first.Value, second.Value = second.Value, first.Value
	view := bind(swapped.Image())
	for assignment, want := range map[string]string{
		"gpio_mode0=0x11":               "may have moved",
		"gpio_pull_up=1":                "",
		"dpdp_en=true":                  "nothing confirms", // its word's stated keys are all zero
		"mellanox_ddr_ib_support=true":  "nothing confirms", // its word has no stated key
		"mellanox_qdr_ib_support=true":  "",                 // eth_xfi_en confirms its word
		"port1_802_3ap_kr4_enable=true": "",
	} {
		if got := obstacleTo(view, assignment); (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%s: %q", assignment, got)
		}
	}
	if _, known := view.Default("mellanox_qdr_ib_support"); known {
		t.Error("the defaults of one build are used on another")
	}
}

func learntFrom(specs ...testimage.Spec) *fieldmap.Map {
	var references []*fieldmap.Reference
	for _, spec := range specs {
		references = append(references, judge.Must(fieldmap.NewReference(spec.Image())))
	}
	learnt := judge.Must(fieldmap.Learn(references, fieldmap.Builtin()...))
	return judge.Must(fieldmap.Parse(learnt.Format()))
}

func TestReferenceConfirmsAndBarsWords(t *testing.T) {
	dell := otherBuild("dell-mcx384a")
	if got := obstacleTo(bind(dell.Image(), learntFrom(otherBuild("mcx354a-fcc"))), "dpdp_en=1"); got != "" {
		t.Errorf("a VPI reference does not confirm the word: %s", got)
	}
	// The reference contradicts the word that the image itself confirms.
	moved := withBits(otherBuild("mcx354a-fcc"), "spec1_3_fdr14_ib_support_port0", 0)
	if got := obstacleTo(bind(dell.Image(), learntFrom(moved)), "module_power_level_supported_port0=5"); got == "" {
		t.Error("a word that a reference contradicts is written")
	}
	// The image contradicts the word that the reference confirms.
	view := bind(withBits(dell, "dpdp_en", 1).Image(), learntFrom(otherBuild("mcx354a-fcc")))
	if got := obstacleTo(view, "dpdp_en=1"); !strings.Contains(got, "may have moved") {
		t.Errorf("a word that the image contradicts is written: %q", got)
	}
}

// elsewhere turns a key on in the text and in a bit of its word that the map does not place.
func elsewhere(key string, bit int) testimage.Spec {
	spec := withText(boardSpec("dell-mcx384a"), key+"=true")
	wordOf(spec.Tables, key).Value |= 1 << bit
	return spec
}

func TestReferencesOverruleAProbableRow(t *testing.T) {
	const key = "mellanox_qdr_ib_support"
	dell, vendor := boardSpec("dell-mcx384a"), elsewhere(key, 3)
	if got := obstacleTo(bind(dell.Image(), learntFrom(vendor)), key+"=true"); !strings.Contains(got, "contradict") {
		t.Errorf("one reference does not stop the row: %q", got)
	}
	got := judge.Must(bind(dell.Image(), learntFrom(dell, vendor)).Compile(wishesOf(key + "=true")))
	if got.View == nil || *wordOf(got.View.Tables(), key) != *wordOf(vendor.Tables, key) {
		t.Errorf("two references do not show the place: %v", got.Obstacles)
	}
}

func TestReferencesAddBitsToATracedRow(t *testing.T) {
	dell, vendor := boardSpec("dell-mcx384a"), withBits(elsewhere("dpdp_en", 30), "dpdp_en", 1)
	got := judge.Must(bind(dell.Image(), learntFrom(dell, vendor)).Compile(wishesOf("dpdp_en=true")))
	if got.View == nil || *wordOf(got.View.Tables(), "dpdp_en") != *wordOf(vendor.Tables, "dpdp_en") {
		t.Errorf("the second bit is lost: %v", got.Obstacles)
	}
}

func TestOnlyAnotherPlaceClearsATracedContradiction(t *testing.T) {
	sound := []*fieldmap.Reference{judge.Must(fieldmap.NewReference(boardSpec("dell-mcx384a").Image()))}
	for name, c := range map[string]struct {
		spec    testimage.Spec
		cleared int
	}{
		"another bit moves":        {elsewhere("dpdp_en", 30), 1},
		"the text alone changes":   {withText(boardSpec("dell-mcx384a"), "dpdp_en=true"), 0},
		"another key could own it": {withText(elsewhere("dpdp_en", 30), "power_save_enable=0"), 0},
	} {
		disputed, err := fieldmap.Open(c.spec.Image()).Reference()
		if !errors.As(err, new(*fieldmap.DoctoredError)) {
			t.Fatalf("%s: %v", name, err)
		}
		if got := fieldmap.Vouch(sound, []*fieldmap.Reference{disputed}, fieldmap.Builtin()...); len(got) != c.cleared {
			t.Errorf("%s: %d cleared", name, len(got))
		}
	}
}

func TestImageWithoutTextIsNotOneThatLeavesEveryKeyOut(t *testing.T) {
	bit := func(spec testimage.Spec, value uint32) testimage.Spec {
		spec.Tables[1] = append(spec.Tables[1], fwimage.Word{Address: 0x70000, Value: value, Mask: 0xff})
		return spec
	}
	without := bit(boardSpec("mcx354a-fcc"), 0)
	with := bit(withText(boardSpec("mcx354a-fcc"), "power_save_enable=1"), 1)
	learnt := learntFrom(without, with)
	if got := obstacleTo(bind(without.Image(), learnt), "power_save_enable=1"); got != "" {
		t.Fatalf("with its text: %s", got)
	}
	without.INI = nil
	if got := obstacleTo(fieldmap.Open(without.Image(), learnt).View, "power_save_enable=1"); got == "" {
		t.Error("learnt bits are moved in an image whose keys are unknown")
	}
}

func TestMapCutAtAnyLineIsRefused(t *testing.T) {
	whole := judge.Must(fieldmap.Learn(referencesOf(simvendor.New(1, 0), 2))).Format()
	lines := bytes.SplitAfter(bytes.TrimSpace(whole), []byte("\n"))
	for kept := 0; kept < len(lines); kept += 1 + kept/20 {
		if _, err := fieldmap.Parse(bytes.Join(lines[:kept], nil)); err == nil {
			t.Fatalf("the first %d of %d lines pass for a map", kept, len(lines))
		}
	}
	const firstFormat = "fwkit-map 1\nchip ConnectX-3\nreference 1 A\nreference 2 B\nvalues IB a 1@1\ngroup\nkey a\n"
	if _, err := fieldmap.Parse([]byte(firstFormat)); err == nil || !strings.Contains(err.Error(), "no bits") {
		t.Errorf("a group without bits: %v", err)
	}
	judge.Must(fieldmap.Parse([]byte(firstFormat + "bits 1 0x10 0xff 0 1 1@1\n")))
}
