package testimage

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"slices"

	"github.com/ulikunitz/xz"

	"fwkit/fwimage"
)

// MFAPiece is a range of an MFA's data that a board refers to.
type MFAPiece struct {
	Offset int64
	Size   int
	Group  uint8
}

// MFAIndex holds the map of boards and the table of contents of an MFA, not yet compressed.
type MFAIndex struct{ Boards, Contents []byte }

// Add appends a board whose image is made of the pieces.
func (x *MFAIndex) Add(psid, part string, version fwimage.Version, pieces ...MFAPiece) {
	const firmware, versionFields, nameSize = 1, 3, 32
	metadata := []byte("\x01\x00\x00\x02PN\x00" + part + "\x00DESCRIPTION\x00a test board\x00")
	counts := words(uint32(len(pieces))<<24 | uint32(len(metadata)))
	x.Boards = slices.Concat(x.Boards, []byte(psid), make([]byte, nameSize-len(psid)), counts, metadata)
	for _, piece := range pieces {
		reference := words(uint32(len(x.Contents)), firmware<<16|uint32(piece.Group))
		emptySelector := make([]byte, nameSize)
		x.Boards = slices.Concat(x.Boards, reference, emptySelector)
		x.Contents = append(x.Contents, words(
			uint32(piece.Offset),
			uint32(piece.Size),
			firmware<<16|versionFields,
			uint32(version.Major<<16|version.Minor),
			uint32(version.Subminor<<16),
			uint32(piece.Offset>>32)<<16,
		)...)
	}
}

// MFA returns a bundle of this index and the data.
func (x *MFAIndex) MFA(data []byte) []byte { return MFAOf(XZ(x.Boards), XZ(x.Contents), XZ(data)) }

// MFA returns a bundle of images. Each is stored in two halves, the second first, and has a reference that
// a reader must skip.
func MFA(images ...File) []byte {
	var index MFAIndex
	var data []byte
	for _, file := range images {
		image, err := fwimage.Parse(file.Data)
		check(err)
		half := len(file.Data) / 2
		second := MFAPiece{Offset: int64(len(data)), Size: len(file.Data) - half, Group: 2}
		first := MFAPiece{Offset: second.Offset + int64(second.Size), Size: half, Group: 1}
		skipped := MFAPiece{Size: 4, Group: first.Group}
		index.Add(image.Info().PSID, file.Name, image.Info().Version, first, skipped, second)
		data = slices.Concat(data, file.Data[half:], file.Data[:half])
	}
	return index.MFA(data)
}

// MFAOf returns a bundle of three xz streams: the map, the contents and the data.
func MFAOf(streams ...[]byte) []byte {
	const version, compressed = 1, 1
	out := append([]byte("MFAR"), words(version, 0, 0)...)
	for i, stream := range streams {
		header := words(uint32(i+1)<<24|compressed, uint32(len(stream)))
		out = slices.Concat(out, header, stream)
	}
	return binary.BigEndian.AppendUint32(out, crc32.ChecksumIEEE(out))
}

// XZ compresses data.
func XZ(data []byte) []byte {
	var out bytes.Buffer
	w, err := xz.WriterConfig{DictCap: 1 << 16}.NewWriter(&out)
	check(err)
	write(w, data)
	check(w.Close())
	return out.Bytes()
}
