package build

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/fieldmap"
	"fwkit/internal/firmware"
	"fwkit/internal/identity"
	"fwkit/internal/safefile"
	"fwkit/internal/source"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/samples"
	"fwkit/internal/testkit/testimage"
	"fwkit/profiles"
)

func ethernetBoard() testimage.Spec { return testimage.OfINI(samples.EthernetINI()) }

func baseOf(image *fwimage.Image) Base { return Base{Firmware: firmware.OfImage("base.bin", image)} }

func loaderOf(files map[string][]byte) source.Loader {
	tree := fstest.MapFS{}
	for name, data := range files {
		tree[name] = &fstest.MapFile{Data: data}
	}
	return source.Loader{Files: tree}
}

func curated(names ...string) Spec {
	spec, _, err := Request{Patches: names}.Resolve(loaderOf(nil))
	return judge.Must(spec, err)
}

func TestApplyLeavesItsInputsAlone(t *testing.T) {
	base := baseOf(ethernetBoard().Image())
	original := bytes.Clone(base.Image.Bytes())
	spec := curated("vpi")
	spec.RemoveROM = true
	first := judge.Must(Apply(base, spec))
	second := judge.Must(Apply(base, spec))
	if !bytes.Equal(base.Image.Bytes(), original) || first.SHA256() != second.SHA256() {
		t.Error("a second build from the same values gives another image")
	}
	if first.Shortfall() != nil || !first.ChangesCard() || first.Image.ROM() != nil {
		t.Errorf("the image is not patched: %v", first.Shortfall())
	}
	if first.Offer.Before.Ports[0].OffersInfiniBand() || !first.Offer.After.Ports[0].OffersInfiniBand() {
		t.Errorf("the ports go from %s to %s", first.Offer.Before, first.Offer.After)
	}
	if again := judge.Must(Apply(baseOf(first.Image), spec)); again.ChangesCard() {
		t.Error("patching twice changes the card again")
	}
}

func TestErrorsAreTypedAndNameNoFlag(t *testing.T) {
	image := baseOf(ethernetBoard().Image())
	text := Base{Firmware: judge.Must(source.Loader{}.Load("dell-mcx384a", source.Pick{}))}
	flipped := ethernetBoard().Build()
	flipped[0x100] ^= 1
	blank := ethernetBoard().Image().Identity()
	blank.MACs = [2]fwimage.MAC{0xffffffffffff, 0xffffffffffff}
	cases := map[string]struct {
		base Base
		spec Spec
		want error
	}{
		"PSID as a key": {base: image, spec: Spec{Edits: []inicfg.Edit{{Key: "PSID", Value: "X"}}}, want: ErrPSIDAsKey},
		"ROM of a text": {base: text, spec: Spec{RemoveROM: true}, want: ErrNeedsImage},
		"damage":        {base: baseOf(judge.Must(fwimage.Parse(flipped))), want: fwimage.ErrDamaged},
		"no MACs":       {base: image, spec: Spec{Identity: identity.Choice{From: &blank}}, want: ErrNeedsMAC},
	}
	for name, c := range cases {
		_, err := Apply(c.base, c.spec)
		if !errors.Is(err, c.want) || !strings.HasPrefix(err.Error(), c.base.Name) || strings.Contains(err.Error(), "--") {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestRepairDoesNotHideAStaleSize(t *testing.T) {
	files := map[string][]byte{"stale.bin": testimage.WithStaleSize(ethernetBoard().Build())}
	base := judge.Must(LoadRepaired(loaderOf(files), "stale.bin", source.Pick{}))
	repaired := judge.Must(Apply(base, Spec{}))
	if repaired.Image.Has(fwimage.StaleSize) || base.SHA256() != safefile.SHA256(files["stale.bin"]) {
		t.Fatal("the size word was not repaired, or the digest is not that of the file")
	}
	files["repaired.bin"] = repaired.Bytes()
	for name := range files {
		for _, request := range []Request{{WiringFrom: name}, {INI: name}} {
			if _, _, err := request.Resolve(loaderOf(files)); !errors.As(err, new(*fieldmap.DoctoredError)) {
				t.Errorf("%s is taken as a source: %v", name, err)
			}
		}
		spec, _, err := Request{References: []string{name}}.Resolve(loaderOf(files))
		if err != nil || len(spec.References.Builds) > 0 {
			t.Errorf("%s is taken as a reference: %v", name, err)
		}
	}
}

func TestHandEditsAndNewPSIDsAreNotTheVendors(t *testing.T) {
	const headerWordAt = 0x14
	edited := ethernetBoard().Build()
	edited[headerWordAt] ^= 1
	repaired := judge.Must(LoadRepaired(loaderOf(map[string][]byte{"a.bin": edited}), "a.bin", source.Pick{}))
	if !repaired.Edited() {
		t.Error("a repaired image does not say that it was edited")
	}
	relabelled := judge.Must(Apply(baseOf(ethernetBoard().Image()), Spec{PSID: new("OTHER")})).Firmware("new.bin")
	if !relabelled.Edited() || relabelled.PSID() != "OTHER" || len(relabelled.Doctored()) > 0 {
		t.Error("an image with a new PSID must be sound, and say that it was edited")
	}
}

func TestWiringComesFromAnImagesBits(t *testing.T) {
	const key = "port_swap_en"
	board, _ := profiles.LookupBoard("mcx354a-fcc")
	silent := judge.Must(board.Config.Apply([]inicfg.Edit{{Section: "IB", Key: key, Unset: true}}))
	other := testimage.OfINI(silent.Bytes())
	testimage.SetField(other.Tables, testimage.PlaceOf(key), 1)
	spec, inputs, err := Request{WiringFrom: "b.bin"}.Resolve(loaderOf(map[string][]byte{"b.bin": other.Build()}))
	if err != nil || !slices.Equal(inputs, []string{"b.bin"}) {
		t.Fatal(inputs, err)
	}
	result := judge.Must(Apply(baseOf(testimage.OfINI(silent.Bytes()).Image()), spec))
	if held, _ := result.Firmware("").View.Read(key); held.Value != 1 {
		t.Errorf("%s is %d, and the other board has 1", key, held.Value)
	}
}
