package fwimage_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

func TestRoundTrip(t *testing.T) {
	onBoth(t, func(t *testing.T, image *fwimage.Image) {
		if problems := image.Check(); len(problems) != 0 {
			t.Errorf("problems: %v", problems)
		}
		if !bytes.Equal(image.Repacked().Bytes(), image.Bytes()) {
			t.Error("repacking changed the image")
		}
		if image.Size() != len(image.Bytes()) || image.ChunkSize() != 512<<10 {
			t.Errorf("size %d, chunk size %d", image.Size(), image.ChunkSize())
		}
	})
}

func TestTrailingBytesAreKeptUntilAnEdit(t *testing.T) {
	data := append(testimage.Default().Build(), "tail"...)
	image := must(fwimage.Parse(data))
	if !bytes.Equal(image.Bytes(), data) || image.Size() != len(data)-4 {
		t.Errorf("kept %d bytes of %d, size %d", len(image.Bytes()), len(data), image.Size())
	}
	if edited := must(image.WithVSD("new")); len(edited.Bytes()) != image.Size() {
		t.Errorf("the edit left %d bytes, want %d", len(edited.Bytes()), image.Size())
	}
}

func TestForeignFilesAreNamed(t *testing.T) {
	const later = "MTFW\xab\xcd\xef\x00\xfa\xde\x12\x34\x56\x78\xde\xad"
	for want, data := range map[string][]byte{
		"empty":       nil,
		"FS3":         patched(0x24, "\x03"),
		"FS4":         []byte(later + "\x01\x00\x00\x00"),
		"FS5":         []byte(later + "\x02\x00\x00\x00"),
		"InfiniHost":  append(make([]byte, 0x24), "ZDZD"...),
		"cable":       []byte("MTCF\x00\x00"),
		"MFA archive": []byte("MFAR\x00\x00\x00\x01"),
		"MFA2":        []byte("MLNX.MFA2.XZ.00!"),
		"zip":         []byte("PK\x03\x04"),
		"erased":      bytes.Repeat([]byte{0xff}, 4096),
		"text":        []byte("[ADAPTER]\r\nPSID = X\r\n"),
		"no format":   make([]byte, 4096),
	} {
		_, err := fwimage.Parse(data)
		wantError(t, err, want)
		if !errors.Is(err, fwimage.ErrForeign) {
			t.Errorf("%s: %v is not ErrForeign", want, err)
		}
	}
}

func TestEveryTruncationIsReported(t *testing.T) {
	data := testimage.Default().Build()
	for size := 4; size < len(data); size++ {
		_, err := fwimage.Parse(data[:size:size])
		wantError(t, err, "truncated")
		if _, ok := errors.AsType[*fwimage.FormatError](err); !ok {
			t.Fatalf("cut at %d: %v is not a FormatError", size, err)
		}
		if size >= fwimage.HeaderSize {
			wantError(t, err, fmt.Sprintf("lacks %d of", len(data)-size))
		}
	}
}

func TestBrokenStructure(t *testing.T) {
	guid := sectionOf(testimage.Default().Build(), fwimage.SectionGUID).Offset
	word := func(n int) string { return string(be.AppendUint32(nil, uint32(n))) }
	crowded := built(func(s *testimage.Spec) { s.Code = slices.Repeat([][]byte{{}}, 1024) })
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"points to itself":  {patched(guid+12, word(guid)), "cyclic"},
		"points backward":   {patched(guid+12, word(0x78)), "cyclic"},
		"overlaps":          {patched(guid+12, word(guid+16)), "no section can start"},
		"huge section":      {patched(guid+4, "\xff\xff\xff\xff"), "no section has"},
		"huge boot block":   {patched(0x3c, "\xff\xff\xff\xff"), "boot block cannot"},
		"too many sections": {crowded, "1024 sections"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := fwimage.Parse(c.data)
			wantError(t, err, c.want)
			if _, ok := errors.AsType[*fwimage.FormatError](err); !ok {
				t.Errorf("%v is not a FormatError", err)
			}
		})
	}
	_, err := fwimage.Parse(make([]byte, fwimage.MaxSize+1))
	wantError(t, err, "limit")
}

func BenchmarkParseAndCheck(b *testing.B) {
	data := judge.RealImage(b)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		if err := must(fwimage.Parse(data)).Damage(); err != nil {
			b.Fatal(err)
		}
	}
}
