package inicfg

import (
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"
	"gopkg.in/ini.v1"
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
	// Port is 1 or 2 for a key about one port, however its name counts them, and
	// Sibling is the same key for the other port.
	Port    int    `json:"port,omitempty"`
	Sibling string `json:"sibling,omitempty"`
}

// Describe tells about a key. The section may be empty.
func Describe(section, key string) KeyInfo {
	key = KeyName(key)
	table := knowledge()
	info := KeyInfo{Category: Other, Meaning: "not a key that fwkit knows", Certainty: Undocumented, Type: Untyped}
	if family := table.familyOf(key); family != nil {
		info = family.describe(key)
	} else if i := slices.IndexFunc(table.patterns, func(p pattern) bool { return p.matches(key) }); i >= 0 {
		info.Category = table.patterns[i].category
	}
	if category, ok := table.sections[strings.ToUpper(section)]; ok && !info.Category.Guarded() {
		info.Category = category
	}
	return info
}

// KnownKeys returns every key of every family, sorted.
func KnownKeys() []string { return slices.Clone(knowledge().sorted()) }

// Suggest returns the known key that an unknown one is probably a typo of.
func Suggest(key string) (string, bool) {
	key = strings.ToLower(key)
	best, least := "", 1+min(4, 1+len(key)/5)
	for _, known := range knowledge().sorted() {
		if max(len(known)-len(key), len(key)-len(known)) >= least {
			continue
		}
		if distance := levenshtein.ComputeDistance(key, strings.ToLower(known)); distance < least {
			best, least = known, distance
		}
	}
	return best, best != ""
}

// IsInfiniBandKey reports a key that turns on an InfiniBand speed.
func IsInfiniBandKey(key string) bool { return strings.Contains(KeyName(key), "_ib_support") }

type family struct {
	KeyInfo
	last      int  // the highest number that # stands for in its keys
	firstPort byte // the digit that stands for port 1, or 0
}

func (f *family) describe(key string) KeyInfo {
	info := f.KeyInfo
	if f.firstPort != 0 {
		at := strings.LastIndex(key, "port") + len("port")
		info.Port = int(key[at]-f.firstPort) + 1
		info.Sibling = key[:at] + string(f.firstPort+byte(2-info.Port)) + key[at+1:]
	}
	return info
}

type pattern struct {
	glob     string
	category Category
}

func (p pattern) matches(key string) bool {
	matched, _ := path.Match(p.glob, key)
	return matched
}

type keyTable struct {
	// families has a key's first number as #, if it is one of a range.
	families map[string]*family
	patterns []pattern
	sections map[string]Category
	sorted   func() []string
}

func (t *keyTable) familyOf(key string) *family {
	start := strings.IndexAny(key, "0123456789#")
	if start < 0 {
		return t.families[key]
	}
	rest := strings.TrimLeft(key[start:], "0123456789")
	digits := key[start : len(key)-len(rest)]
	n, err := strconv.Atoi(digits)
	if err != nil {
		return nil
	}
	if f := t.families[key[:start]+"#"+rest]; f != nil && n <= f.last && strconv.Itoa(n) == digits {
		return f
	}
	return t.families[key]
}

func (t *keyTable) allKeys() (keys []string) {
	for key, f := range t.families {
		keys = append(keys, expand(strings.Replace(key, "#", fmt.Sprintf("{0..%d}", f.last), 1))...)
	}
	slices.Sort(keys)
	return keys
}

//go:embed keys.ini
var keysINI []byte

var knowledge = sync.OnceValue(func() *keyTable {
	file, err := ini.LoadSources(ini.LoadOptions{IgnoreInlineComment: true, KeyValueDelimiters: "="}, keysINI)
	if err != nil {
		panic(fmt.Sprintf("built-in keys.ini: %v", err))
	}
	table := &keyTable{families: make(map[string]*family, 448), sections: map[string]Category{}}
	table.sorted = sync.OnceValue(table.allKeys)
	for _, group := range file.Sections() {
		for _, row := range group.Keys() {
			table.add(group.Name(), row.Name(), row.Value())
		}
	}
	return table
})

func (t *keyTable) add(group, name, value string) {
	switch group {
	case "unknown keys":
		for glob := range strings.FieldsSeq(value) {
			t.patterns = append(t.patterns, pattern{glob, Category(name)})
		}
	case "whole sections":
		t.sections[name] = Category(value)
	default:
		f := parseFamily(group, name, value)
		if head, rest, isRange := strings.Cut(name, "{0.."); isRange && !strings.ContainsAny(head, "0123456789") {
			last, tail, _ := strings.Cut(rest, "}")
			name = head + "#" + tail
			f.last, _ = strconv.Atoi(last)
		}
		for _, key := range expand(name) {
			t.families[key] = f
		}
	}
}

func parseFamily(group, keys, notes string) *family {
	section, category, _ := strings.Cut(group, " ")
	kind, meaning, _ := strings.Cut(notes, ", ")
	kind, width, _ := strings.Cut(kind, "/")
	f := &family{KeyInfo: KeyInfo{Known: true, Section: section, Category: Category(category), Type: ValueType(kind), Certainty: FromName}}
	f.Bits, _ = strconv.Atoi(width)
	var reported bool
	if f.Meaning, reported = strings.CutPrefix(meaning, "reported: "); reported {
		f.Certainty = Reported
	} else if strings.HasPrefix(meaning, "undocumented") {
		f.Certainty = Undocumented
	}
	if _, ports, ok := strings.Cut(keys, "port{"); ok {
		f.firstPort = ports[0]
	}
	return f
}

// expand lists what {a,b} and {0..7} stand for, as a shell does.
func expand(keys string) []string {
	head, rest, found := strings.Cut(keys, "{")
	if !found {
		return []string{keys}
	}
	list, tail, _ := strings.Cut(rest, "}")
	choices := strings.Split(list, ",")
	if last, isRange := strings.CutPrefix(list, "0.."); isRange {
		end, _ := strconv.Atoi(last)
		choices = nil
		for n := range end + 1 {
			choices = append(choices, strconv.Itoa(n))
		}
	}
	var all []string
	for _, ending := range expand(tail) {
		for _, choice := range choices {
			all = append(all, head+choice+ending)
		}
	}
	return all
}
