package fwimage_test

import (
	"bytes"
	"errors"
	"fmt"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/testkit/testimage"
)

// Places in a section's header.
const sizeWordAt, nextPointerAt = 4, 12

// withWord returns a copy of data with one word replaced.
func withWord(data []byte, offset, word int) []byte {
	data = bytes.Clone(data)
	be.PutUint32(data[offset:], uint32(word))
	return data
}

// innerSections returns the sections that point to another one.
func innerSections(image *fwimage.Image) []fwimage.Section {
	const bootBlocks = 2
	sections := image.Sections()
	return sections[bootBlocks : len(sections)-1]
}

func wantBrokenChain(t *testing.T, name string, data []byte) {
	t.Helper()
	image, _, err := fwimage.ParseFile(data)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	if !image.Has(fwimage.BrokenChain) || image.Has(fwimage.TrailingBytes) {
		t.Errorf("%s: the problems are %v", name, image.Check())
	}
	if repacked := image.Repacked(); repacked.Damage() == nil || !bytes.Equal(repacked.Bytes(), image.Bytes()) {
		t.Errorf("%s: repacking hid the damage or dropped bytes", name)
	}
	if text, err := image.INI(); text == nil && err == nil {
		t.Errorf("%s: the hidden text is taken for no text", name)
	}
	if _, err := image.WithROM(nil); !errors.Is(err, fwimage.ErrDamaged) {
		t.Errorf("%s: an edit gave %v", name, err)
	}
}

func wantRestored(t *testing.T, name string, data []byte, sound *fwimage.Image) {
	t.Helper()
	repaired, repairs, err := fwimage.Repair(data)
	if err != nil || len(repairs) == 0 || !bytes.Equal(repaired.Bytes(), sound.Bytes()) {
		t.Errorf("%s: the original did not come back: repairs %v, error %v", name, repairs, err)
	}
}

func wantRefused(t *testing.T, name string, data []byte) {
	t.Helper()
	if _, repairs, err := fwimage.Repair(data); !errors.Is(err, fwimage.ErrDamaged) {
		t.Errorf("%s: repairs %v, error %v", name, repairs, err)
	}
}

func TestAChainThatLeavesOutSectionsIsRestored(t *testing.T) {
	onBoth(t, func(t *testing.T, sound *fwimage.Image) {
		inner := innerSections(sound)
		for i, section := range inner {
			pointers := []int{0, 0xff000000}
			if i+1 < len(inner) {
				pointers = append(pointers, inner[i+1].Offset+inner[i+1].Length) // This skips one section.
			}
			for _, pointer := range pointers {
				name := fmt.Sprintf("%#x points to %#x", section.Offset, pointer)
				data := withWord(sound.Bytes(), section.Offset+nextPointerAt, pointer)
				wantBrokenChain(t, name, data)
				wantRestored(t, name, data, sound)
			}
		}
	})
}

func TestRightCRCsDoNotHideABrokenChain(t *testing.T) {
	sound := testimage.Default().Image()
	for _, section := range innerSections(sound) {
		data := withWord(sound.Bytes(), section.Offset+nextPointerAt, 0xff000000)
		data = testimage.Reseal(withWord(data, 0x30, section.Offset+section.Length))
		wantBrokenChain(t, section.Type.String(), data)
		wantRestored(t, section.Type.String(), data, sound)
	}
}

func TestAChainIsRestoredInAFlashDump(t *testing.T) {
	onBoth(t, func(t *testing.T, sound *fwimage.Image) {
		code := sectionOf(sound.Bytes(), fwimage.SectionDDR)
		broken := withWord(sound.Bytes(), code.Offset+nextPointerAt, 0)
		for slot := range 2 {
			dump := testimage.Dump(2<<20, slot, broken, sound.Bytes())
			wantBrokenChain(t, "dump", dump)
			wantRestored(t, "dump", dump, sound)
		}
	})
}

func TestLostSectionsAreNotRepairedAway(t *testing.T) {
	sound := testimage.Default().Image()
	for _, section := range innerSections(sound) {
		end := section.Offset + section.Length
		zeroed := withWord(sound.Bytes(), section.Offset+nextPointerAt, 0)
		wipedHeader := bytes.Clone(zeroed)
		clear(wipedHeader[end : end+16])
		for name, data := range map[string][]byte{
			"cut off":              zeroed[:end],
			"cut off and resealed": testimage.Reseal(bytes.Clone(zeroed[:end])),
			"next header wiped":    wipedHeader,
		} {
			name += " after " + section.Type.String()
			wantBrokenChain(t, name, data)
			wantRefused(t, name, data)
		}
	}
}

func TestADamagedSizeWordIsNotBelieved(t *testing.T) {
	// The table has 12 bytes and the code after it 24 with its header and CRC, so any size is a whole table.
	data := built(func(s *testimage.Spec) {
		s.Extra = []fwimage.Section{
			{Type: fwimage.SectionConfiguration, Payload: make([]byte, 12)},
			{Type: fwimage.SectionDDR, Payload: []byte("code")},
		}
	})
	table := must(fwimage.Parse(data)).Sections()[7]
	wantRefused(t, "cut short", withWord(data, table.Offset+sizeWordAt, 0))
	wantRefused(t, "swallows the code", withWord(data, table.Offset+sizeWordAt, 9))
}

func TestRemainsOfAnOlderImageAreNotSections(t *testing.T) {
	flash := bytes.Repeat([]byte{0xff}, 1<<20)
	copy(flash, built(func(s *testimage.Spec) { s.Code[0] = make([]byte, 4096) }))
	copy(flash, built(func(s *testimage.Spec) { s.NonFailsafe = true }))
	if image, _, err := fwimage.ParseFile(flash); err != nil || len(image.Check()) > 0 {
		t.Errorf("the dump is not read as sound: %v", err)
	}
}

func TestAnImageWithoutCodeIsDamaged(t *testing.T) {
	data := built(func(s *testimage.Spec) { s.Code = nil })
	wantError(t, must(fwimage.Parse(data)).Damage(), "no firmware code")
	wantRefused(t, "no code", data)
}
