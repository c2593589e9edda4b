package archive

import (
	"archive/tar"
	"bytes"
	"io"
)

// format is a kind of archive.
type format int

const (
	notAnArchive format = iota
	zipFormat
	gzipFormat
	tarFormat
	mfaFormat
	// programFormat is a program that may have zip archives in it, such as mlxup.
	programFormat
	// dellFormat is a shell script with a .tgz behind it.
	dellFormat
)

const (
	// headSize is how much of a file tells its format. It is the size of a tar header.
	headSize  = 512
	gzipMagic = "\x1f\x8b"
)

// Is reports whether data is an archive, or a program that may hold one.
func Is(data []byte) bool { return Detect(InMemory(data)) }

// Detect is Is for content that need not be in memory.
func Detect(content *io.SectionReader) bool { return formatOf(content) != notAnArchive }

// InMemory returns data in the form that Detect and Open take.
func InMemory(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

// formatOf tells the format of a whole bundle.
func formatOf(content *io.SectionReader) format {
	head := readAt(content, 0, headSize)
	if found := formatOfHead(head); found != notAnArchive {
		return found
	}
	isWindowsProgram := startsWith(head, "MZ") && bytes.Contains(head, []byte{0})
	switch {
	case startsWith(head, "MTFW"):
		return notAnArchive // An image stays an image, whatever was appended to it.
	case startsWith(head, "#!") && dellPayload(content) != nil:
		return dellFormat
	case startsWith(head, "\x7fELF"), isWindowsProgram, endsAsZip(content):
		return programFormat
	}
	return notAnArchive
}

// formatOfHead knows the formats that show in a file's first bytes. Only those are opened inside an archive.
func formatOfHead(head []byte) format {
	switch {
	case startsWith(head, "PK\x03\x04"):
		return zipFormat
	case startsWith(head, gzipMagic):
		return gzipFormat
	case startsWith(head, "MFAR"):
		return mfaFormat
	case isTar(head):
		return tarFormat
	}
	return notAnArchive
}

func isTar(head []byte) bool {
	const magicAt = 257
	if len(head) < headSize {
		return false
	}
	if startsWith(head[magicAt:], "ustar\x00") || startsWith(head[magicAt:], "ustar  \x00") {
		return true
	}
	// The oldest tar format has no magic, only a checksum.
	_, err := tar.NewReader(bytes.NewReader(head)).Next()
	return err == nil
}

// dellPayload returns the .tgz behind the script of a Dell .BIN, or nil if there is none.
func dellPayload(content *io.SectionReader) *io.SectionReader {
	const maxScriptSize = 1 << 20
	const marker = "\n#####Startofarchive#####\n"
	// The script quotes the marker too, so only the one in front of gzip data counts.
	markerAt := bytes.Index(readAt(content, 0, maxScriptSize), []byte(marker+gzipMagic))
	if markerAt < 0 {
		return nil
	}
	start := int64(markerAt + len(marker))
	return io.NewSectionReader(content, start, content.Size()-start)
}

func startsWith(data []byte, prefix string) bool { return bytes.HasPrefix(data, []byte(prefix)) }

// readAt returns up to size bytes, for a search. A read error shows later, when the content is read in full.
func readAt(content *io.SectionReader, offset, size int64) []byte {
	data := make([]byte, min(size, content.Size()-offset))
	n, _ := content.ReadAt(data, offset)
	return data[:n]
}
