package profiles_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/fieldmap"
	"fwkit/internal/firmware"
	"fwkit/internal/offer"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/samples"
	"fwkit/internal/testkit/testimage"
	"fwkit/profiles"
	public "fwkit/profiles/fieldmap"
)

// edits reads assignments such as "a=1 b=-", where - removes a key.
func edits(assignments string) []inicfg.Edit {
	var all []inicfg.Edit
	for assignment := range strings.FieldsSeq(assignments) {
		key, value, _ := strings.Cut(assignment, "=")
		section := inicfg.Describe("", key).Section
		all = append(all, inicfg.Edit{Section: section, Key: key, Value: inicfg.Value(value), Unset: value == "-"})
	}
	return all
}

func boardText(name, assignments string) *inicfg.Document {
	board, _ := profiles.LookupBoard(name)
	return judge.Must(board.Config.Apply(edits(assignments)))
}

// vendorImage compiles a board with some keys changed, as its vendor would.
func vendorImage(name, assignments string) testimage.Spec {
	return testimage.OfINI(boardText(name, assignments).Bytes())
}

func offered(result *profiles.Result) offer.Offer { return result.Offer.After }

func says(texts []string, part string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, part) })
}

func TestVPIOnTheRealImageRecompiledForTheDell(t *testing.T) {
	vendor := judge.Must(fwimage.Parse(judge.RealImage(t)))
	image := judge.Must(testimage.Recompiled(vendor, judge.Read(t, "ini/dell-mcx384a.ini")))
	result := judge.Must(profiles.Apply(image, patches("vpi", "high-power-optics")))
	if result.Count(profiles.TextOnly) > 0 || len(result.Unmet) > 0 {
		t.Fatalf("%+v, %+v", result.Keys, result.Unmet)
	}
	if output, code := judge.Mstflint(t, result.Image.Bytes(), "v"); code != 0 || strings.Contains(output, "wrong CRC") {
		t.Error(output)
	}
	answer := judge.Askfw(t, result.Image.Bytes())
	if len(answer.Ports) != 2 {
		t.Fatalf("%s %s", answer.Reason, answer.JSON)
	}
	samePolarity := func(a, b *int) bool { return a != nil && b != nil && *a == *b }
	for _, port := range answer.Ports {
		infiniBand, ethernet := port.SerDes["infiniband"], port.SerDes["ethernet"]
		if !port.InfiniBand || !port.Ethernet || !slices.Contains(port.IBSpeeds, "FDR") || *port.ModuleWatts != 3.5 ||
			!slices.EqualFunc(infiniBand.TxPolarity, ethernet.TxPolarity, samePolarity) {
			t.Errorf("%s", answer.JSON)
		}
	}
}

func TestPromises(t *testing.T) {
	const hawk = "ext_phy_board_port1=HAWK3 ext_phy_board_port2=HAWK3"
	for _, c := range []struct{ board, patch, offers, unmet, note string }{
		{patch: "vpi", offers: "InfiniBand (to FDR) or Ethernet"},
		{board: "aba_index2=-", patch: "vpi", offers: "InfiniBand (to QDR) or Ethernet", note: "stops at QDR"},
		{board: hawk, patch: "vpi", offers: "Ethernet", unmet: "the ports stay Ethernet: the board type is HAWK3"},
		{patch: "ib", offers: "Ethernet", unmet: "not enough"},
		{board: "hca_header_class_code=0x20700", patch: "56gbe", offers: "InfiniBand (to SDR)", unmet: "allow Ethernet"},
		{patch: "sriov", offers: "Ethernet", note: "SR-IOV is on in this image already, with 8"},
		{board: "total_vfs=0", patch: "sriov", offers: "Ethernet"},
		{board: "sriov_en=false", patch: "sriov", offers: "Ethernet"},
	} {
		result := judge.Must(profiles.Apply(vendorImage("dell-mcx384a", c.board).Image(), patches(c.patch)))
		unmet := ""
		for _, promise := range result.Unmet {
			unmet += promise.Reason
		}
		if offered(result).String() != c.offers || (unmet == "") != (c.unmet == "") || !strings.Contains(unmet, c.unmet) ||
			(c.note == "") != (len(result.Notes) == 0) || (c.note != "" && !says(result.Notes, c.note)) {
			t.Errorf("%+v: offers %s, unmet %q, notes %q", c, offered(result), unmet, result.Notes)
		}
	}
}

