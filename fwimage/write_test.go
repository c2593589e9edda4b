package fwimage_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

// editedByMstflint returns a copy of the image after mstflint has changed it.
func editedByMstflint(t *testing.T, image *fwimage.Image, args ...string) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), "image.bin")
	if err := os.WriteFile(path, image.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	command := exec.Command(judge.Program(t, "mstflint"), append([]string{"-i", path, "-y"}, args...)...)
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestEditsEqualMstflints(t *testing.T) {
	onBoth(t, func(t *testing.T, image *fwimage.Image) {
		const guid, mac = 0x0002c90300a1b2c0, 0x0002c9a1b2c0
		identity := fwimage.Identity{
			GUIDs:   [4]fwimage.GUID{guid, guid + 1, guid + 2, guid + 3},
			MACs:    [2]fwimage.MAC{mac, mac + 1},
			HasMACs: true,
		}
		want := editedByMstflint(t, image, "-guid", "0x0002c90300a1b2c0", "-mac", "0x0002c9a1b2c0", "sg")
		if !bytes.Equal(must(image.WithIdentity(identity)).Bytes(), want) {
			t.Error("WithIdentity differs from sg")
		}
		if !bytes.Equal(must(image.WithVSD("x")).Bytes(), editedByMstflint(t, image, "-vsd", "x", "sv")) {
			t.Error("WithVSD differs from sv")
		}
	})
}

func TestUndoneEditsGiveTheOriginal(t *testing.T) {
	onBoth(t, func(t *testing.T, image *fwimage.Image) {
		bare := must(image.WithROM(nil))
		if bare.ROM() != nil || !bytes.Equal(must(bare.WithROM(image.ROM())).Bytes(), image.Bytes()) {
			t.Error("removing and restoring the ROM changed the image")
		}
		blank := must(image.WithIdentity(fwimage.Identity{Blank: true}))
		if output, _ := judge.Mstflint(t, blank.Bytes(), "v"); !strings.Contains(output, "BLANK GUIDS") {
			t.Errorf("mstflint sees no blank GUIDs:\n%s", output)
		}
		if !bytes.Equal(must(blank.WithIdentity(image.Identity())).Bytes(), image.Bytes()) {
			t.Error("blanking and filling the GUIDs changed the image")
		}
	})
}

// noOpEdits sets each part of an image to what it has already.
func noOpEdits(image *fwimage.Image) map[string]func() (*fwimage.Image, error) {
	text, _ := image.INI()
	return map[string]func() (*fwimage.Image, error){
		"INI":      func() (*fwimage.Image, error) { return image.WithSettings(nil, text) },
		"tables":   func() (*fwimage.Image, error) { return image.WithSettings(image.Tables(), nil) },
		"identity": func() (*fwimage.Image, error) { return image.WithIdentity(image.Identity()) },
		"VSD":      func() (*fwimage.Image, error) { return image.WithVSD(image.Info().VSD) },
		"PSID":     func() (*fwimage.Image, error) { return image.WithPSID(image.Info().PSID) },
		"ROM":      func() (*fwimage.Image, error) { return image.WithROM(image.ROM()) },
	}
}

func TestNoOpEditsReturnTheReceiver(t *testing.T) {
	onBoth(t, func(t *testing.T, image *fwimage.Image) {
		for name, edit := range noOpEdits(image) {
			if edited, err := edit(); edited != image || err != nil {
				t.Errorf("%s: another image, or %v", name, err)
			}
		}
	})
}

func TestEditsRefuseDamage(t *testing.T) {
	for name, edit := range noOpEdits(must(fwimage.Parse(patched(0x10, "x")))) {
		t.Run(name, func(t *testing.T) {
			_, err := edit()
			wantError(t, err, "damaged")
		})
	}
}

func TestEditsRefuseWhatDoesNotFit(t *testing.T) {
	image := testimage.Default().Image()
	refused := func(_ *fwimage.Image, err error) error { return err }
	overflowing := image.Tables()
	overflowing[1][0].Value = ^overflowing[1][0].Mask
	old := must(fwimage.Parse(built(func(s *testimage.Spec) { s.Identity.HasMACs = false })))

	wantError(t, refused(image.WithSettings(overflowing, nil)), "outside the mask")
	wantError(t, refused(image.WithSettings(image.Tables()[:1], nil)), "2 tables")
	wantError(t, refused(image.WithSettings(nil, []byte("a\x00b"))), "NUL")
	wantError(t, refused(image.WithSettings(nil, bytes.Repeat([]byte("a"), 1<<20+1))), "limit")
	wantError(t, refused(image.WithROM(make([]byte, 4<<20+4))), "limit")
	wantError(t, refused(image.WithVSD(strings.Repeat("v", 209))), "208")
	wantError(t, refused(image.WithPSID(strings.Repeat("P", 17))), "16")
	wantError(t, refused(image.WithPSID("")), "PSID")
	wantError(t, refused(old.WithIdentity(image.Identity())), "MACs")

	tolerant := must(fwimage.Parse(built(func(s *testimage.Spec) { s.Tables = overflowing })))
	overflowing[0][0].Value++
	if err := refused(tolerant.WithSettings(overflowing, nil)); err != nil {
		t.Errorf("an untouched word was held against the edit: %v", err)
	}
}

func TestCodeDigestSeesCodeAndBootBlocks(t *testing.T) {
	sound := testimage.Default().Image()
	for _, kind := range []fwimage.SectionType{fwimage.SectionBoot, fwimage.SectionDDR} {
		changed := must(fwimage.Parse(patched(sectionOf(sound.Bytes(), kind).Offset+16, "x")))
		if changed.CodeDigest() == sound.CodeDigest() {
			t.Errorf("a change in %s leaves the digest alone", kind)
		}
	}
}
