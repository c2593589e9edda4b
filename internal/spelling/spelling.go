// Package spelling gives the keys and values of an INI text one spelling each, however they were typed.
package spelling

import (
	"strconv"
	"strings"
)

// Key gives a key, typed in any letter case, the vendor's spelling.
func Key(key string) string {
	key = strings.ToLower(key)
	switch key {
	case "psid":
		return "PSID"
	case "name":
		return "Name"
	case "description":
		return "Description"
	case "prs_name":
		return "PRS_name"
	}
	return strings.Replace(key, "_100m_", "_100M_", 1)
}

// IsFreeText reports a key whose value is a name, in which letter case counts.
func IsFreeText(key string) bool {
	return key == "PSID" || key == "Name" || key == "Description" || key == "PRS_name"
}

// Number reads a decimal or 0x number, or true and false as 1 and 0.
func Number(value string) (uint64, bool) {
	text := strings.ToLower(value)
	switch text {
	case "":
		return 0, false
	case "true":
		return 1, true
	case "false":
		return 0, true
	}
	base := 10 // A leading zero does not mean octal here.
	if digits, hex := strings.CutPrefix(text, "0x"); hex {
		text = digits
		base = 16
	}
	n, err := strconv.ParseUint(text, base, 64)
	return n, err == nil
}

// Normal returns the one spelling that all equal values of a key share.
func Normal[Value ~string](key string, value Value) Value {
	if IsFreeText(Key(key)) {
		return value
	}
	if n, ok := Number(string(value)); ok {
		return Value(strconv.FormatUint(n, 10))
	}
	return Value(strings.ToUpper(string(value)))
}
