package inicfg

import (
	"strings"

	"fwkit/internal/spelling"
)

// Value is a setting's value as the text spells it.
type Value string

// Number reads a decimal or 0x number, or true and false as 1 and 0.
func (v Value) Number() (uint64, bool) { return spelling.Number(string(v)) }

// IsTrue reports whether the value is true or a number other than zero.
func (v Value) IsTrue() bool {
	n, ok := v.Number()
	return ok && n != 0
}

// Equal reports whether two values mean the same for key: true equals 1, 0x10
// equals 16, and letter case counts only in free text such as Description.
func Equal(key string, a, b Value) bool {
	return a == b || spelling.Normal(key, a) == spelling.Normal(key, b)
}

// valueOf drops what no reader cares about: spacing, quotes around the whole
// value, and the letter case of a boolean.
func valueOf(key, text string) Value {
	if quoted, rest := cutQuoted(text); quoted != "" && rest == "" {
		text = text[1 : len(text)-1]
		if key == "vsd" { // A recipe's VSD goes into the image byte for byte.
			return Value(text)
		}
	}
	if strings.ContainsFunc(text, isBlank) {
		text = strings.Join(strings.FieldsFunc(text, isBlank), " ")
	}
	if !spelling.IsFreeText(key) && (strings.EqualFold(text, "true") || strings.EqualFold(text, "false")) {
		text = strings.ToLower(text)
	}
	return Value(text)
}

// cutQuoted cuts a text behind the pair of quotes that it starts with. quoted is "" if there is no such pair.
func cutQuoted(text string) (quoted, rest string) {
	if len(text) < 2 || (text[0] != '"' && text[0] != '\'') {
		return "", text
	}
	length := strings.IndexByte(text[1:], text[0])
	if length < 0 {
		return "", text
	}
	return text[:length+2], trim(text[length+2:])
}
