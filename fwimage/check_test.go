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

	resealed := func(offset int, text string) []byte { return testimage.Reseal(patched(offset, text)) }
	withFourGUIDs := built(func(s *testimage.Spec) { s.Identity.HasMACs = false })
	withBlankGUIDs := built(func(s *testimage.Spec) { s.Identity.Blank = true })
	withMulticastMAC := built(func(s *testimage.Spec) { s.Identity.MACs[1] |= 1 << 40 })
	withHugeText := built(func(s *testimage.Spec) { s.INI = make([]byte, 1<<20+1) })
	vsdTag := tag("\x05\x00\x00\xd0")
	pointerToCode := string(be.AppendUint32(nil, uint32(code+16)))

	type kinds = []fwimage.ProblemKind
	type checkCase struct {
		data    []byte
		want    kinds
		damaged bool
	}
	harmless := func(data []byte, want ...fwimage.ProblemKind) checkCase { return checkCase{data: data, want: want} }
	fatal := func(data []byte, want ...fwimage.ProblemKind) checkCase {
		return checkCase{data: data, want: want, damaged: true}
	}
	for name, c := range map[string]checkCase{
		"old generator":   harmless(old),
		"four GUIDs":      harmless(withFourGUIDs),
		"all-ones GUIDs":  harmless(allOnes),
		"no ROM, no INI":  harmless(built(func(s *testimage.Spec) { s.ROM, s.INI = nil, nil })),
		"chain ends in 0": harmless(resealed(ini+12, "\x00")),
		"ConnectX-2":      harmless(built(func(s *testimage.Spec) { s.DeviceID = 26428 })),

		"blank GUIDs":     harmless(withBlankGUIDs, fwimage.BlankGUIDs),
		"blank image CRC": harmless(patched(0x22, "\xff\xff"), fwimage.BlankImageCRC),
		"stale size":      harmless(resealed(0x31, "\x01"), fwimage.StaleSize),
		"multicast MAC":   harmless(withMulticastMAC, fwimage.BadMAC),
		"trailing bytes":  harmless(append(bytes.Clone(sound), 0, 0, 0, 0), fwimage.TrailingBytes),

		"header word":    fatal(patched(0x10, "x"), fwimage.BadImageCRC),
		"code":           fatal(patched(code+16, "x"), fwimage.BadImageCRC, fwimage.BadSectionCRC),
		"failsafe word":  fatal(resealed(0x2b, "\x0c"), fwimage.BadHeader),
		"GUID pointer":   fatal(resealed(0x34, pointerToCode), fwimage.BadPointer),
		"info pointer":   fatal(resealed(0x2c, "\x00\x00\x00\x00"), fwimage.BadPointer),
		"no GUIDs":       fatal(resealed(guids+3, "\x08"), fwimage.BadContent),
		"no VSD":         fatal(resealed(vsdTag, "\x70"), fwimage.BadContent),
		"short VSD":      fatal(resealed(vsdTag, "\x05\x00\x00\x00\x70\x00\x00\xcc"), fwimage.BadContent),
		"overlong tag":   fatal(resealed(info+17, "\x01"), fwimage.BadContent),
		"broken zlib":    fatal(resealed(ini+16, "xx"), fwimage.BadContent),
		"oversized text": fatal(withHugeText, fwimage.BadContent),
		"partial table":  fatal(oddTable, fwimage.BadContent),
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
			if image.Has(fwimage.BrokenChain) {
				continue // Repacked leaves such an image alone.
			}
			for _, problem := range image.Repacked().Check() {
				if problem.Fatal() && problem.Kind != fwimage.BadContent {
					t.Errorf("byte %#x xor %#x: repacking leaves %v", offset, bits, problem)
				}
			}
		}
	}
}