func TestInfiniBandGetsTheBoardsOwnPolarity(t *testing.T) {
	for board, want := range map[string]string{
		"eth_tx_lane_polarity_port1=0x5 eth_tx_lane_polarity_port2=0": "5 0",
		"tx_lane_polarity_port1=0x3":                                  "3 0xf", // a stated one is the vendor's choice
		"num_of_ports=One_Port port_swap_en=false":                    "0xf 0",
		"num_of_ports=One_Port":                                       "0xf 0xf", // the port may be on either side
	} {
		result := judge.Must(profiles.Apply(vendorImage("dell-mcx384a", board).Image(), patches("vpi")))
		first := firmware.OfImage("", result.Image).Setting("tx_lane_polarity_port1").Value
		second := firmware.OfImage("", result.Image).Setting("tx_lane_polarity_port2").Value
		if got := string(first + " " + second); got != want {
			t.Errorf("%s: %s, want %s", board, got, want)
		}
	}
	request := patches("vpi")
	request.Edits = edits("tx_lane_polarity_port1=0x3")
	if _, err := profiles.Apply(boardSpec("dell-mcx384a").Image(), request); !errors.As(err, new(*profiles.GuardError)) {
		t.Errorf("another polarity passes beside vpi: %v", err)
	}
}

func TestOneVPIReferenceIsEnoughOnAnotherBuild(t *testing.T) {
	for _, deviceID := range []uint16{4099, 4103} {
		target, reference := otherBuild(testimage.OfINI(samples.EthernetINI())), otherBuild(boardSpec("mcx354a-fcc"))
		target.DeviceID, reference.DeviceID = deviceID, deviceID
		request := patches("vpi")
		if alone := judge.Must(profiles.Apply(target.Image(), request)); !sameTables(alone.Image, target.Image()) {
			t.Errorf("%d: words are written that nothing confirms", deviceID)
		}
		references := []*fieldmap.Reference{judge.Must(fieldmap.NewReference(reference.Image()))}
		request.Maps = []*public.Map{(*public.Map)(judge.Must(fieldmap.Learn(references, fieldmap.Builtin()...)))}
		result := judge.Must(profiles.Apply(target.Image(), request))
		if result.Count(profiles.TextOnly) > 0 || len(result.Unmet) > 0 || !says(result.Notes, "leaves do_sense") {
			t.Errorf("%d: %+v, %+v, %q", deviceID, result.Keys, result.Unmet, result.Notes)
		}
		// The result confirms its own words, so that it needs no reference later.
		if got := offer.ByRules(firmware.OfImage("", result.Image)).String(); got != "InfiniBand (to FDR) or Ethernet" {
			t.Errorf("%d: it offers %s", deviceID, got)
		}
	}
}

func TestMarkedKeysOfAnEditedTextStayTogether(t *testing.T) {
	image := otherBuild(boardSpec("dell-mcx384a")).Image()
	marked := judge.Must(profiles.Apply(image, patches("vpi"))).Config
	unmarked := judge.Must(marked.Apply(edits("hca_header_class_code=0x028000")))
	withPatch := patches("vpi")
	withPatch.Text = unmarked
	for name, request := range map[string]profiles.Request{"marks": {Text: marked}, "with the patch": withPatch} {
		if result := judge.Must(profiles.Apply(image, request)); !sameTables(result.Image, image) {
			t.Errorf("%s: a part of the patch is compiled: %+v", name, result.Keys)
		}
	}
	known := boardSpec("dell-mcx384a").Image()
	if result := judge.Must(profiles.Apply(known, profiles.Request{Text: marked})); result.Count(profiles.Compiled) != 16 {
		t.Errorf("where all can be compiled: %+v", result.Keys)
	}
}

