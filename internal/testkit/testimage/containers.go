package testimage

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"io"
	"slices"

	"fwkit/fwimage"
	"fwkit/internal/fs2"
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
func Zip(files ...File) []byte { return ZipAt(0, zip.Deflate, files...) }

// ZipAt returns a zip archive whose offsets count as if so many bytes stood in front of it.
func ZipAt(offset int, method uint16, files ...File) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	archive.SetOffset(int64(offset))
	for _, file := range files {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: file.Name, Method: method})
		check(err)
		write(w, file.Data)
	}
	check(archive.Close())
	return out.Bytes()
}

// Tar returns a tar archive of the files.
func Tar(files ...File) []byte {
	var out bytes.Buffer
	archive := tar.NewWriter(&out)
	for _, file := range files {
		check(archive.WriteHeader(&tar.Header{Name: file.Name, Mode: 0o644, Size: int64(len(file.Data))}))
		write(archive, file.Data)
	}
	check(archive.Close())
	return out.Bytes()
}

// Gzip compresses data.
func Gzip(data []byte) []byte {
	var out bytes.Buffer
	stream, err := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	check(err)
	write(stream, data)
	check(stream.Close())
	return out.Bytes()
}

// Tgz returns a compressed tar archive of the files.
func Tgz(files ...File) []byte { return Gzip(Tar(files...)) }

// Program returns the start of a Linux program. Like a real self-extractor, it has the magics of zip in it.
func Program() []byte {
	return slices.Concat([]byte("\x7fELF"), make([]byte, 1000), []byte("PK\x03\x04PK\x05\x06"), make([]byte, 1000))
}

// DellBIN returns a script with a .tgz of the files behind it. Like Dell's, the script quotes its marker.
func DellBIN(files ...File) []byte {
	const marker = "#####Startofarchive#####"
	const script = "#!/bin/sh\ngrep -an '^" + marker + "' $0\ncat <<END\n" + marker + "\nEND\nexit\n"
	return slices.Concat([]byte(script+marker+"\n"), Tgz(files...))
}

// Dump returns a flash of a size with a failsafe image live in one slot, and a
// retired one, or nil, in the other.
func Dump(size, slot int, live, retired []byte) []byte {
	flash := bytes.Repeat([]byte{0xff}, size)
	lay := func(image []byte, slot int) {
		const chunkSizeAt = 0x2b
		chunkSize := 1 << (16 + image[chunkSizeAt]&7)
		// The two slots take turns, chunk by chunk.
		offset := slot * chunkSize
		for chunk := range slices.Chunk(image, chunkSize) {
			copy(flash[offset:], chunk)
			offset += 2 * chunkSize
		}
	}
	lay(live, slot)
	if retired != nil {
		// A burn retires the old image by clearing the first word of its magic.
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
	const imageCRCAt = 0x22
	binary.BigEndian.PutUint16(data[imageCRCAt:], 0xffff)
	binary.BigEndian.PutUint16(data[imageCRCAt:], uint16(CRC(data[:image.Size()])))
	return data
}

// WithChip returns an image whose Image Info names another chip.
func WithChip(image *fwimage.Image, deviceID uint16, hardware fwimage.Hardware) []byte {
	data := bytes.Clone(image.Bytes())
	for _, section := range image.Sections() {
		if section.Type == fwimage.SectionImageInfo {
			tags, _ := fs2.ParseTags(data[section.Offset+sectionHeaderSize:][:len(section.Payload)])
			binary.BigEndian.PutUint16(tags.Find(fs2.TagDeviceType)[2:], deviceID)
			copy(tags.Find(fs2.TagHardware), words(uint32(hardware.Revision)<<16|uint32(hardware.ID)))
		}
	}
	return Reseal(data)
}

// NotFailsafe returns an image that is stored flat, with no second slot.
func NotFailsafe(image []byte) []byte {
	data := bytes.Clone(image)
	binary.BigEndian.PutUint32(data[failsafeAt:], 0)
	return Reseal(data)
}
