package fwimage_test

import (
	"bytes"
	"slices"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/testkit/testimage"
)

func TestCheck(t *testing.T) {
	sound := testimage.Default().Build()
	guids := sectionOf(sound, fwimage.SectionGUID).Offset
	info := sectionOf(sound, fwimage.SectionImageInfo).Offset
	ini := sectionOf(sound, fwimage.SectionFWConfiguration).Offset
	code := sectionOf(sound, fwimage.SectionDDR).Offset
	tag := func(head string) int { return info + bytes.Index(sound[info:], []byte(head)) }

	old := testimage.Reseal(patched(tag("\x0b\x00\x00\x08"), "\x70"))
	be.PutUint16(old[0x22:], 0)
	allOnes := built(func(s *testimage.Spec) {
		s.Identity.GUIDs = [4]fwimage.GUID(slices.Repeat([]fwimage.GUID{fwimage.NoGUID}, 4))
	})
	oddTable := built(func(s *testimage.Spec) {
		s.Extra = []fwimage.Section{{Type: fwimage.SectionConfiguration, Payload: make([]byte, 8)}}
	})

	type kinds = []fwimage.ProblemKind
	for name, c := range map[string]struct {
		data    []byte
		want    kinds
		damaged bool
	}{
		"old generator":   {data: old},
		"four GUIDs":      {data: built(func(s *testimage.Spec) { s.Identity.HasMACs = false })},
		"all-ones GUIDs":  {data: allOnes},
		"no ROM, no INI":  {data: built(func(s *testimage.Spec) { s.ROM, s.INI = nil, nil })},
		"chain ends in 0": {data: testimage.Reseal(patched(ini+12, "\x00"))},
		"ConnectX-2":      {data: built(func(s *testimage.Spec) { s.DeviceID = 26428 })},

		"blank GUIDs":     {data: built(func(s *testimage.Spec) { s.Identity.Blank = true }), want: kinds{fwimage.BlankGUIDs}},
		"blank image CRC": {data: patched(0x22, "\xff\xff"), want: kinds{fwimage.BlankImageCRC}},
		"stale size":      {data: testimage.Reseal(patched(0x31, "\x01")), want: kinds{fwimage.StaleSize}},
		"multicast MAC":   {data: built(func(s *testimage.Spec) { s.Identity.MACs[1] |= 1 << 40 }), want: kinds{fwimage.BadMAC}},
		"trailing bytes":  {data: append(bytes.Clone(sound), 0, 0, 0, 0), want: kinds{fwimage.TrailingBytes}},

		"header word":    {patched(0x10, "x"), kinds{fwimage.BadImageCRC}, true},
		"code":           {patched(code+16, "x"), kinds{fwimage.BadImageCRC, fwimage.BadSectionCRC}, true},
		"failsafe word":  {testimage.Reseal(patched(0x2b, "\x0c")), kinds{fwimage.BadHeader}, true},
		"GUID pointer":   {testimage.Reseal(patched(0x34, string(be.AppendUint32(nil, uint32(code+16))))), kinds{fwimage.BadPointer}, true},
		"info pointer":   {testimage.Reseal(patched(0x2c, "\x00\x00\x00\x00")), kinds{fwimage.BadPointer}, true},
		"no GUIDs":       {testimage.Reseal(patched(guids+3, "\x08")), kinds{fwimage.BadContent}, true},
		"no VSD":         {testimage.Reseal(patched(tag("\x05\x00\x00\xd0"), "\x70")), kinds{fwimage.BadContent}, true},
		"short VSD":      {testimage.Reseal(patched(tag("\x05\x00\x00\xd0"), "\x05\x00\x00\x00\x70\x00\x00\xcc")), kinds{fwimage.BadContent}, true},
		"overlong tag":   {testimage.Reseal(patched(info+17, "\x01")), kinds{fwimage.BadContent}, true},
		"broken zlib":    {testimage.Reseal(patched(ini+16, "xx")), kinds{fwimage.BadContent}, true},
		"oversized text": {built(func(s *testimage.Spec) { s.INI = make([]byte, 1<<20+1) }), kinds{fwimage.BadContent}, true},
		"partial table":  {oddTable, kinds{fwimage.BadContent}, true},
	} {
		t.Run(name, func(t *testing.T) {
			image := must(fwimage.Parse(c.data))
			var got kinds
			for _, problem := range image.Check() {
				got = append(got, problem.Kind)
			}
			if !slices.Equal(got, c.want) || (image.Damage() != nil) != c.damaged {
				t.Errorf("got %v and damage %v, want %v", image.Check(), image.Damage(), c.want)
			}
		})
	}
}

func TestEveryFlippedByteIsCaught(t *testing.T) {
	sound := testimage.Default().Build()
	for offset := range sound {
		for _, bits := range []byte{0x01, 0x04, 0x80, 0xff} {
			data := bytes.Clone(sound)
			data[offset] ^= bits
			image, err := fwimage.Parse(data)
			if err != nil {
				continue
			}
			if image.Damage() == nil {
				t.Errorf("byte %#x xor %#x goes unnoticed", offset, bits)
			}
			// A damaged image must still be describable, and its bookkeeping repairable.
			image.Info()
			image.Tables()
			fwimage.ROMVersions(image.ROM())
			for _, problem := range image.Repacked().Check() {
				if problem.Fatal() && problem.Kind != fwimage.BadContent {
					t.Errorf("byte %#x xor %#x: repacking leaves %v", offset, bits, problem)
				}
			}
		}
	}
}
