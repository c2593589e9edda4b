package archive

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

func imageFile(psid string) testimage.File {
	spec := testimage.Default()
	spec.PSID = psid
	return named(psid+".bin", spec.Build())
}

func named(name string, data []byte) testimage.File { return testimage.File{Name: name, Data: data} }

// noise returns bytes that cannot be compressed.
func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func mustOpen(t *testing.T, data []byte) *Archive {
	t.Helper()
	if !Is(data) {
		t.Fatal("it was not recognised as an archive")
	}
	bundle, err := Open(InMemory(data))
	if err != nil {
		t.Fatal(err)
	}
	return bundle
}

// extract returns the images by their labels.
func extract(bundle *Archive, members []Member) (map[string][]byte, error) {
	images := map[string][]byte{}
	err := bundle.Extract(members, KeepLimit, func(member Member, content []byte) error {
		images[member.Label()] = content
		return nil
	})
	return images, err
}

// readAll returns the first error on the way from a file to its images.
func readAll(data []byte) error {
	bundle, err := Open(InMemory(data))
	if err != nil {
		return err
	}
	members, err := bundle.SelectOurs("")
	if err != nil {
		return err
	}
	_, err = extract(bundle, members)
	return err
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want %q", err, text)
	}
}

func TestEveryBundleGivesItsImages(t *testing.T) {
	a, b := imageFile("A"), imageFile("B")
	notes := named("notes.txt", []byte("Release notes"))
	mfa := named("srcs.mfa", testimage.MFA(a, b))
	program := testimage.Program()
	tar := testimage.Tar(a, b)
	innerZip := named("in.zip", testimage.Zip(notes, b))
	for name, c := range map[string]struct {
		data     []byte
		labelOfB string
	}{
		"zip":                   {testimage.Zip(a, notes, b), "B.bin"},
		"tar":                   {tar, "B.bin"},
		"tgz":                   {testimage.Tgz(notes, a, b), "B.bin"},
		"tgz of two streams":    {slices.Concat(testimage.Gzip(tar[:700]), testimage.Gzip(tar[700:])), "B.bin"},
		"mfa":                   {mfa.Data, "B"},
		"gzipped mfa":           {testimage.Gzip(mfa.Data), "B"},
		"offsets from the zip":  {slices.Concat(program, testimage.Zip(mfa)), "srcs.mfa:B"},
		"offsets from the file": {slices.Concat(program, testimage.ZipAt(len(program), zip.Store, mfa)), "srcs.mfa:B"},
		"bytes after the zip":   {slices.Concat(program, testimage.Zip(mfa), noise(200_000), program), "srcs.mfa:B"},
		"two zips in a program": {slices.Concat(program, testimage.Zip(a), program, testimage.Zip(b)), "B.bin"},
		"Windows program":       {slices.Concat([]byte("MZ\x90\x00"), testimage.Zip(mfa), program), "srcs.mfa:B"},
		"zip behind a script":   {slices.Concat([]byte("#!/bin/sh\nexit\n"), testimage.Zip(a, b)), "B.bin"},
		"Dell":                  {testimage.DellBIN(a, b), "B.bin"},
		"Dell and a line end":   {append(testimage.DellBIN(a, b), '\n'), "B.bin"},
		"Dell and a signature":  {append(testimage.DellBIN(a, b), noise(500)...), "B.bin"},
		"zip in a Dell":         {testimage.DellBIN(a, innerZip), "in.zip:B.bin"},
		"zip in a zip":          {testimage.Zip(a, innerZip), "in.zip:B.bin"},
		"stored zip in a zip":   {testimage.ZipAt(0, zip.Store, innerZip, a), "in.zip:B.bin"},
		"stored zip in program": {slices.Concat(program, testimage.ZipAt(0, zip.Store, a, innerZip)), "in.zip:B.bin"},
		"tgz in a zip":          {testimage.Zip(named("in.tgz", testimage.Tgz(a, b))), "in.tgz:B.bin"},
		"gz in a tgz":           {testimage.Tgz(a, named("b.gz", testimage.Gzip(b.Data))), "b.gz"},
		"mfa in a zip in a tgz": {testimage.Tgz(named("in.zip", testimage.Zip(mfa))), "in.zip:srcs.mfa:B"},
	} {
		t.Run(name, func(t *testing.T) {
			bundle := mustOpen(t, c.data)
			all := judge.Must(extract(bundle, bundle.Members))
			if len(bundle.Members) != 2 || len(bundle.Skipped) != 0 || !bytes.Equal(all[c.labelOfB], b.Data) {
				t.Fatalf("got the members %+v and skipped %v", bundle.Members, bundle.Skipped)
			}
			for psid, want := range map[string][]byte{"a": a.Data, "B": b.Data} {
				members := judge.Must(bundle.Select(psid))
				one := judge.Must(extract(bundle, members))
				if len(one) != 1 || !bytes.Equal(one[members[0].Label()], want) {
					t.Errorf("%q gave another image", psid)
				}
			}
		})
	}
}

func TestOtherFilesAreNotArchives(t *testing.T) {
	image := imageFile("A")
	for name, data := range map[string][]byte{
		"empty":                 nil,
		"zeros":                 make([]byte, 2000),
		"image with a zip":      slices.Concat(image.Data, testimage.Zip(image)),
		"script":                []byte("#!/bin/sh\n#####Startofarchive#####\necho\n"),
		"text that starts so":   []byte("MZ's card\n[IB]\n"),
		"text with tar's magic": []byte(strings.Repeat(" ", 256) + "mustard" + strings.Repeat(" ", 300)),
	} {
		if Is(data) {
			t.Errorf("%s was taken for an archive", name)
		}
	}
}