func TestKeyWhoseBitChangesIsNeverTextOnly(t *testing.T) {
	request := patches("vpi")
	request.Edits = edits("hca_header_class_code=0x028000")
	result := judge.Must(profiles.Apply(otherBuild(boardSpec("dell-mcx384a")).Image(), request))
	drift := fieldmap.Open(result.Image).View.Drift()
	if result.Config.TextOnly("hca_header_class_code") || len(drift) > 0 || result.Count(profiles.Compiled) != 1 {
		t.Errorf("%+v, drift %v", result.Keys, drift)
	}
}

func TestEditedImageSaysSoUntilItIsSetBack(t *testing.T) {
	image := boardSpec("dell-mcx384a").Image()
	edited := judge.Must(profiles.Apply(image, profiles.Request{Edits: edits("dpdp_en=true")})).Image
	if _, err := fieldmap.NewReference(edited); err == nil || len(fieldmap.Open(edited).Doctored()) > 0 {
		t.Errorf("an edited image must be sound, and no reference: %v", err)
	}
	back := judge.Must(profiles.Apply(edited, profiles.Request{Edits: edits("dpdp_en=false")})).Image
	if !bytes.Equal(judge.Must(back.INI()), judge.Must(image.INI())) {
		t.Errorf("the text is not the original again:\n%s", judge.Must(back.INI()))
	}
}

func TestPatchDoesNotLaunderAStaleSizeWord(t *testing.T) {
	stale := judge.Must(fwimage.Parse(testimage.WithStaleSize(boardSpec("dell-mcx384a").Build())))
	result := judge.Must(profiles.Apply(stale, profiles.Request{}))
	if signs := fieldmap.Open(result.Image).Doctored(); len(signs) != 1 || signs[0].Kind != fieldmap.StaleSize {
		t.Errorf("%+v", signs)
	}
}

func TestIncludeKeepsWhatThePatchDemands(t *testing.T) {
	patch := judge.Must(profiles.ParsePatch("mine", []byte("[PATCH]\ninclude = 56gbe, dell-mcx384a-clock\n"), nil))
	if !slices.Equal(patch.Connectors, []string{"QSFP"}) || patch.Base != "mcx354a-fcc" || len(patch.Promises) != 1 {
		t.Errorf("%+v", patch)
	}
}

func TestImageWithoutTextTakesLocatedKeysOnly(t *testing.T) {
	spec := boardSpec("dell-mcx384a")
	spec.INI = nil
	result := judge.Must(profiles.Apply(spec.Image(), patches("vpi")))
	if got := offered(result).String(); got != "InfiniBand (to FDR) or Ethernet" || result.Config != nil {
		t.Errorf("it offers %s", got)
	}
	for _, assignment := range []string{"power_save_enable=1", "power_save_enable=-", "do_sense=-"} {
		if _, err := profiles.Apply(spec.Image(), profiles.Request{Edits: edits(assignment)}); err == nil {
			t.Errorf("%s passes", assignment)
		}
	}
}

// BenchmarkManyNewKeys reports how much longer ten times the keys take.
func BenchmarkManyNewKeys(b *testing.B) {
	image := boardSpec("dell-mcx384a").Image()
	for _, count := range []int{190, 1900} {
		text := append(judge.Must(image.INI()), "[IB]\n"...)
		for i := range count {
			text = fmt.Appendf(text, "made_up_key_%d = 1\n", i)
		}
		request := profiles.Request{Text: judge.Must(inicfg.Parse(text))}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				judge.Must(profiles.Apply(image, request))
			}
		})
	}
}
