package profiles_test

import (
	"errors"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
	"fwkit/profiles"
)

func TestEditThatLeadsIntoATrapIsWarnedOf(t *testing.T) {
	const untuned = "aba_index0=- aba_index1=- aba_index2=- aba_index3=-"
	const hawk3 = "ext_phy_board_port1=HAWK3 ext_phy_board_port2=HAWK3"
	for _, c := range []struct{ board, change, warning string }{
		{board: hawk3, change: "hca_header_class_code=0x020700", warning: "would offer neither"},
		{board: untuned, change: "spec1_3_fdr14_ib_support_port0=true", warning: "pick no tuning"},
		{change: "hca_header_class_code=0x028000", warning: "set tx_lane_polarity_port2 to"},
		{change: "spec1_3_fdr14_ib_support_port0=true"},
		{board: "hca_header_class_code=0x028000", change: "do_sense=true"}, // the input has the fault
	} {
		image := vendorImage("dell-mcx384a", c.board).Image()
		result := judge.Must(profiles.Apply(image, profiles.Request{Edits: edits(c.change)}))
		if says(result.Warnings, c.warning) != (c.warning != "") {
			t.Errorf("%s: the warnings are %q", c.change, result.Warnings)
		}
	}
}

func TestTextThatAnotherToolEditedKeepsNoPromise(t *testing.T) {
	spec := testimage.Default()
	spec.INI = judge.Must(profiles.Apply(boardSpec("dell-mcx384a").Image(), patches("vpi"))).Config.Bytes()
	stale := judge.Must(fwimage.Parse(testimage.WithStaleSize(spec.Build())))
	result := judge.Must(profiles.Apply(stale, patches("vpi")))
	if len(result.Unmet) == 0 || !strings.Contains(result.Unmet[0].Reason, "only the INI text") {
		t.Errorf("the unmet promises are %v", result.Unmet)
	}
	if says(result.Notes, "already") {
		t.Errorf("the notes are %q", result.Notes)
	}
}

func TestWiringDoesNotComeWithAnotherVoltagePin(t *testing.T) {
	// Stock's GPIO words make the Dell's pin an output too, so only this rule stops it.
	request := profiles.Request{Wiring: boardText("mcx354a-fcc", ""), Edits: edits("vdd_change_to_1_offset=4")}
	for _, allowed := range [][]inicfg.Category{nil, {inicfg.Clock, inicfg.Wiring}} {
		request.Allow = allowed
		_, err := profiles.Apply(boardSpec("dell-mcx384a").Image(), request)
		if err == nil || !strings.Contains(err.Error(), "its own voltage pin") {
			t.Errorf("with %v allowed, the error is %v", allowed, err)
		}
	}
}

func withoutText(spec testimage.Spec) *fwimage.Image {
	spec.INI = nil
	return spec.Image()
}

func TestImageWithoutTextKeepsItsOwnPolarity(t *testing.T) {
	image := withoutText(vendorImage("dell-mcx384a", "tx_lane_polarity_port1=3"))
	wantValues(t, judge.Must(profiles.Apply(image, patches("vpi"))), "tx_lane_polarity_port1=3 tx_lane_polarity_port2=0xf")
	_, err := profiles.Apply(image, setting("tx_lane_polarity_port1", "0xf"))
	if !errors.As(err, new(*profiles.GuardError)) {
		t.Errorf("the error is %v, and not the guard's", err)
	}
}

func TestMissingTextIsNotComparedAsAnEmptyOne(t *testing.T) {
	request := profiles.Request{Wiring: boardText("mcx354a-fcc", "")}
	result := judge.Must(profiles.Apply(withoutText(boardSpec("mcx354a-fcc")), request))
	if says(result.Warnings, "the boards differ") || !says(result.Warnings, "has no INI text") {
		t.Errorf("the warnings are %q", result.Warnings)
	}
}

func TestImageWithoutTextNamesTheKeyThatIsInTheWay(t *testing.T) {
	patch := judge.Must(profiles.ParsePatch("mine", []byte("[HCA]\ndpdp_en = true\nnum_pfs = 2\n"), nil))
	_, err := profiles.Apply(withoutText(boardSpec("dell-mcx384a")), profiles.Request{Patches: []profiles.Patch{patch}})
	if err == nil || !strings.Contains(err.Error(), "num_pfs cannot be compiled") {
		t.Errorf("the error is %v", err)
	}
}

func TestGPIOWordsDoNotChangeWithoutThePinThatWasAskedFor(t *testing.T) {
	const change = "gpio_mode0=0x04d042fe vdd_change_to_1_offset=7"
	optional := judge.Must(profiles.ParsePatch("mine", []byte("[PATCH]\noptional = vdd_change_to_1_offset\n"+
		"[ADAPTER]\n"+strings.ReplaceAll(change, " ", "\n")), nil))
	for name, request := range map[string]profiles.Request{
		"edits":           {Edits: edits(change)},
		"an edited text":  {Text: boardText("dell-mcx384a", change)},
		"an optional key": {Patches: []profiles.Patch{optional}},
	} {
		request.Allow = []inicfg.Category{inicfg.Clock, inicfg.Wiring}
		_, err := profiles.Apply(boardSpec("dell-mcx384a").Image(), request)
		if err == nil || !strings.Contains(err.Error(), "stays as it is") {
			t.Errorf("with %s, the error is %v", name, err)
		}
	}
}

func TestTrialIsNotTakenForTheStockImage(t *testing.T) {
	request := patches("dell-mcx384a-clock")
	request.Allow = []inicfg.Category{inicfg.Wiring}
	trial := judge.Must(profiles.Apply(boardSpec("mcx354a-fcc").Image(), request))
	again := judge.Must(profiles.Apply(trial.Image, request))
	if says(again.Notes, "not the cause") || !says(again.Notes, "already") {
		t.Errorf("the notes are %q", again.Notes)
	}
}
