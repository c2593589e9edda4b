package fwimage_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

func TestAgreesWithMstflintQuery(t *testing.T) {
	onBoth(t, func(t *testing.T, image *fwimage.Image) {
		output, _ := judge.Mstflint(t, image.Bytes(), "q", "full")
		printed := map[string]string{}
		for line := range strings.Lines(output) {
			key, value, _ := strings.Cut(line, ":")
			printed[key] = strings.Join(strings.Fields(value), " ")
		}
		info := image.Info()
		identity := image.Identity()
		rom := fwimage.ROMVersions(image.ROM())[0]
		date := ""
		if info.ReleaseDate != "" {
			var year, month, day int
			if _, err := fmt.Sscanf(info.ReleaseDate, "%4d-%2d-%2d", &year, &month, &day); err != nil {
				t.Fatal(err)
			}
			date = fmt.Sprintf("%d.%d.%d", day, month, year)
		}
		for key, got := range map[string]string{
			"FW Version":      info.Version.String(),
			"FW Release Date": date,
			"MIC Version":     info.MICVersion,
			"Config Sectors":  fmt.Sprint(info.ConfigSectors),
			"PRS Name":        info.PRSName,
			"Product Version": info.ProductVersion,
			"Rom Info":        "type=" + rom.Type + " version=" + rom.Version,
			"Device ID":       fmt.Sprint(info.DeviceID),
			"GUIDs":           strings.Trim(fmt.Sprint(identity.GUIDs), "[]"),
			"MACs":            strings.Trim(fmt.Sprint(identity.MACs), "[]"),
			"VSD":             info.VSD,
			"PSID":            info.PSID,
		} {
			if got != printed[key] {
				t.Errorf("%s is %q, and mstflint prints %q", key, got, printed[key])
			}
		}
		got := fmt.Sprint(info.Chip(), info.Hardware, info.ConfigSectorSize, info.Sample())
		if got != "ConnectX-3 Pro[ConnectX-3 Pro] 4096 false" {
			t.Errorf("chip, hardware, sector size and sample: %s", got)
		}
	})
}

func TestINIEqualsMstflintDC(t *testing.T) {
	onBoth(t, func(t *testing.T, image *fwimage.Image) {
		for _, image := range []*fwimage.Image{image, must(image.WithSettings(nil, []byte("[IB]\nkey = 1\n")))} {
			text, err := image.INI()
			output, _ := judge.Mstflint(t, image.Bytes(), "dc")
			if err != nil || (output != string(text)+"\n" && output != string(text)) {
				t.Errorf("INI gives %d bytes (%v), and mstflint %d", len(text), err, len(output))
			}
		}
	})
}

func TestINIEndsAtNULAndMayBeAbsent(t *testing.T) {
	cut := must(fwimage.Parse(built(func(s *testimage.Spec) { s.INI = []byte("a=1\x00hidden") })))
	if text, err := cut.INI(); string(text) != "a=1" || err != nil {
		t.Errorf("got %q and %v", text, err)
	}
	bare := must(fwimage.Parse(built(func(s *testimage.Spec) { s.INI = nil })))
	if text, err := bare.INI(); text != nil || err != nil {
		t.Errorf("without a section: %q, %v", text, err)
	}
}

func TestROMVersions(t *testing.T) {
	rom := testimage.ROM(4099, "PXE", "UEFI")
	got := fmt.Sprint(fwimage.ROMVersions(rom), fwimage.ROMDeviceIDs(rom))
	if got != "[PXE 3.4.752 UEFI 14.11.48 (AMD64)] [4099]" {
		t.Error(got)
	}
	output, _ := judge.Mstflint(t, built(func(s *testimage.Spec) { s.ROM = rom }), "q")
	if !strings.Contains(output, "type=UEFI version=14.11.48 cpu=AMD64") {
		t.Errorf("mstflint reads the ROM otherwise:\n%s", output)
	}
}

func TestNames(t *testing.T) {
	for want, got := range map[string]fmt.Stringer{
		"2.9.0005":       fwimage.Version{Major: 2, Minor: 9, Subminor: 5},
		"2.0100.0005":    fwimage.Version{Major: 2, Minor: 100, Subminor: 5},
		"ConnectX-3 A1":  fwimage.Hardware{ID: 0x1f5, Revision: 1},
		"Jump addresses": fwimage.SectionJumpAddresses,
		"UNKNOWN (13)":   fwimage.SectionType(13),
	} {
		if got.String() != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for id, want := range map[uint16]fwimage.Chip{
		4099: fwimage.ConnectX3, 4103: fwimage.ConnectX3Pro, 26428: fwimage.ConnectX2, 4115: fwimage.UnknownChip,
	} {
		if got := fwimage.ChipOf(id); got != want {
			t.Errorf("device %d is a %s, want %s", id, got, want)
		}
	}
}

func TestParseVersion(t *testing.T) {
	product, err := fwimage.ParseVersion("02.09.1000")
	if err != nil || product != (fwimage.Version{Major: 2, Minor: 9, Subminor: 1000}) {
		t.Errorf("got %v, %v", product, err)
	}
	if newer := testimage.Default().Version; product.Compare(newer) >= 0 || newer.Compare(product) <= 0 {
		t.Errorf("%v is not older than %v", product, newer)
	}
	for _, text := range []string{"", "2.42", "2.42.x", "2.42.5000x", "02.42.50.00", "2.-1.0", "2.42.70000"} {
		if v, err := fwimage.ParseVersion(text); err == nil {
			t.Errorf("%q is read as %v", text, v)
		}
	}
}

func TestIdentitySurvivesJSON(t *testing.T) {
	for _, mac := range []fwimage.MAC{2, 1 << 48, 1<<64 - 1} {
		want := testimage.Placeholders()
		want.MACs[1] = mac
		text, err := json.Marshal(want)
		if err != nil {
			t.Fatal(err)
		}
		var got fwimage.Identity
		if err := json.Unmarshal(text, &got); err != nil || got != want {
			t.Errorf("%s is read as %v, %v", text, got, err)
		}
	}
}

func TestInfoReadsItsOwnJSON(t *testing.T) {
	info := testimage.Default().Image().Info()
	var again fwimage.Info
	if err := json.Unmarshal(judge.Must(json.Marshal(info)), &again); err != nil || again.Version != info.Version {
		t.Errorf("%v, %v", again.Version, err)
	}
}
