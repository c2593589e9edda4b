package fwimage

import (
	"bytes"
	"errors"
	"strings"
	"unicode"

	"fwkit/internal/fs2"
)

// ErrForeign reports a file that is not an FS2 image. The error that wraps it says what the file is.
var ErrForeign = errors.New("not a ConnectX-3 firmware image")

// nearlyMagic allows a few wrong bytes, so that a damaged image is not called a foreign file.
func nearlyMagic(data []byte) bool {
	right := 0
	for i := range min(len(data), len(magic)) {
		if data[i] == magic[i] {
			right++
		}
	}
	return right >= len(magic)-4
}

// foreign says what kind of file data is. It returns "" for an FS2 image.
func foreign(data []byte) string {
	const laterMagic = "MTFW\xab\xcd\xef\x00\xfa\xde\x12\x34\x56\x78\xde\xad"
	head := string(data[:min(len(data), 512)])
	at := func(offset int, text string) bool {
		return len(head) > offset && strings.HasPrefix(head[offset:], text)
	}
	switch {
	case head == "":
		return "an empty file"
	case at(0, magic) && at(fs2.FormatAt, "\x03"):
		return "an FS3 image, for Connect-IB, ConnectX-4, ConnectX-4 Lx or a switch"
	case nearlyMagic(data) || (len(head) >= 4 && strings.HasPrefix(magic, head)):
		return ""
	case at(0, laterMagic+"\x02"):
		return "an FS5 image, for ConnectX-8 or later"
	case at(0, laterMagic):
		return "an FS4 image, for ConnectX-5, ConnectX-6 or ConnectX-7"
	case at(0, "MFAR"):
		return "an MFA archive"
	case at(0, "MLNX.MFA2"):
		return "an MFA2 archive, for ConnectX-4 or later"
	case at(0, "MTCF"):
		return "cable firmware"
	case at(0, "PK\x03\x04"):
		return "a zip archive"
	case IsROM(data):
		return "a PCI expansion ROM"
	case at(fs2.FormatAt, "ZDZD"):
		return "a first-generation image, for InfiniHost"
	case isErased(data):
		return "an erased flash: every byte is 0xff"
	case !strings.ContainsFunc(head, isBinary):
		return "a text file"
	}
	return "in no format that fwkit knows"
}

// isErased reports whether every byte is 0xff, as on a flash that holds nothing.
func isErased(data []byte) bool { return bytes.Count(data, []byte{0xff}) == len(data) }

// isBinary reports a character that no text has. Text copied from a terminal may have escape codes.
func isBinary(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) && r != '\x1b' }
