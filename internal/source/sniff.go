package source

import (
	"bytes"
	"slices"
	"strings"
)

// HasFirmwareSection reports a text with one of the vendor's [section] lines,
// which sets a card's INI apart from other programs', even if it cannot be parsed.
func HasFirmwareSection(text []byte) bool {
	if !IsText(text) {
		return false
	}
	// Without its NULs, UTF-16 reads as ASCII.
	upper := strings.ToUpper(strings.NewReplacer("\x00", "", " ", "", "\t", "").Replace(string(text)))
	return slices.ContainsFunc([]string{"[PS_INFO]", "[ADAPTER]", "[HCA]", "[IB]", "[PLL]", "[FW]"}, func(header string) bool {
		return strings.Contains(upper, header)
	})
}

// IsText tells text from binary data as git does, by a NUL near the start.
// UTF-16 has them throughout, and text read from a flash ends in them.
func IsText(data []byte) bool {
	if bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff}) {
		return true
	}
	data = bytes.TrimRight(data, "\x00\r\n")
	return bytes.IndexByte(data[:min(len(data), 8000)], 0) < 0
}
