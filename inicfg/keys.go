package inicfg

import (
	"strings"

	"fwkit/internal/spelling"
)

// Certainty says where a key's meaning comes from. There is no vendor manual.
type Certainty string

// The degrees of certainty.
const (
	Reported     Certainty = "reported"  // a public report or a driver says so
	FromName     Certainty = "from-name" // read from the key's name
	Undocumented Certainty = "undocumented"
)

// ValueType says which values a key takes.
type ValueType string

// The types of value.
const (
	Boolean ValueType = "boolean"
	Number  ValueType = "number"
	Word    ValueType = "word" // a name such as XFI, or its number
	Text    ValueType = "text"
	Untyped ValueType = "unknown"
)

// KeyInfo is what fwkit knows about a key.
type KeyInfo struct {
	// Known is false for a key that is in no family of vendor keys, though its
	// name may still give it a Category.
	Known     bool      `json:"known"`
	Section   string    `json:"section"`
	Category  Category  `json:"category"`
	Meaning   string    `json:"meaning"`
	Certainty Certainty `json:"certainty"`
	Type      ValueType `json:"type"`
	Bits      int       `json:"bits,omitempty"` // 0 when the width is unknown
	// Least and Most bound a number. Most is 0 when only its width does.
	Least uint64 `json:"least,omitempty"`
	Most  uint64 `json:"most,omitempty"`
	// Port is 1 or 2 for a key about one port, however its name counts them, and
	// Sibling is the same key for the other port.
	Port    int    `json:"port,omitempty"`
	Sibling string `json:"sibling,omitempty"`
}

// Describe returns what fwkit knows about a key. The section may be empty.
func Describe(section, key string) KeyInfo {
	key = spelling.Key(key)
	info := KeyInfo{Meaning: "not a key that fwkit knows", Certainty: Undocumented, Type: Untyped}
	if family := familyOf(key); family != nil {
		info = family.describe(key)
	} else {
		info.Category = guessCategory(key)
	}
	for _, whole := range sectionCategories {
		if strings.EqualFold(section, whole.section) && !info.Category.Guarded() {
			info.Category = whole.category
		}
	}
	return info
}

// KnownKeys returns every key of every family, sorted.
func KnownKeys() []string { return allKeys() }
