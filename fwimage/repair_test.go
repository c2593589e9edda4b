package fwimage_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

func TestRepairFollowsAResizedSection(t *testing.T) {
	spec := testimage.Default()
	data := spec.Build()
	table := sectionOf(data, fwimage.SectionConfiguration)
	data = slices.Insert(data, table.Offset+table.Length-4, 0, 0, 9, 0, 0, 0, 0, 1, 0, 0, 0, 1)
	be.PutUint32(data[table.Offset+4:], 6)
	spec.Tables[0] = append(spec.Tables[0], fwimage.Word{Address: 0x900, Value: 1, Mask: 1})
	image, repairs, err := fwimage.Repair(data)
	if err != nil || !bytes.Equal(image.Bytes(), spec.Build()) || len(repairs) < 4 {
		t.Errorf("repairs %v, error %v", repairs, err)
	}
}

func TestRepairNeverAcceptsBrokenCode(t *testing.T) {
	spec := testimage.Default()
	spec.Extra = []fwimage.Section{{Type: fwimage.SectionJumpAddresses, Payload: make([]byte, 24)}}
	sound := spec.Image()
	for bit := range 8 * sound.Size() {
		data := bytes.Clone(sound.Bytes())
		offset := bit / 8
		data[offset] ^= 1 << (bit % 8)
		image, _, err := fwimage.Repair(data)
		if err != nil {
			continue
		}
		samePrograms := image.CodeDigest() == sound.CodeDigest() && bytes.Equal(image.ROM(), sound.ROM())
		if image.Damage() != nil || !samePrograms || len(image.Sections()) != len(sound.Sections()) {
			t.Errorf("a flip at %#x is repaired into other code, or damage %v", offset, image.Damage())
		}
	}
}

func TestFlipsInTheRealImageAreCaught(t *testing.T) {
	data := judge.RealImage(t)
	random := rand.New(rand.NewPCG(1, 1))
	for range 1000 {
		offset := random.IntN(len(data))
		bits := byte(1 + random.IntN(255))
		data[offset] ^= bits
		if image, _, err := fwimage.ParseFile(data); err == nil && image.Damage() == nil {
			t.Errorf("byte %#x xor %#x goes unnoticed", offset, bits)
		}
		data[offset] ^= bits
	}
}

func TestDumps(t *testing.T) {
	long := built(func(s *testimage.Spec) { s.Code[0] = bytes.Repeat([]byte("code"), 150<<10) })
	short := testimage.Default().Build()
	flat := built(func(s *testimage.Spec) { s.NonFailsafe = true })
	padded := func(image []byte) []byte { return slices.Concat(image, bytes.Repeat([]byte{0xff}, 2<<20-len(image))) }
	inSlot1 := testimage.Dump(2<<20, 1, long, short)
	both := testimage.Dump(2<<20, 0, long, short)
	copy(both[512<<10:], "MTFW")
	for name, c := range map[string]struct {
		file, want []byte
		dump       fwimage.Dump
	}{
		"slot 0":        {file: testimage.Dump(2<<20, 0, long, short), want: long},
		"slot 1":        {file: inSlot1, want: long, dump: fwimage.Dump{Slot: 1, Offset: 512 << 10}},
		"one chunk":     {file: testimage.Dump(1<<20, 0, short, nil), want: short},
		"32 MiB":        {file: testimage.Dump(32<<20, 0, long, long), want: long},
		"read in part":  {file: testimage.Dump(2<<20, 0, long, nil)[:1200<<10], want: long},
		"two magics":    {file: both, want: long, dump: fwimage.Dump{Second: true}},
		"not failsafe":  {file: padded(flat), want: flat, dump: fwimage.Dump{Flat: true}},
		"merely padded": {file: padded(long), want: long, dump: fwimage.Dump{Flat: true}},
	} {
		image, dump, err := fwimage.ParseFile(c.file)
		if err != nil || dump == nil || *dump != c.dump || !bytes.Equal(image.Bytes(), c.want) {
			t.Errorf("%s: dump %+v, error %v", name, dump, err)
		}
	}
	dead := testimage.Dump(2<<20, 0, short, nil)
	clear(dead[:4])
	_, _, err := fwimage.ParseFile(dead)
	wantError(t, err, "replaced")
}
