package stored

import (
	"bytes"
	"encoding/hex"
	"errors"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

// fromFirmware is a copy as the firmware's own writer made it: Ethernet on port 1, and SR-IOV off with 8 VFs.
func fromFirmware() []byte {
	content := bytes.Repeat([]byte{0xff}, 0x2000)
	copy(content, judge.Must(hex.DecodeString("400500120001369300000002"+"400500110000c38300000008")))
	copy(content[len(content)-16:], judge.Must(hex.DecodeString("000011f700000000040201004d544346")))
	return content
}

func TestWhatTheFirmwareWroteIsRead(t *testing.T) {
	erased := bytes.Repeat([]byte{0xff}, 0x2000)
	other := testimage.StoredArea(testimage.Record{Kind: sriovKind, Word: 63})
	for _, copies := range [][2][]byte{{fromFirmware(), other}, {erased, fromFirmware()}} {
		records := judge.Must(Parse(copies))
		on, vfs, isStored := records.SRIOV()
		if _, hasBAR := records.LogBAR(); on || vfs != 8 || !isStored || hasBAR {
			t.Errorf("%+v", records)
		}
	}
	if !judge.Must(Parse([2][]byte{erased, erased})).Empty() {
		t.Error("an erased flash has settings")
	}
}

func TestDamage(t *testing.T) {
	flipped := func(at int) (Records, error) {
		content := fromFirmware()
		content[at] ^= 0x20
		return Parse([2][]byte{content})
	}
	if _, _, isStored := judge.Must(flipped(23)).SRIOV(); isStored {
		t.Error("a record with a wrong CRC counts")
	}
	for _, at := range []int{0, 0x2000 - 10} { // a record's length, and the header
		if _, err := flipped(at); !errors.Is(err, ErrCorrupt) {
			t.Errorf("at %#x: %v", at, err)
		}
	}
}

func TestAreaOfTheRealImage(t *testing.T) {
	area, exists := AreaOf(judge.Must(fwimage.Parse(judge.RealImage(t))), 2<<20)
	if want := (Area{Starts: [2]int{0x17e000, 0x1fe000}, Size: 0x2000}); area != want || !exists {
		t.Errorf("%#x", area)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(fromFirmware()[0x2000-48:])
	f.Add(fromFirmware())
	f.Fuzz(func(t *testing.T, content []byte) {
		records, _ := Parse([2][]byte{content})
		if len(records.list)*headSize > len(content) {
			t.Fatalf("%d records in %d bytes", len(records.list), len(content))
		}
	})
}
