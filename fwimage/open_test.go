package fwimage_test

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/testkit/testimage"
)

func TestOpen(t *testing.T) {
	sound := testimage.Default().Build()
	for name, c := range map[string]struct {
		file []byte
		want error
	}{
		"image":     {file: sound},
		"dump":      {file: testimage.Dump(2<<20, 1, sound, nil)},
		"truncated": {file: sound[:100], want: fwimage.ErrDamaged},
		"text":      {file: []byte("[IB]\n"), want: fwimage.ErrForeign},
		"missing":   {want: fs.ErrNotExist},
	} {
		path := filepath.Join(t.TempDir(), name)
		if c.file != nil {
			if err := os.WriteFile(path, c.file, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		image, err := fwimage.Open(path)
		switch {
		case !errors.Is(err, c.want):
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		case err != nil:
			wantError(t, err, path)
		case !bytes.Equal(image.Bytes(), sound):
			t.Errorf("%s: other bytes were read", name)
		}
	}
}

func TestValueOffset(t *testing.T) {
	onBoth(t, func(t *testing.T, image *fwimage.Image) {
		for i, table := range image.Tables() {
			for _, word := range table {
				offset, found := image.ValueOffset(i+1, word.Address)
				if !found || be.Uint32(image.Bytes()[offset:]) != word.Value {
					t.Fatalf("table %d, %#x: the value is not at %#x", i+1, word.Address, offset)
				}
			}
		}
		if offset, found := image.ValueOffset(1, 0xdead); found {
			t.Errorf("a missing word was found at %#x", offset)
		}
	})
}

func TestCheckROM(t *testing.T) {
	onBoth(t, func(t *testing.T, image *fwimage.Image) {
		rom := bytes.Clone(image.ROM())
		if err := fwimage.CheckROM(rom); err != nil || !fwimage.IsROM(rom) {
			t.Errorf("a sound ROM is refused: %v", err)
		}
		wantError(t, fwimage.CheckROM(rom[:len(rom)-100]), "truncated")
		rom[300]++
		wantError(t, fwimage.CheckROM(rom), "checksum")
	})
}
