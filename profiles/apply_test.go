package profiles_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
	"fwkit/profiles"
)

func boardSpec(name string) testimage.Spec {
	board, _ := profiles.LookupBoard(name)
	return testimage.OfINI(board.Config.Bytes())
}

// otherBuild keeps every word of the map, and gives the image code that the map does not know.
func otherBuild(spec testimage.Spec) testimage.Spec {
	spec.Code = testimage.Default().Code
	return spec
}

func patches(names ...string) (request profiles.Request) {
	for _, name := range names {
		patch, _ := profiles.LookupPatch(name)
		request.Patches = append(request.Patches, patch)
	}
	return request
}

func setting(key string, value inicfg.Value) profiles.Request {
	return profiles.Request{Edits: []inicfg.Edit{{Key: key, Value: value}}}
}

func word(tables []fwimage.Table, table int, address uint32) *fwimage.Word {
	return &tables[table-1][slices.IndexFunc(tables[table-1], func(w fwimage.Word) bool { return w.Address == address })]
}

func sameTables(a, b *fwimage.Image) bool {
	return slices.EqualFunc(a.Tables(), b.Tables(), slices.Equal)
}

func TestBoardsHoldThePublishedSettings(t *testing.T) {
	for _, board := range profiles.Boards() {
		published := judge.Must(inicfg.Parse(judge.Read(t, "ini/"+board.Name+".ini")))
		if changes := inicfg.Diff(published, board.Config); len(changes) > 0 || board.Firmware.Major != 2 {
			t.Errorf("%s, firmware %q: %v", board.Name, board.Firmware, changes)
		}
	}
}

func Test56GbEGivesTheWordThatOthersBurnt(t *testing.T) {
	spec := boardSpec("dell-mcx384a")
	for _, address := range []uint32{0x1f99c, 0x1f9ac} {
		word(spec.Tables, 2, address).Value = 0x1d03b900
	}
	result := judge.Must(profiles.Apply(spec.Image(), patches("56gbe")))
	for _, address := range []uint32{0x1f99c, 0x1f9ac} {
		word(spec.Tables, 2, address).Value = 0x1f83f900
	}
	if !sameTables(result.Image, spec.Image()) || result.Count(profiles.Compiled) != 8 || result.Count(profiles.Unchanged) != 4 {
		t.Errorf("%#x, %+v", word(result.Image.Tables(), 2, 0x1f99c).Value, result.Keys)
	}
}

func TestCuratedPatches(t *testing.T) {
	for _, patch := range profiles.Patches() {
		if patch.Purpose == "" || patch.Evidence == "" {
			t.Errorf("%s lacks its purpose or evidence", patch.Name)
		}
		for _, s := range patch.Settings {
			if info := inicfg.Describe(s.Section, s.Key); !info.Known || (info.Category.Guarded() && patch.Base == "") {
				t.Errorf("%s sets %s: %+v", patch.Name, s.Key, info)
			}
		}
		for _, board := range profiles.Boards() {
			if patch.Base != "" {
				continue
			}
			once := judge.Must(profiles.Apply(boardSpec(board.Name).Image(), patches(patch.Name)))
			twice := judge.Must(profiles.Apply(once.Image, patches(patch.Name)))
			if !bytes.Equal(once.Image.Bytes(), twice.Image.Bytes()) || twice.Count(profiles.Compiled) > 0 ||
				twice.Count(profiles.TextOnly) != once.Count(profiles.TextOnly) {
				t.Errorf("%s twice on %s: %+v", patch.Name, board.Name, twice.Keys)
			}
		}
	}
}

func TestPatchIsCompiledWholeOrNotAtAll(t *testing.T) {
	image := otherBuild(boardSpec("dell-mcx384a")).Image()
	result := judge.Must(profiles.Apply(image, patches("vpi")))
	if !sameTables(image, result.Image) || result.Count(profiles.TextOnly) != 16 || profiles.TraitsOf(result.Config, nil).InfiniBand {
		t.Errorf("%+v", result.Keys)
	}
	alone := judge.Must(profiles.Apply(result.Image, setting("hca_header_class_code", "0x028000")))
	if alone.Keys[0].Effect != profiles.Compiled || word(alone.Image.Tables(), 1, 0x1fd08).Value != 0x02800000 || len(alone.Config.Marks()) != 15 {
		t.Errorf("the class code on its own: %+v", alone.Keys)
	}
}

