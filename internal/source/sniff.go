package source

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"fwkit/inicfg"
)

// IsText tells text from binary data as git does, by a NUL near the start.
// UTF-16 has them throughout, and text read from a flash ends in them.
func IsText(data []byte) bool {
	if bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff}) {
		return true
	}
	head := data[:min(len(data), 8000)]
	if len(data) <= inicfg.MaxSize {
		head = head[:min(len(head), len(bytes.TrimRight(data, "\x00\r\n")))]
	}
	return bytes.IndexByte(head, 0) < 0 && !bytes.HasPrefix(data, []byte{0xff, 0xff}) && !bytes.HasPrefix(data, []byte("MTFW"))
}

// ascii returns a text's start, with a line end in place of a byte-order mark.
// Without its NULs, UTF-16 reads as ASCII.
func ascii(text []byte) string {
	head := strings.ReplaceAll(string(text[:min(len(text), inicfg.MaxSize)]), "\x00", "")
	return "\n" + strings.TrimLeftFunc(head, func(r rune) bool { return r > unicode.MaxASCII })
}

func containsAny(text string, signs ...string) bool {
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(text, sign) })
}

// CountKnownKeys counts the lines that set one of the vendor's keys. That sets a
// card's INI apart from other programs', even if it cannot be parsed.
func CountKnownKeys(text []byte) (n int) {
	for line := range strings.FieldsFuncSeq(ascii(text), func(r rune) bool { return r == '\n' || r == '\r' }) {
		name, _, assigns := strings.Cut(line, "=")
		if key := inicfg.KeyName(strings.TrimSpace(name)); assigns && key != "Name" && key != "Description" && inicfg.Describe("", key).Known {
			n++
		}
	}
	return n
}

// HasFirmwareSection reports a text with one of the vendor's [section] lines.
func HasFirmwareSection(text []byte) bool {
	return containsAny(strings.ToUpper(strings.NewReplacer(" ", "", "\t", "").Replace(ascii(text))), "[PS_INFO]", "[ADAPTER]", "[HCA]", "[IB]", "[PLL]", "[FW]")
}

// otherText names the texts that people mistake for an image or INI. A diff may
// parse as an INI, and console output may stand above one.
func otherText(data []byte, hasSection bool) string {
	switch text := ascii(data); {
	case containsAny(text, "\n@@ -", "\ndiff --git "), strings.Contains(text, "\n--- ") && strings.Contains(text, "\n+++ "):
		return "a unified diff; apply it to the INI with patch(1), and give the result"
	case hasSection:
		return ""
	case strings.Contains(text, "\n< ") && strings.Contains(text, "\n> "):
		return "the output of diff; give the two files to `fwkit diff`"
	case strings.HasPrefix(text, "\nMTFW"):
		return "an image that was saved as text, as PowerShell's > does, and is lost; copy the original file"
	case strings.HasPrefix(text, "\nversion https://git-lfs"):
		return "a Git LFS pointer; run `git lfs pull`"
	case containsAny(strings.ToLower(text[:min(len(text), 512)]), "<!doctype html", "<html"):
		return "a web page, as a failed download leaves; download the file itself"
	case containsAny(text, "-E- ", "Segmentation fault"):
		return "saved console output, of a command that failed; `mstflint -d DEV ri FILE` saves an image, and `mstflint -d DEV dc FILE` an INI"
	case containsAny(text, "Image type:", "FS2 ", "-W- ", "-I- ", "FW version", "Device #1", "hca_id:", "CA 'mlx", "Mellanox Technologies",
		"mstflint", "Guids/Macs", "Restoring signature", "0x4d544657"):
		return "saved console output; `mstflint -d DEV ri FILE` saves an image, with no > before FILE, and `mstflint -d DEV dc FILE` an INI"
	}
	return ""
}
