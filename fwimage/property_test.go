package fwimage_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"fwkit/fwimage"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

func drawTable(t *rapid.T) fwimage.Table {
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) fwimage.Word {
		word := rapid.Make[fwimage.Word]().Draw(t, "word")
		word.Value &= word.Mask
		return word
	}), 1, 8).Draw(t, "table")
}

func drawIdentity(t *rapid.T, hasMACs bool) fwimage.Identity {
	identity := fwimage.Identity{GUIDs: rapid.Make[[4]fwimage.GUID]().Draw(t, "GUIDs"), HasMACs: hasMACs}
	if hasMACs {
		mac := fwimage.MAC(rapid.Uint32().Draw(t, "MAC"))
		identity.MACs = [2]fwimage.MAC{mac, mac + 1}
	}
	return identity
}

func drawINI(t *rapid.T) []byte {
	return []byte(rapid.StringMatching(`([a-z_]{1,12} = [0-9]{1,6}\n){1,30}`).Draw(t, "INI"))
}

func drawROM(t *rapid.T) []byte {
	if rapid.Bool().Draw(t, "no ROM") {
		return nil
	}
	return append(testimage.ROM(0, "PXE"), make([]byte, 4*rapid.IntRange(0, 300).Draw(t, "ROM words"))...)
}

func drawSpec(t *rapid.T) testimage.Spec {
	spec := testimage.Default()
	if rapid.Bool().Draw(t, "plain ConnectX-3") {
		spec.DeviceID, spec.Hardware = 4099, []fwimage.Hardware{{ID: 0x1f5, Revision: 1}}
	}
	spec.NonFailsafe = rapid.Bool().Draw(t, "non-failsafe")
	spec.OneBootBlock = rapid.Bool().Draw(t, "one boot block")
	spec.HeaderWords = rapid.Make[[4]uint32]().Draw(t, "header words")
	spec.Identity = drawIdentity(t, rapid.Bool().Draw(t, "has MACs"))
	spec.ROM = drawROM(t)
	spec.INI = nil
	if rapid.Bool().Draw(t, "has INI") {
		spec.INI = drawINI(t)
	}
	spec.Tables = rapid.SliceOfN(rapid.Custom(drawTable), 1, 3).Draw(t, "tables")
	extraTypes := []fwimage.SectionType{
		fwimage.SectionEMTService, fwimage.SectionDDR, fwimage.SectionJumpAddresses,
		fwimage.SectionUserData, fwimage.SectionDDRZ, 13, 200,
	}
	spec.Extra = rapid.SliceOfN(rapid.Custom(func(t *rapid.T) fwimage.Section {
		return fwimage.Section{
			Type:    rapid.SampledFrom(extraTypes).Draw(t, "type"),
			Param:   rapid.Uint32().Draw(t, "param"),
			Payload: rapid.SliceOfN(rapid.Byte(), 0, 70).Draw(t, "payload"),
		}
	}), 0, 4).Draw(t, "extra sections")
	return spec
}

// edit makes one random change to both the image and its spec, and names the
// type of section that may differ afterwards.
func edit(t *rapid.T, image *fwimage.Image, spec *testimage.Spec) (*fwimage.Image, fwimage.SectionType) {
	switch rapid.SampledFrom([]string{"INI", "tables", "identity", "ROM", "VSD", "PSID"}).Draw(t, "edit") {
	case "INI":
		spec.INI = drawINI(t)
		return must(image.WithSettings(nil, spec.INI)), fwimage.SectionFWConfiguration
	case "tables":
		spec.Tables = rapid.SliceOfN(rapid.Custom(drawTable), len(spec.Tables), len(spec.Tables)).Draw(t, "tables")
		return must(image.WithSettings(spec.Tables, nil)), fwimage.SectionConfiguration
	case "identity":
		spec.Identity = drawIdentity(t, spec.Identity.HasMACs)
		return must(image.WithIdentity(spec.Identity)), fwimage.SectionGUID
	case "ROM":
		spec.ROM = drawROM(t)
		return must(image.WithROM(spec.ROM)), fwimage.SectionROM
	case "VSD":
		spec.VSD = rapid.StringMatching(`[ -~]{0,208}`).Draw(t, "VSD")
		return must(image.WithVSD(spec.VSD)), fwimage.SectionImageInfo
	}
	spec.PSID = rapid.StringMatching(`[A-Z0-9_]{1,16}`).Draw(t, "PSID")
	return must(image.WithPSID(spec.PSID)), fwimage.SectionImageInfo
}

// describeExcept describes what an edit of one type of section must leave alone.
func describeExcept(image *fwimage.Image, edited fwimage.SectionType) string {
	parts := []string{fmt.Sprint(image.HeaderWords(), image.ChunkSize(), image.CodeDigest())}
	for _, s := range image.Sections() {
		if s.Type != edited {
			parts = append(parts, fmt.Sprintf("%s %#x %x", s.Type, s.Param, s.Payload))
		}
	}
	return strings.Join(parts, "\n")
}

func TestRandomEditsPassMstflint(t *testing.T) {
	judge.Program(t, "mstflint")
	judge.Property(t, 100, func(r *rapid.T) {
		spec := drawSpec(r)
		image := spec.Image()
		if !bytes.Equal(image.Repacked().Bytes(), spec.Build()) {
			r.Fatal("the writer and the builder disagree")
		}
		for range rapid.IntRange(1, 5).Draw(r, "edits") {
			before := bytes.Clone(image.Bytes())
			edited, kind := edit(r, image, &spec)
			if !bytes.Equal(image.Bytes(), before) {
				r.Fatal("the edit changed its receiver")
			}
			want := describeExcept(image, kind)
			image = must(fwimage.Parse(bytes.Clone(edited.Bytes())))
			if got := describeExcept(image, kind); got != want {
				r.Fatalf("an edit of %s gave\n%s\nfrom\n%s", kind, got, want)
			}
		}

		text, err := image.INI()
		if info := image.Info(); err != nil || !bytes.Equal(text, spec.INI) || !bytes.Equal(image.ROM(), spec.ROM) ||
			info.VSD != spec.VSD || info.PSID != spec.PSID || image.Identity() != spec.Identity ||
			!slices.EqualFunc(image.Tables(), spec.Tables, slices.Equal) {
			r.Fatalf("the image does not hold what was written (%v)", err)
		}
		if problems := image.Check(); len(problems) != 0 {
			r.Fatal(problems)
		}
		output, code := judge.Mstflint(t, image.Bytes(), "v")
		if code != 0 || strings.Contains(output, "wrong CRC") || !strings.Contains(output, "(Full Image) - OK") {
			r.Fatalf("mstflint exits with %d:\n%s", code, output)
		}
	})
}
