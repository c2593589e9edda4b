package gate

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/card"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/finding"
	"fwkit/internal/firmware"
	"fwkit/internal/identity"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
	"fwkit/profiles"
)

const cardMAC fwimage.MAC = 0xf45214aa0071

type spec = testimage.Spec

// boardText returns a built-in board's text with changes. Each is KEY=VALUE, or KEY to remove it.
func boardText(name string, changes ...string) []byte {
	board, _ := profiles.LookupBoard(name)
	var edits []inicfg.Edit
	for _, change := range changes {
		key, value, isSet := strings.Cut(change, "=")
		section := cmp.Or(inicfg.Describe("", key).Section, "IB")
		edits = append(edits, inicfg.Edit{Section: section, Key: key, Value: inicfg.Value(value), Unset: !isSet})
	}
	return judge.Must(board.Config.Apply(edits)).Bytes()
}

func stock(changes ...string) spec { return testimage.OfINI(boardText("mcx354a-fcc", changes...)) }

func dell() spec { return testimage.OfOtherBuild(boardText("dell-mcx384a")) }

// newer gives an image a later version number. Its code, and so its places, stay the same.
func newer(image spec) spec {
	image.Version.Subminor++
	return image
}

func withoutText(image spec) spec {
	image.INI = nil
	return image
}

// flipped changes the lowest bit of a key's compiled value, as an edit by hand would.
func flipped(image spec, key string) spec {
	place := testimage.PlaceOf(key)
	image.Tables = image.Image().Tables()
	wordOf(image, key).Value ^= 1 << place.Bit
	return image
}

func wordOf(image spec, key string) *fwimage.Word {
	place := testimage.PlaceOf(key)
	table := image.Tables[place.Table-1]
	return &table[slices.IndexFunc(table, func(w fwimage.Word) bool { return w.Address == place.Address })]
}

func withIdentity(image spec, mac fwimage.MAC) spec {
	image.Identity = fwimage.Identity{GUIDs: identity.GUIDsFromMAC(mac), MACs: identity.MACsFrom(mac), HasMACs: true}
	return image
}

func load(image spec) *firmware.Firmware { return firmware.OfImage("image", image.Image()) }

func loadBytes(data []byte) *firmware.Firmware {
	return firmware.OfImage("image", judge.Must(fwimage.Parse(data)))
}

// withImageCRC puts the full-image CRC right after an edit of the bytes before end.
func withImageCRC(data []byte, end int) []byte {
	data = bytes.Clone(data)
	binary.BigEndian.PutUint16(data[0x22:], 0xffff)
	binary.BigEndian.PutUint16(data[0x22:], uint16(testimage.CRC(data[:end])))
	return data
}

// burnOf returns a burn onto a healthy card that has been backed up.
func burnOf(onCard, image spec) Burn {
	onCard = withIdentity(onCard, cardMAC)
	state := card.State{
		Hardware: mstflint.Hardware{Hardware: onCard.Hardware[0], FlashSize: 2 << 20},
		Query:    mstflint.Query{PSID: onCard.PSID, Version: onCard.Version}, Firmware: load(onCard),
	}
	return Burn{Card: state, Image: load(image), Identity: onCard.Identity, BackedUp: true}
}

func withDamagedIdentity(f *firmware.Firmware) *firmware.Firmware {
	data := bytes.Clone(f.Image.Bytes())
	for _, section := range f.Image.Sections() {
		if section.Type == fwimage.SectionGUID {
			data[section.Offset+section.Length-1]++
		}
	}
	return loadBytes(data)
}

// expect checks that exactly these checks stop a burn, and that each needs its own name.
func expect(t *testing.T, burn Burn, want ...finding.Check) {
	t.Helper()
	verdict := Check(burn)
	if got := verdict.Blocking(); !slices.Equal(got, want) {
		t.Fatalf("%v stop the burn, and not %v: %+v", got, want, verdict.Findings)
	}
	for _, check := range want {
		burn.Allow = slices.DeleteFunc(slices.Clone(want), func(other finding.Check) bool { return other == check })
		if !slices.Contains(Check(burn).Blocking(), check) {
			t.Errorf("%s is overridden without its name", check)
		}
	}
	burn.Allow = want
	final := slices.DeleteFunc(slices.Clone(want), CanOverride)
	if got := Check(burn).Blocking(); !slices.Equal(got, final) {
		t.Errorf("with %v allowed, %v stop the burn", want, got)
	}
}

func expectNote(t *testing.T, burn Burn, phrase string) {
	t.Helper()
	if notes := strings.Join(Check(burn).Notes, "\n"); !strings.Contains(notes, phrase) {
		t.Errorf("want %q in the notes:\n%s", phrase, notes)
	}
}
