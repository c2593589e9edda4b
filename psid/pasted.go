package psid

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// The patterns of what surrounds a board's name where people copy it from.
var (
	// vendorFile matches fw-ConnectX3-rel-2_42_5000-PART-FlexBoot-3.4.752.bin, in any folder.
	vendorFile = regexp.MustCompile(
		`(?i)(?:^|[/\\])fw-ConnectX\w*-rel-[\d_]+-([^/\\]+?)(?:(?:-FlexBoot|-CLP|-UEFI|\.bin|\.zip)[^/\\]*)?$`)
	// dellLabel matches a squeezed PPID: the country, the part number, and perhaps the factory, date and serial.
	dellLabel = regexp.MustCompile(`^(?:DELL)?[A-Z]{2}(0[A-Z\d]{5})[A-Z\d]{0,15}$`)
	chipName  = regexp.MustCompile(`(?i)\bConnectX[- ]?3( ?Pro)?\b`)
	// describingWord matches a squeezed word that fits many boards.
	describingWord = regexp.MustCompile(
		`^(|Q?SFP\+?|VPI|EN|IB|INFINIBAND|ETHERNET|[FQ]DR|\d+GBE?|(DUAL|SINGLE)?(PORT)?|NETWORK|ADAPTER|CARD|NIC)$`)
	laterChip = regexp.MustCompile(`(?i)\b(?:M?CX([4-7])\d\d|ConnectX[- ]?([4-9]))`)
)

// labels stand before a number on a sticker or in the VPD, as in "[PN] Part number: MCX354A-FCBT".
var labels = []string{
	"PN", "DPN", "FRU", "PSID", "PPID", "MODEL", "PART", "NO", "NUMBER", "PRODUCT", "NAME", "ID", "BOARDID", "EC",
	"SPARE", "SPS", "SUBSYSTEM",
}

func withoutLabels(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || r == ':' })
	words = slices.DeleteFunc(words, func(word string) bool { return slices.Contains(labels, squeeze(word)) })
	return strings.Join(words, " ")
}

// partInFileName returns the part number in the name of a vendor's file, and any other name as it is.
func partInFileName(name string) string {
	if parts := vendorFile.FindStringSubmatch(strings.Trim(name, "\"' \t\r\n")); parts != nil {
		return parts[1]
	}
	return name
}

// cutDescription returns the words that may name a board, and the chip if the text states one.
func cutDescription(text string) (words []string, chip Chip) {
	if parts := chipName.FindStringSubmatch(text); parts != nil {
		chip = "ConnectX-3"
		if parts[1] != "" {
			chip = "ConnectX-3 Pro"
		}
	}
	words = strings.Fields(chipName.ReplaceAllString(text, " "))
	return slices.DeleteFunc(words, func(word string) bool { return describingWord.MatchString(squeeze(word)) }), chip
}

// laterChipOf returns the generation of a card that is newer than the ConnectX-3 Pro, or "".
func laterChipOf(name string) string {
	parts := laterChip.FindStringSubmatch(name)
	if parts == nil {
		return ""
	}
	return "ConnectX-" + parts[1] + parts[2]
}