func TestDumpsInAnArchiveAreFound(t *testing.T) {
	live, retired := imageFile("LIVE").Data, imageFile("OLD").Data
	erasedFirstSlot := testimage.Dump(2<<20, 1, live, nil)
	zeroedFirstSlot := slices.Concat(make([]byte, 4096), erasedFirstSlot[4096:])
	for name, data := range map[string][]byte{
		"retired": testimage.Zip(named("dump", testimage.Dump(2<<20, 1, live, retired))),
		"erased":  testimage.Gzip(erasedFirstSlot),
		"zeroed":  testimage.Tgz(named("dump", zeroedFirstSlot)),
	} {
		if members := mustOpen(t, data).Members; len(members) != 1 || members[0].PSID != "LIVE" {
			t.Errorf("%s: got %+v", name, members)
		}
	}
}

// countingReader counts the bytes that are read from a bundle.
type countingReader struct {
	data []byte
	read int
}

func (c *countingReader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := bytes.NewReader(c.data).ReadAt(p, offset)
	c.read += n
	return n, err
}

func (c *countingReader) open() *Archive {
	return judge.Must(Open(io.NewSectionReader(c, 0, int64(len(c.data)))))
}

func TestHugeMembersSpoilNothing(t *testing.T) {
	image := imageFile("A")
	driver := named("driver.iso", make([]byte, 40<<20))
	oversized := named("huge.bin", slices.Concat(imageFile("B").Data, driver.Data))
	file := &countingReader{data: testimage.ZipAt(0, zip.Store, driver, oversized, image)}
	bundle := file.open()
	images := judge.Must(extract(bundle, judge.Must(bundle.Select("A"))))
	if !bytes.Equal(images["A.bin"], image.Data) || file.read > 100_000 {
		t.Errorf("got %d images after reading %d bytes", len(images), file.read)
	}
	_, err := extract(bundle, bundle.Members)
	wantError(t, err, "huge.bin is larger than the limit of 32 MiB")
}

func TestTheLimitCountsWantedImagesOnly(t *testing.T) {
	bundle := mustOpen(t, testimage.Tgz(imageFile("A"), imageFile("B")))
	ignore := func(Member, []byte) error { return nil }
	limit := bundle.Members[1].Size
	if err := bundle.Extract(bundle.Members[1:], limit, ignore); err != nil {
		t.Error(err)
	}
	wantError(t, bundle.Extract(bundle.Members, limit, ignore), "2 images are together larger")
}

func TestALargeInnerZipLeavesNoTemporaryFile(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	inner := testimage.ZipAt(0, zip.Store, named("driver", make([]byte, maxSpoolInMemory+1)), imageFile("A"))
	data := testimage.Tgz(named("in.zip", inner))
	if err := readAll(data); err != nil {
		t.Error(err)
	}
	if left := judge.Must(os.ReadDir(folder)); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestAnUnreadableInnerArchiveIsReported(t *testing.T) {
	inner := testimage.Tgz(imageFile("A"), named("more", noise(5000)))
	cut := named("cut.tgz", inner[:len(inner)-1000])
	b := imageFile("B")
	bundle := mustOpen(t, testimage.Zip(cut, b))
	if len(bundle.Members) != 1 || len(bundle.Skipped) != 1 {
		t.Fatalf("got the members %+v and skipped %v", bundle.Members, bundle.Skipped)
	}
	if images := judge.Must(extract(bundle, bundle.Members)); !bytes.Equal(images["B.bin"], b.Data) {
		t.Error("B gave another image")
	}
	_, err := bundle.Select("A")
	wantError(t, err, "its file cut.tgz was not read: the archive is damaged")
}

func TestErrorsNameTheCause(t *testing.T) {
	image := imageFile("A")
	twice := named("2.zip", testimage.Zip(named("3.zip", testimage.Zip(image))))
	encrypted := testimage.Zip(image)
	encrypted[bytes.LastIndex(encrypted, []byte("PK\x01\x02"))+8] |= 1
	for _, c := range []struct {
		cause     string
		data      []byte
		isForeign bool
	}{
		{cause: "a program with no archive in it", data: testimage.Program(), isForeign: true},
		{cause: "a source for mlxburn", data: testimage.Tgz(named("fw.mlx", []byte("<xml/>"))), isForeign: true},
		{cause: "an archive with no such image", data: testimage.Gzip([]byte("hello")), isForeign: true},
		{cause: "2.zip:3.zip was not read: it is an archive two levels deep", data: testimage.Zip(twice)},
		{cause: "protected by a password", data: encrypted},
		{cause: "leads out", data: testimage.Zip(image, named("in.tgz", testimage.Tgz(named("../a", nil))))},
	} {
		err := readAll(c.data)
		wantError(t, err, c.cause)
		if errors.Is(err, fwimage.ErrForeign) != c.isForeign {
			t.Errorf("%v: foreign should be %t", err, c.isForeign)
		}
	}
}

func TestDamageNeverGivesAnotherImage(t *testing.T) {
	image := imageFile("A")
	for name, data := range map[string][]byte{
		"zip": testimage.ZipAt(0, zip.Store, image), "tgz": testimage.Tgz(image), "gz": testimage.Gzip(image.Data),
	} {
		for at := 10; at < len(data); at += 7 {
			wantError(t, readAll(data[:at]), "damaged or truncated")
			flipped := slices.Clone(data)
			flipped[at] ^= 0x10
			bundle, err := Open(InMemory(flipped))
			if err != nil {
				continue
			}
			images, err := extract(bundle, bundle.Members)
			for _, got := range images {
				if err == nil && !bytes.Equal(got, image.Data) {
					t.Errorf("%s: a flipped bit at %d went unnoticed", name, at)
				}
			}
		}
	}
}
