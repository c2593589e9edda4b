package evidence

import (
	"math"
	"regexp"

	"fwkit/inicfg"
	"fwkit/internal/fieldmap"
	"fwkit/internal/firmware"
	"fwkit/psid"
)

// An image's INI text can hold anything that its owner typed, such as a serial number, a
// MAC or a host's name. So a report repeats only text that looks like the vendor's.

// withheld stands in place of all other text.
const withheld = "(withheld)"

const (
	// partNumber matches MCX354A-FCB_A2-A5 and 764285-B21_Ax. A serial number or a MAC has longer or more parts.
	partNumber = `^[0-9A-Z]{1,9}([-_][0-9A-Z]{1,8}x?){0,3}$`
	// valueName matches HAWK3 and Two_Ports.
	valueName = `^[A-Z][A-Za-z]{0,9}\d?(_[A-Za-z]{1,10}\d?){0,2}$`
)

func publicBoardName(image *firmware.Firmware) string {
	name := image.BoardName()
	entry, _ := psid.Lookup(image.PSID())
	isFromCatalog := entry.Part != ""
	if name == "" || isFromCatalog || regexp.MustCompile(partNumber).MatchString(name) {
		return name
	}
	return withheld
}

// publicValue keeps a name, and a number that fits in a word of the tables. A MAC or a GUID does not fit.
func publicValue(text inicfg.Value, remarks fieldmap.Remarks) inicfg.Value {
	number, isNumber := remarks.Number(text)
	fits := isNumber && number <= math.MaxUint32
	if text == "" || fits || regexp.MustCompile(valueName).MatchString(string(text)) {
		return text
	}
	return withheld
}
