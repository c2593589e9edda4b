package inicfg

import (
	"strconv"
	"strings"
)

// Value is a setting's value as the text spells it.
type Value string

// Number reads a decimal or 0x number, or true and false as 1 and 0.
func (v Value) Number() (uint64, bool) {
	text := strings.ToLower(string(v))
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

// IsTrue reports whether the value is true or a number other than zero.
func (v Value) IsTrue() bool {
	n, ok := v.Number()
	return ok && n != 0
}

// Equal reports whether two values mean the same for key: true equals 1, 0x10
// equals 16, and letter case counts only in free text such as Description.
func Equal(key string, a, b Value) bool {
	return a == b || Normal(key, a) == Normal(key, b)
}

// Normal returns the one spelling that all Equal values of key share.
//
// Deprecated: This is plumbing for the fwkit command. Compare values with Equal.
func Normal(key string, v Value) Value {
	if isFreeText(KeyName(key)) {
		return v
	}
	if n, ok := v.Number(); ok {
		return Value(strconv.FormatUint(n, 10))
	}
	return Value(strings.ToUpper(string(v)))
}

func isFreeText(key string) bool {
	return key == "PSID" || key == "Name" || key == "Description" || key == "PRS_name"
}

// valueOf drops what no reader cares about: spacing, quotes around the whole
// value, and the letter case of a boolean.
func valueOf(key, text string) Value {
	if isQuoted(text) {
		text = text[1 : len(text)-1]
	}
	if strings.ContainsFunc(text, isBlank) {
		text = strings.Join(strings.FieldsFunc(text, isBlank), " ")
	}
	if !isFreeText(key) && (strings.EqualFold(text, "true") || strings.EqualFold(text, "false")) {
		text = strings.ToLower(text)
	}
	return Value(text)
}

// isQuoted reports whether one pair of quotes encloses the whole text.
func isQuoted(text string) bool {
	if len(text) < 2 || (text[0] != '"' && text[0] != '\'') {
		return false
	}
	closing := 1 + strings.IndexByte(text[1:], text[0])
	return closing == len(text)-1
}
