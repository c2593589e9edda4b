package profiles_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/firmware"
	"fwkit/internal/offer"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
	"fwkit/profiles"
)

// boardSpec describes an image of a built-in board, of a build that the map knows.
func boardSpec(name string) testimage.Spec {
	board, _ := profiles.LookupBoard(name)
	return testimage.OfINI(board.Config.Bytes())
}

// otherBuild keeps every word of the map, and gives the image code that the map does not know.
func otherBuild(spec testimage.Spec) testimage.Spec {
	spec.Code = testimage.Default().Code
	return spec
}

// patches asks for built-in patches.
func patches(names ...string) profiles.Request {
	var request profiles.Request
	for _, name := range names {
		patch, _ := profiles.LookupPatch(name)
		request.Patches = append(request.Patches, patch)
	}
	return request
}

// setting asks for one value.
func setting(key string, value inicfg.Value) profiles.Request {
	return profiles.Request{Edits: []inicfg.Edit{{Key: key, Value: value}}}
}

// word returns the word at an address. The first table has the number 1.
func word(tables []fwimage.Table, table int, address uint32) *fwimage.Word {
	words := tables[table-1]
	index := slices.IndexFunc(words, func(w fwimage.Word) bool { return w.Address == address })
	return &words[index]
}

func checkCount(t *testing.T, result *profiles.Result, effect profiles.Effect, want int) {
	t.Helper()
	if got := result.Count(effect); got != want {
		t.Errorf("%d keys are %s, want %d: %+v", got, effect, want, result.Keys)
	}
}

func sameTables(a, b *fwimage.Image) bool {
	return slices.EqualFunc(a.Tables(), b.Tables(), slices.Equal)
}

func TestBoardsHoldThePublishedSettings(t *testing.T) {
	for _, board := range profiles.Boards() {
		published := judge.Must(inicfg.Parse(judge.Read(t, "ini/"+board.Name+".ini")))
		if changes := inicfg.Diff(published, board.Config); len(changes) > 0 {
			t.Errorf("%s differs from the published settings: %v", board.Name, changes)
		}
		if board.Firmware.Major != 2 {
			t.Errorf("%s has the firmware %q, want 2.x", board.Name, board.Firmware)
		}
	}
}

func Test56GbEGivesTheWordThatOthersBurnt(t *testing.T) {
	withSpeedWords := func(value uint32) *fwimage.Image {
		spec := boardSpec("dell-mcx384a")
		word(spec.Tables, 2, 0x1f99c).Value = value // port 1
		word(spec.Tables, 2, 0x1f9ac).Value = value // port 2
		return spec.Image()
	}
	result := judge.Must(profiles.Apply(withSpeedWords(0x1d03b900), patches("56gbe")))
	if !sameTables(result.Image, withSpeedWords(0x1f83f900)) {
		t.Errorf("the tables are wrong; port 1 has %#x", word(result.Image.Tables(), 2, 0x1f99c).Value)
	}
	checkCount(t, result, profiles.Compiled, 8)
	checkCount(t, result, profiles.Unchanged, 4)
}

func TestCuratedPatchesAreDescribedAndSetKnownKeys(t *testing.T) {
	for _, patch := range profiles.Patches() {
		if patch.Purpose == "" || patch.Evidence == "" {
			t.Errorf("%s lacks its purpose or evidence", patch.Name)
		}
		for _, s := range patch.Settings {
			info := inicfg.Describe(s.Section, s.Key)
			if !info.Known {
				t.Errorf("%s sets the unknown key %s", patch.Name, s.Key)
			}
			if info.Category.Guarded() && patch.Base == "" {
				t.Errorf("%s is for any board, but sets the guarded key %s", patch.Name, s.Key)
			}
		}
	}
}

func TestCuratedPatchesChangeNothingTheSecondTime(t *testing.T) {
	for _, patch := range profiles.Patches() {
		if patch.Base != "" {
			continue // It is for one board only.
		}
		for _, board := range profiles.Boards() {
			t.Run(patch.Name+" on "+board.Name, func(t *testing.T) {
				once := judge.Must(profiles.Apply(boardSpec(board.Name).Image(), patches(patch.Name)))
				twice := judge.Must(profiles.Apply(once.Image, patches(patch.Name)))
				if !bytes.Equal(once.Image.Bytes(), twice.Image.Bytes()) {
					t.Error("the image changed again")
				}
				checkCount(t, twice, profiles.Compiled, 0)
				checkCount(t, twice, profiles.TextOnly, once.Count(profiles.TextOnly))
			})
		}
	}
}

func TestPatchIsCompiledWholeOrNotAtAll(t *testing.T) {
	image := otherBuild(boardSpec("dell-mcx384a")).Image()
	whole := judge.Must(profiles.Apply(image, patches("vpi")))
	checkCount(t, whole, profiles.TextOnly, 16)
	if !sameTables(image, whole.Image) {
		t.Error("a part of the patch was compiled")
	}
	if offer.ByRules(firmware.OfText("", whole.Config)).Any(offer.Port.OffersInfiniBand) {
		t.Error("text-only keys count as InfiniBand")
	}

	// One key of the patch can be compiled when it is asked for alone.
	alone := judge.Must(profiles.Apply(whole.Image, setting("hca_header_class_code", "0x028000")))
	checkCount(t, alone, profiles.Compiled, 1)
	if got := word(alone.Image.Tables(), 1, 0x1fd08).Value; got != 0x02800000 {
		t.Errorf("the class code's word is %#x, want 0x02800000", got)
	}
	if marks := alone.Config.Marks(); len(marks) != 15 {
		t.Errorf("%d keys are still marked as text-only, want 15", len(marks))
	}
}

