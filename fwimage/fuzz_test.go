package fwimage_test

import (
	"bytes"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/testkit/testimage"
)

func FuzzImage(f *testing.F) {
	f.Add(testimage.Default().Build(), true)
	unusual := testimage.Default()
	unusual.NonFailsafe = true
	unusual.OneBootBlock = true
	unusual.Identity.Blank = true
	f.Add(unusual.Build(), false)
	f.Fuzz(func(t *testing.T, data []byte, reseal bool) {
		data = bytes.Clone(data)
		if reseal {
			testimage.Reseal(data) // Otherwise the fuzzer would rarely get past a CRC.
		}
		repaired, _, err := fwimage.Repair(data)
		if err == nil && must(fwimage.Parse(repaired.Bytes())).Damage() != nil {
			t.Fatal("a repaired image is damaged")
		}
		image, err := fwimage.Parse(data)
		if err != nil {
			return
		}
		if !bytes.Equal(image.Bytes(), data) {
			t.Fatal("the bytes changed")
		}
		image.Room(2<<20, image.Info())
		fwimage.ROMDeviceIDs(image.ROM())
		edited, err := image.WithSettings(image.Tables(), nil)
		if (err != nil) != (image.Damage() != nil) {
			t.Fatalf("editing gives %v, and the damage is %v", err, image.Damage())
		}
		if err == nil && (edited.CodeDigest() != image.CodeDigest() || edited.Identity() != image.Identity()) {
			t.Fatal("writing it back changed a payload")
		}
	})
}

func FuzzAddress(f *testing.F) {
	f.Add("GUID: f452:1403:00aa:0070")
	f.Add("0xF45214AA0071")
	f.Fuzz(func(t *testing.T, text string) {
		var mac, again fwimage.MAC
		if mac.UnmarshalText([]byte(text)) != nil {
			return
		}
		if err := again.UnmarshalText([]byte(mac.String())); err != nil || again != mac {
			t.Fatalf("%s reads back as %s", mac, again)
		}
	})
}