func TestPatchFitsThePorts(t *testing.T) {
	result := judge.Must(profiles.Apply(boardSpec("mcx353a-fcc").Image(), patches("vpi", "56gbe")))
	if slices.ContainsFunc(result.Keys, func(k profiles.KeyResult) bool {
		return strings.HasPrefix(k.Key, "port2") || strings.HasSuffix(k.Key, "support_port1")
	}) || result.Count(profiles.TextOnly) > 0 {
		t.Errorf("%+v", result.Keys)
	}
}

func TestVPIBoardNeedsNoVPIPatch(t *testing.T) {
	image := boardSpec("mcx354a-fcc").Image()
	if result := judge.Must(profiles.Apply(image, patches("vpi"))); result.Image != image || result.Count(profiles.Unchanged) != 14 {
		t.Errorf("%+v", result.Keys)
	}
}

func TestDriftingKeyIsNotUnchanged(t *testing.T) {
	spec := boardSpec("dell-mcx384a")
	word(spec.Tables, 2, 0x1f99c).Value &^= 1 << 24
	result := judge.Must(profiles.Apply(spec.Image(), setting("port1_802_3ap_cr4_enable", "true")))
	if result.Keys[0].Effect != profiles.Compiled || !sameTables(result.Image, boardSpec("dell-mcx384a").Image()) {
		t.Errorf("%+v", result.Keys)
	}
}

func TestCompiledEditIsNeverMarked(t *testing.T) {
	request := setting("port1_802_3ap_cr4_enable", "false")
	request.Edits[0].TextOnly = true
	if result := judge.Must(profiles.Apply(boardSpec("dell-mcx384a").Image(), request)); result.Keys[0].Effect != profiles.Compiled || len(result.Config.Marks()) > 0 {
		t.Errorf("%+v", result.Keys)
	}
}

func TestKeyInTwoSectionsIsRefused(t *testing.T) {
	spec := boardSpec("dell-mcx384a")
	spec.INI = append(spec.INI, "[HCA]\nport1_802_3ap_cr4_enable = true\n"...)
	if _, err := profiles.Apply(spec.Image(), setting("port1_802_3ap_cr4_enable", "false")); err == nil || !strings.Contains(err.Error(), "both [IB] and [HCA]") {
		t.Error(err)
	}
}

func TestNoTextIsAnEmptyText(t *testing.T) {
	if result := judge.Must(profiles.ApplyToText(nil, setting("do_sense", "true"))); result.Config.Value("do_sense") != "true" {
		t.Errorf("%q", result.Config.Bytes())
	}
}

func TestBadEditsAreRefused(t *testing.T) {
	image := boardSpec("dell-mcx384a").Image()
	for edit, want := range map[inicfg.Edit]string{
		{Key: "do_senss", Value: "1"}: "did you mean do_sense", {Key: "banana", Value: "1"}: "give its section",
		{Key: "do_sense", Value: "maybe"}: "true or false", {Key: "force_tx7_ob_bias", Value: "16"}: "4-bit",
		{Section: "HCA", Key: "do_sense", Value: "1"}: "belongs in [IB]", {Key: "banana", Unset: true}: "unknown key",
	} {
		if _, err := profiles.Apply(image, profiles.Request{Edits: []inicfg.Edit{edit}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v", edit, err)
		}
	}
	for key, category := range map[string]inicfg.Category{"gpio_mode0": inicfg.Wiring, "core_f": inicfg.Clock, "nv_config_sectors": inicfg.Flash} {
		request := setting(key, "0x11")
		request.Allow = slices.DeleteFunc(inicfg.Categories(), func(c inicfg.Category) bool { return c == category })
		if _, err := profiles.Apply(image, request); !errors.As(err, new(*profiles.GuardError)) {
			t.Errorf("%s: %v", key, err)
		}
		request.Allow = []inicfg.Category{category}
		judge.Must(profiles.Apply(image, request))
	}
}
