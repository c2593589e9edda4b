package archive

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

type piece = testimage.MFAPiece

var connectX3 = fwimage.Version{Major: 2, Minor: 42, Subminor: 5000}

// storedMFA returns a bundle whose data is not compressed. Its CRC is wrong.
func storedMFA(index testimage.MFAIndex, data []byte) []byte {
	file := testimage.MFAOf(testimage.XZ(index.Boards), testimage.XZ(index.Contents), data)
	dataFlagsAt := len(file) - 4 - len(data) - 5
	file[dataFlagsAt] = 0
	return file
}

func TestPiecesAreJoinedAsTheVendorDoes(t *testing.T) {
	first := piece{Offset: 0, Size: 3, Group: 1}
	last := piece{Offset: 7, Size: 3, Group: 2}
	var index testimage.MFAIndex
	index.Add("backwards", "", connectX3, last, first)
	index.Add("overlapping", "", connectX3, first, piece{Offset: 1, Size: 4, Group: 2})
	index.Add("same group", "", connectX3, first, piece{Offset: 5, Size: 1, Group: 1}, last)
	index.Add("group returns", "", connectX3, first, last, first)
	index.Add("empty takes its group", "", connectX3, piece{Group: 1}, first, last)
	index.Add("empty ends a group", "", connectX3, first, piece{Group: 9}, first)
	bundle := mustOpen(t, index.MFA([]byte("0123456789")))
	images := judge.Must(extract(bundle, bundle.Members))
	for psid, want := range map[string]string{
		"backwards": "789012", "overlapping": "0121234", "same group": "012789", "group returns": "012789012",
		"empty takes its group": "789", "empty ends a group": "012012",
	} {
		if string(images[psid]) != want {
			t.Errorf("%s: got %q, want %q", psid, images[psid], want)
		}
	}
}

func TestForeignBoardsMayBeHugeAndFarAway(t *testing.T) {
	const farAway = 5<<32 + 7
	var index testimage.MFAIndex
	index.Add("OURS", "", connectX3, piece{Size: 3})
	index.Add("OTHER", "", fwimage.Version{Major: 16}, piece{Offset: farAway, Size: 1 << 30})
	bundle := mustOpen(t, index.MFA([]byte("abc")))
	if got := bundle.Members[1].extents; !slices.Equal(got, []extent{{farAway, 1 << 30}}) {
		t.Errorf("got the extents %v", got)
	}
	images := judge.Must(extract(bundle, judge.Must(bundle.SelectOurs(""))))
	if len(images) != 1 || string(images["OURS"]) != "abc" {
		t.Errorf("got %q", images)
	}
}

func TestAllImagesTakeOnePass(t *testing.T) {
	const boards, size = 20, 20_000
	data := noise(boards * size)
	var index testimage.MFAIndex
	for i := range boards {
		index.Add(fmt.Sprint(i), "", connectX3, piece{Offset: int64(boards-1-i) * size, Size: size})
	}
	file := &countingReader{data: slices.Concat(testimage.Program(), testimage.Zip(named("m", index.MFA(data))))}
	bundle := file.open()
	file.read = 0
	images := judge.Must(extract(bundle, bundle.Members))
	if len(images) != boards || !bytes.Equal(images["m:19"], data[:size]) || file.read > len(file.data)*3/2 {
		t.Errorf("got %d images after reading %d of %d bytes", len(images), file.read, len(file.data))
	}
}

func TestALargeMFAIsListedFromItsIndexAndCheckedOnExtraction(t *testing.T) {
	var index testimage.MFAIndex
	index.Add("A", "", connectX3, piece{Size: 3})
	file := &countingReader{data: storedMFA(index, make([]byte, maxCheckedListing))}
	bundle := file.open()
	if len(bundle.Members) != 1 || file.read > 1<<20 {
		t.Errorf("got %d members after reading %d bytes", len(bundle.Members), file.read)
	}
	images, err := extract(bundle, bundle.Members)
	wantError(t, err, "its CRC is wrong")
	if len(images) > 0 {
		t.Error("an image was handed out before the CRC was checked")
	}
	_, err = Open(InMemory(file.data[:len(file.data)-1]))
	wantError(t, err, "section 3 is missing or incomplete")
}

func TestADamagedMFAIsRefused(t *testing.T) {
	data := testimage.MFA(imageFile("A"))
	for at := 8; at < len(data); at += 37 {
		flipped := slices.Clone(data)
		flipped[at] ^= 0x10
		wantError(t, readAll(flipped), "damaged or truncated")
		wantError(t, readAll(data[:at]), "damaged or truncated")
	}
}
