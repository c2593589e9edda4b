package fwimage_test

import (
	"bytes"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/testkit/testimage"
)

func FuzzImage(f *testing.F) {
	f.Add(testimage.Default().Build(), true)
	f.Add(built(func(s *testimage.Spec) { s.NonFailsafe, s.OneBootBlock, s.Identity.Blank = true, true, true }), false)
	f.Fuzz(func(t *testing.T, data []byte, reseal bool) {
		if data = bytes.Clone(data); reseal {
			testimage.Reseal(data) // or the fuzzer would rarely get past a CRC
		}
		if repaired, _, err := fwimage.Repair(data); err == nil && must(fwimage.Parse(repaired.Bytes())).Damage() != nil {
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
		if mac.UnmarshalText([]byte(text)) == nil && (again.UnmarshalText([]byte(mac.String())) != nil || again != mac) {
			t.Fatalf("%s reads back as %s", mac, again)
		}
	})
}