func TestPatchFitsThePorts(t *testing.T) {
	singlePort := boardSpec("mcx353a-fcc").Image()
	result := judge.Must(profiles.Apply(singlePort, patches("vpi", "56gbe")))
	checkCount(t, result, profiles.TextOnly, 0)
	for _, k := range result.Keys {
		// The Ethernet keys count ports from 1, and the InfiniBand keys from 0.
		if strings.HasPrefix(k.Key, "port2") || strings.HasSuffix(k.Key, "support_port1") {
			t.Errorf("%s is for a port that the board does not have", k.Key)
		}
	}
}

func TestVPIBoardNeedsNoVPIPatch(t *testing.T) {
	image := boardSpec("mcx354a-fcc").Image()
	result := judge.Must(profiles.Apply(image, patches("vpi")))
	checkCount(t, result, profiles.Unchanged, 14)
	if result.Image != image {
		t.Error("a new image was made")
	}
}

func TestDriftingKeyIsNotUnchanged(t *testing.T) {
	const cr4EnableBit = 1 << 24
	spec := boardSpec("dell-mcx384a")
	word(spec.Tables, 2, 0x1f99c).Value &^= cr4EnableBit
	result := judge.Must(profiles.Apply(spec.Image(), setting("port1_802_3ap_cr4_enable", "true")))
	checkCount(t, result, profiles.Compiled, 1)
	if !sameTables(result.Image, boardSpec("dell-mcx384a").Image()) {
		t.Error("the bit was not set again")
	}
}

func TestCompiledEditIsNeverMarked(t *testing.T) {
	request := setting("port1_802_3ap_cr4_enable", "false")
	request.Edits[0].TextOnly = true
	result := judge.Must(profiles.Apply(boardSpec("dell-mcx384a").Image(), request))
	checkCount(t, result, profiles.Compiled, 1)
	if marks := result.Config.Marks(); len(marks) > 0 {
		t.Errorf("the text has the marks %v", marks)
	}
}

func TestKeyInTwoSectionsEndsUpInOne(t *testing.T) {
	spec := boardSpec("dell-mcx384a")
	spec.INI = append(spec.INI, "[HCA]\nport1_802_3ap_cr4_enable = true\n"...)
	result := judge.Must(profiles.Apply(spec.Image(), setting("port1_802_3ap_cr4_enable", "false")))
	wantValues(t, result, "port1_802_3ap_cr4_enable=false")
	if left, stated := result.Config.LookupIn("HCA", "port1_802_3ap_cr4_enable"); stated {
		t.Errorf("the text still has %+v", left)
	}
}

func TestNoTextIsAnEmptyText(t *testing.T) {
	result := judge.Must(profiles.ApplyToText(nil, setting("do_sense", "true")))
	if result.Config.Value("do_sense") != "true" {
		t.Errorf("the key is not set in %q", result.Config.Bytes())
	}
}

func TestBadEditsAreRefused(t *testing.T) {
	image := boardSpec("dell-mcx384a").Image()
	cases := []struct {
		edit inicfg.Edit
		want string
	}{
		{inicfg.Edit{Key: "do_senss", Value: "1"}, "did you mean do_sense"},
		{inicfg.Edit{Key: "banana", Value: "1"}, "give its section"},
		{inicfg.Edit{Key: "do_sense", Value: "maybe"}, "true or false"},
		{inicfg.Edit{Key: "force_tx7_ob_bias", Value: "16"}, "4-bit"},
		{inicfg.Edit{Section: "HCA", Key: "do_sense", Value: "1"}, "belongs in [IB]"},
		{inicfg.Edit{Key: "banana", Unset: true}, "unknown key"},
	}
	for _, c := range cases {
		_, err := profiles.Apply(image, profiles.Request{Edits: []inicfg.Edit{c.edit}})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v gives the error %v, want one with %q", c.edit, err, c.want)
		}
	}
}

func TestGuardedKeyNeedsItsOwnCategoryAllowed(t *testing.T) {
	image := boardSpec("dell-mcx384a").Image()
	categoryOf := map[string]inicfg.Category{
		"gpio_mode0":        inicfg.Wiring,
		"core_f":            inicfg.Clock,
		"nv_config_sectors": inicfg.Flash,
	}
	for key, category := range categoryOf {
		request := setting(key, "0x11")
		request.Allow = slices.DeleteFunc(inicfg.Categories(), func(c inicfg.Category) bool { return c == category })
		var guardError *profiles.GuardError
		if _, err := profiles.Apply(image, request); !errors.As(err, &guardError) {
			t.Errorf("%s with every other category allowed gives %v, want a GuardError", key, err)
		}
		request.Allow = []inicfg.Category{category}
		if _, err := profiles.Apply(image, request); err != nil {
			t.Errorf("%s with its category allowed gives %v", key, err)
		}
	}
}
