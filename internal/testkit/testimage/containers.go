package testimage

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"hash/crc32"
	"io"
	"slices"

	"github.com/ulikunitz/xz"

	"fwkit/fwimage"
)

// File is one file of an archive.
type File struct {
	Name string
	Data []byte
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func write(w io.Writer, data []byte) {
	_, err := w.Write(data)
	check(err)
}

// Zip returns a zip archive of the files.
func Zip(files ...File) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, file := range files {
		w, err := archive.Create(file.Name)
		check(err)
		write(w, file.Data)
	}
	check(archive.Close())
	return out.Bytes()
}

// Tgz returns a compressed tar archive of the files.
func Tgz(files ...File) []byte {
	var out bytes.Buffer
	stream := gzip.NewWriter(&out)
	archive := tar.NewWriter(stream)
	for _, file := range files {
		check(archive.WriteHeader(&tar.Header{Name: file.Name, Mode: 0o644, Size: int64(len(file.Data))}))
		write(archive, file.Data)
	}
	check(archive.Close())
	check(stream.Close())
	return out.Bytes()
}

// MFA returns a bundle of images. Each is stored in two pieces, the second first,
// and has a reference that a reader must skip.
func MFA(images ...File) []byte {
	var boards, contents, data []byte
	for _, file := range images {
		image, err := fwimage.Parse(file.Data)
		check(err)
		info, half := image.Info(), len(file.Data)/2
		metadata := []byte("\x01\x00\x00\x02PN\x00" + file.Name + "\x00DESCRIPTION\x00a test board\x00")
		boards = slices.Concat(boards, []byte(info.PSID), make([]byte, 32-len(info.PSID)), words(3<<24|uint32(len(metadata))), metadata)
		for i, piece := range [][2]int{{len(file.Data) - half, half}, {0, 4}, {0, len(file.Data) - half}} {
			group := uint32(1 + i/2)
			boards = slices.Concat(boards, words(uint32(len(contents)), 1<<16|group), make([]byte, 32))
			v := info.Version
			contents = append(contents, words(uint32(len(data)+piece[0]), uint32(piece[1]), 1<<16|3, uint32(v.Major<<16|v.Minor), uint32(v.Subminor<<16), 0)...)
		}
		data = slices.Concat(data, file.Data[half:], file.Data[:half])
	}
	return MFAOf(XZ(boards), XZ(contents), XZ(data))
}

// MFAOf returns a bundle of three xz streams: the map, the contents and the data.
func MFAOf(streams ...[]byte) []byte {
	out := append([]byte("MFAR"), words(1, 0, 0)...)
	for i, stream := range streams {
		out = slices.Concat(out, words(uint32(i+1)<<24|1, uint32(len(stream))), stream)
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

// Dump returns a flash of a size with a failsafe image live in one slot, and a
// retired one, or nil, in the other.
func Dump(size, slot int, live, retired []byte) []byte {
	flash := bytes.Repeat([]byte{0xff}, size)
	lay := func(image []byte, slot int) {
		chunk := 1 << (16 + image[0x2b]&7)
		for at, b := range image {
			flash[(2*(at/chunk)+slot)*chunk+at%chunk] = b
		}
	}
	if lay(live, slot); retired != nil {
		lay(append(make([]byte, 4), retired[4:]...), 1-slot)
	}
	return flash
}

// Reseal makes every CRC of an image right, in place, so that a test sees only the
// flaw that it planted. It leaves alone what cannot be parsed.
func Reseal(data []byte) []byte {
	image, err := fwimage.Parse(data)
	if err != nil {
		return data
	}
	for _, s := range image.Sections() {
		end := s.Offset + s.Length - 4
		binary.BigEndian.PutUint32(data[end:], CRC(data[s.Offset:end]))
	}
	binary.BigEndian.PutUint16(data[0x22:], 0xffff)
	binary.BigEndian.PutUint16(data[0x22:], uint16(CRC(data[:image.Size()])))
	return data
}
