package build_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/build"
	"fwkit/internal/compare"
	"fwkit/internal/firmware"
	"fwkit/internal/library"
	"fwkit/internal/proof"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/mirror"
	"fwkit/internal/testkit/testimage"
	"fwkit/profiles"
)

func withPatch(t *testing.T, image *fwimage.Image, name string, inLibrary ...*fwimage.Image) *build.Result {
	t.Helper()
	base := firmware.OfImage("card.bin", image)
	base.Vendor = firmware.Vendor{Download: library.Vendor().Download, Images: func() (all []*firmware.Firmware) {
		for _, vendors := range inLibrary {
			all = append(all, firmware.OfImage("", vendors))
		}
		return all
	}}
	patch, _ := profiles.LookupPatch(name)
	return judge.Must(
		build.Apply(build.Base{Firmware: base}, build.Spec{Patches: []profiles.Patch{patch}, FindsReferences: true}),
	)
}

// plainEthernetBoard has QSFP ports, and none of what the curated patches give.
func plainEthernetBoard(code []byte) *fwimage.Image {
	image := mirror.OnCode(code, "MCX314A-BCBT")
	config := judge.Must(inicfg.Parse(judge.Must(image.INI())))
	edits := []inicfg.Edit{{Section: "HCA", Key: "sriov_en", Value: "false"}}
	for _, s := range config.Settings() {
		if strings.Contains(s.Key, "_56kr4_") || strings.HasPrefix(s.Key, "module_power") ||
			strings.HasPrefix(s.Key, "tx_lane_pol") {
			edits = append(edits, inicfg.Edit{Section: s.Section, Key: s.Key, Unset: true})
		}
	}
	return judge.Must(testimage.Recompiled(image, judge.Must(config.Apply(edits)).Bytes()))
}

func onKnownBuild(t *testing.T, sibling *fwimage.Image) *fwimage.Image {
	return judge.Must(
		judge.Must(fwimage.Parse(judge.RealImage(t))).WithSettings(sibling.Tables(), judge.Must(sibling.INI())),
	)
}

func TestPatchesChangeTheSameBitsOnSiblings(t *testing.T) {
	t.Parallel()
	for seed := 1; seed <= judge.Seeds(1); seed++ {
		how := judge.Relinking{Seed: seed, Share: 0.03 + 0.01*float64(seed*7%13)}
		sibling := plainEthernetBoard(judge.Relink(t, judge.RealImage(t), how))
		for _, name := range []string{"vpi", "56gbe", "high-power-optics", "sriov"} {
			got, want := withPatch(t, sibling, name), withPatch(t, onKnownBuild(t, sibling), name)
			sameBits := slices.EqualFunc(got.Image.Tables(), want.Image.Tables(), slices.Equal)
			if !sameBits || !got.ChangesCard() || got.Shortfall() != nil || len(got.AddedReferences) > 0 {
				t.Errorf("seed %d, %s: same bits %t, shortfall %v, references %v",
					seed, name, sameBits, got.Shortfall(), got.AddedReferences)
			}
			isConfirmed := slices.ContainsFunc(got.Keys, func(key profiles.KeyResult) bool { return key.ConfirmedByCode })
			if isConfirmed != (name != "56gbe") {
				t.Errorf("seed %d, %s: confirmed by the code is %t", seed, name, isConfirmed)
			}
		}
	}
}

func TestARefutedPlaceIsNeverWritten(t *testing.T) {
	t.Parallel()
	for key, patch := range map[string]string{
		"dpdp_en": "vpi", "mellanox_qdr_ib_support": "vpi", "hca_header_class_code": "vpi", "sriov_en": "sriov",
	} {
		place := testimage.PlaceOf(key)
		how := judge.Relinking{Seed: 2, Share: 0.05, Misread: map[uint32]uint32{place.Address: 0x1f384}}
		code := judge.Relink(t, judge.RealImage(t), how)
		sibling := plainEthernetBoard(code)
		// The text of the image and the reference both speak for the old place.
		result := withPatch(t, sibling, patch, mirror.OnCode(code, "MCX354A-FCBT"))
		before, _ := result.Base.View.At(place)
		after, _ := result.Firmware("").View.At(place)
		if before != after || result.Shortfall() == nil {
			t.Errorf("%s goes from %#x to %#x, with the shortfall %v", key, before, after, result.Shortfall())
		}
	}
}

func TestCodeThatFindsNoPortsRefutesThatWord(t *testing.T) {
	t.Parallel()
	how := judge.Relinking{Misread: map[uint32]uint32{testimage.PlaceOf("num_of_ports").Address: 0x1f3a4}}
	_, refuted := proof.Verdicts(firmware.OfImage("", mirror.Sibling(t, "MCX314A-BCBT", how)))
	if !slices.Contains(refuted, "eth_tx_lane_polarity_port1") {
		t.Errorf("the code refutes only %v", refuted)
	}
}

func TestWhereTheModelCannotRunTheLibraryShowsThePlaces(t *testing.T) {
	ethernet, vpi := mirror.Spec("MCX314A-BCBT").Image(), mirror.Spec("MCX354A-FCBT").Image()
	if alone := withPatch(t, ethernet, "vpi"); alone.Shortfall() == nil {
		t.Error("nothing confirms the places, and the patch is still compiled")
	}
	result := withPatch(t, ethernet, "vpi", vpi, mirror.Spec("MCX354A-FCCT").Image())
	if got := fmt.Sprint(
		result.AddedReferences,
	); result.Shortfall() != nil ||
		got != "[card.bin stock:MCX354A-FCB]" {
		t.Errorf("got the references %s, and the shortfall %v", got, result.Shortfall())
	}
}

func TestSRIOVIsSwitchedWithItsChain(t *testing.T) {
	t.Parallel()
	stock := firmware.OfImage("", judge.Must(fwimage.Parse(testimage.NotFailsafe(judge.RealImage(t)))))
	edit := inicfg.Edit{Key: "sriov_en", Value: "false"}
	off := judge.Must(build.Apply(build.Base{Firmware: stock}, build.Spec{Edits: []inicfg.Edit{edit}}))
	on := withPatch(t, off.Image, "sriov")
	for want, image := range map[string]*fwimage.Image{`"sriov": null`: off.Image, `"vfs_answering": 8`: on.Image} {
		if answer := judge.AskfwWith(t, image.Bytes(), "--pci").JSON; !strings.Contains(string(answer), want) {
			t.Errorf("askfw lacks %s in %s", want, answer)
		}
	}
	if !slices.EqualFunc(on.Image.Tables(), stock.Image.Tables(), slices.Equal) || !on.Offer.FromFirmware {
		t.Error("off and on again does not give the vendor's bits, as judged by the firmware")
	}
	if words := compare.Sources(
		stock,
		off.Firmware(""),
	).Images; len(words.Words) != 2 ||
		len(words.UnexplainedWords()) > 0 {
		t.Errorf("sriov_en does not explain %+v", words.Words)
	}
}
