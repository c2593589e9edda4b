package stored

import (
	"bytes"
	"encoding/hex"
	"errors"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/firmware"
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
	other := testimage.StoredArea(testimage.Record{Kind: 0x11, Word: 63})
	for _, copies := range []Copies{{fromFirmware(), other}, {erased, fromFirmware()}} {
		got := judge.Must(Parse(copies)).Values()
		if len(got) != 6 || got["LINK_TYPE_P1"] != 2 || got[SRIOVOn] != 0 || got[VFs] != 8 {
			t.Errorf("%v", got)
		}
	}
	if !judge.Must(Parse(Copies{erased, erased})).Empty() {
		t.Error("an erased flash has settings")
	}
}

func TestDamage(t *testing.T) {
	flipped := func(at int) (Records, error) {
		content := fromFirmware()
		content[at] ^= 0x20
		return Parse(Copies{content})
	}
	if judge.Must(flipped(23)).Values().Has(VFs) {
		t.Error("a record with a wrong CRC counts")
	}
	for _, at := range []int{0, 0x2000 - 10} { // a record's length, and the header
		if _, err := flipped(at); !errors.Is(err, ErrCorrupt) {
			t.Errorf("at %#x: %v", at, err)
		}
	}
}

func TestTheImageDecidesWhereTheAreaIs(t *testing.T) {
	vendors := firmware.OfImage("real", judge.Must(fwimage.Parse(judge.RealImage(t))))
	for _, chipSize := range []int{2 << 20, 4 << 20} {
		if area := AreaOf(vendors, chipSize); area.Starts != [2]int{0x17e000, 0x1fe000} || area.Size != 0x2000 {
			t.Errorf("on %#x bytes: %#x", chipSize, area)
		}
	}
	if defaults := BootDefaults(vendors); defaults["BOOT_OPTION_ROM_EN_P2"] != 1 || defaults["BOOT_VLAN_P1"] != 1 {
		t.Error(defaults)
	}
}

func TestWritingGivesTheBytesOfTheFirmware(t *testing.T) {
	records := Records{}.With(Values{"LINK_TYPE_P1": 2}, nil).With(Values{VFs: 8}, nil)
	if !bytes.Equal(judge.Must(AreaIn(testimage.Default().Image(), 2<<20).Lay(records))[0], fromFirmware()) {
		t.Error("the copy differs")
	}
}

func TestACopyForAnotherNumberOfSectorsIsUnknown(t *testing.T) {
	small := testimage.StoredCopy(smallSector, []testimage.Record{{Kind: 0x13, Word: 4}})
	area := AreaIn(testimage.Default().Image(), 2<<20)
	if _, err := area.parse(Copies{append(blank(smallSector), small...)}); !errors.Is(err, ErrCorrupt) {
		t.Errorf("got %v", err)
	}
}

func TestRulesOfTheFirmware(t *testing.T) {
	ignored := Values{"LINK_TYPE_P2": 2, LogBAR: 2, "CQ_TIMESTAMP": 1}
	got := Records{}.With(ignored, nil).InForce()
	if got.Has("LINK_TYPE_P2") || got.Has(LogBAR) || got["CQ_TIMESTAMP"] != 0 {
		t.Error(got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(fromFirmware()[0x2000-48:])
	f.Add(fromFirmware())
	f.Fuzz(func(t *testing.T, content []byte) {
		records, err := Parse(Copies{content})
		if err != nil || len(content) < headerSize {
			return
		}
		changed := records.With(LinkTypes(Ethernet), records.InForce())
		copies, err := Area{Size: len(content)}.Lay(changed)
		if err == nil && (!judge.Must(Parse(copies)).Equal(changed) || changed.Unnamed() != records.Unnamed()) {
			t.Fatal("the records do not read back")
		}
	})
}
