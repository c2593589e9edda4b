package source

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"fwkit/inicfg"
	"fwkit/internal/spelling"
)

// IsText tells text from binary data as git does, by looking for a NUL near the start.
func IsText(data []byte) bool {
	const headSize = 8000
	startsWith := func(prefix string) bool { return bytes.HasPrefix(data, []byte(prefix)) }
	if startsWith("\xff\xfe") || startsWith("\xfe\xff") {
		return true // UTF-16 has NULs throughout.
	}
	if startsWith("\xff\xff") || startsWith("MTFW") {
		return false // This is an erased flash or an image.
	}
	if len(data) <= inicfg.MaxSize {
		data = bytes.TrimRight(data, "\x00\r\n") // Text that was read from a flash ends in NULs.
	}
	head := data[:min(len(data), headSize)]
	return bytes.IndexByte(head, 0) < 0
}

// searchable returns a text's start in a form in which ASCII words can be found, even in UTF-16.
// It starts with a line end, so that "\nword" also finds a word on the first line.
func searchable(text []byte) string {
	head := string(text[:min(len(text), inicfg.MaxSize)])
	withoutNULs := strings.ReplaceAll(head, "\x00", "")
	withoutByteOrderMark := strings.TrimLeftFunc(withoutNULs, func(r rune) bool { return r > unicode.MaxASCII })
	return "\n" + withoutByteOrderMark
}

func containsAny(text string, signs ...string) bool {
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(text, sign) })
}

// CountKnownKeys counts the lines that set one of the vendor's keys. That tells a card's INI from the INI of
// another program, even if it cannot be parsed.
func CountKnownKeys(text []byte) int {
	count := 0
	isLineEnd := func(r rune) bool { return r == '\n' || r == '\r' }
	for line := range strings.FieldsFuncSeq(searchable(text), isLineEnd) {
		name, _, assigns := strings.Cut(line, "=")
		key := spelling.Key(strings.TrimSpace(name))
		isCommonWord := key == "Name" || key == "Description"
		if assigns && !isCommonWord && inicfg.Describe("", key).Known {
			count++
		}
	}
	return count
}

// HasFirmwareSection reports a text with one of the vendor's [section] lines.
func HasFirmwareSection(text []byte) bool {
	withoutSpaces := strings.NewReplacer(" ", "", "\t", "").Replace(searchable(text))
	return containsAny(strings.ToUpper(withoutSpaces), "[PS_INFO]", "[ADAPTER]", "[HCA]", "[IB]", "[PLL]", "[FW]")
}

// describeOtherText names the texts that people mistake for an image or an INI, and gives the next step.
// It returns "" for any other text.
func describeOtherText(name string, data []byte, hasSection bool) string {
	const howToSave = "`mstflint -d DEV ri FILE` saves an image, with no > before FILE, " +
		"and `mstflint -d DEV dc FILE` saves an INI"
	text := searchable(data)
	switch {
	case isUnifiedDiff(text): // A diff of two INIs has sections too.
		return "a unified diff; apply it to the INI with patch(1), and give the result"
	case isMlxburnSource(name, text, hasSection):
		return "a firmware source (.mlx) for the vendor's mlxburn; get the .bin file for your board"
	case hasSection: // Console output may stand above an INI.
		return ""
	case strings.Contains(text, "\n< ") && strings.Contains(text, "\n> "):
		return "the output of diff; give the two files to `fwkit diff`"
	case strings.HasPrefix(text, "\nMTFW"):
		return "an image that was ruined by saving it as text, as PowerShell's > does; copy the original file again"
	case strings.HasPrefix(text, "\nversion https://git-lfs"):
		return "a Git LFS pointer; run `git lfs pull`"
	case isWebPage(text):
		return "a web page, probably from a failed download; download the file itself"
	case containsAny(text, "-E- ", "Segmentation fault"):
		return "saved console output of a command that failed; " + howToSave
	case isConsoleOutput(text):
		return "saved console output; " + howToSave
	}
	return ""
}

func isUnifiedDiff(text string) bool {
	hasFileHeaders := strings.Contains(text, "\n--- ") && strings.Contains(text, "\n+++ ")
	return hasFileHeaders || containsAny(text, "\n@@ -", "\ndiff --git ")
}

func isWebPage(text string) bool {
	head := strings.ToLower(text[:min(len(text), 512)])
	return containsAny(head, "<!doctype html", "<html")
}

// isMlxburnSource needs the name, or the name of a chip, because the format is only known to be XML.
func isMlxburnSource(name, text string, hasSection bool) bool {
	isXML := strings.HasPrefix(strings.TrimSpace(text), "<") && !isWebPage(text)
	if strings.EqualFold(filepath.Ext(name), ".mlx") {
		return isXML || (!hasSection && !isWebPage(text))
	}
	return isXML && !hasSection && containsAny(text, "<MT4099", "<MT4103", "mlxburn")
}

func isConsoleOutput(text string) bool {
	return containsAny(text, "Image type:", "FS2 ", "-W- ", "-I- ", "FW version", "Device #1", "hca_id:", "CA 'mlx",
		"Mellanox Technologies", "mstflint", "Guids/Macs", "Restoring signature", "0x4d544657")
}
