package inicfg

import (
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"gopkg.in/ini.v1"
)

// family is one row of keys.ini: keys that differ only in a number or a word, and share a meaning.
type family struct {
	KeyInfo
	last      int  // The highest number that # stands for in its keys.
	firstPort byte // The digit that stands for port 1, or 0 if the keys are not about a port.
}

func (f *family) describe(key string) KeyInfo {
	info := f.KeyInfo
	if f.firstPort == 0 {
		return info
	}
	digitAt := strings.LastIndex(key, "port") + len("port")
	info.Port = 1
	otherDigit := f.firstPort + 1
	if key[digitAt] != f.firstPort {
		info.Port = 2
		otherDigit = f.firstPort
	}
	info.Sibling = key[:digitAt] + string(otherDigit) + key[digitAt+1:]
	return info
}

// pattern gives a category to keys that no family has.
type pattern struct {
	glob     string
	category Category
}

// keyTable is the content of keys.ini.
type keyTable struct {
	// families is indexed by key. If a key's first number is one of a range, # stands for it, so that
	// a command does not have to list thousands of keys when it starts.
	families  map[string]*family
	patterns  []pattern
	sections  map[string]Category
	sorted    func() []string
	spellings func() []spelling
}

func (t *keyTable) guessCategory(key string) Category {
	for _, p := range t.patterns {
		if matched, _ := path.Match(p.glob, key); matched {
			return p.category
		}
	}
	return Other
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
	numbered := t.families[key[:start]+"#"+rest]
	leadingZero := strconv.Itoa(n) != digits
	if numbered != nil && n <= numbered.last && !leadingZero {
		return numbered
	}
	return t.families[key]
}

func (t *keyTable) allKeys() (keys []string) {
	for key, f := range t.families {
		withRange := strings.Replace(key, "#", fmt.Sprintf("{0..%d}", f.last), 1)
		keys = append(keys, expand(withRange)...)
	}
	slices.Sort(keys)
	return keys
}

func (t *keyTable) allSpellings() []spelling {
	var spellings []spelling
	for _, key := range t.sorted() {
		spellings = append(spellings, spellingOf(key))
	}
	return spellings
}

//go:embed keys.ini
var keysINI []byte

// knowledge reads keys.ini when it is first needed.
var knowledge = sync.OnceValue(func() *keyTable {
	file, err := ini.LoadSources(ini.LoadOptions{IgnoreInlineComment: true, KeyValueDelimiters: "="}, keysINI)
	if err != nil {
		panic(fmt.Sprintf("built-in keys.ini: %v", err))
	}
	const roomForFamilies = 448
	table := &keyTable{families: make(map[string]*family, roomForFamilies), sections: map[string]Category{}}
	table.sorted = sync.OnceValue(table.allKeys)
	table.spellings = sync.OnceValue(table.allSpellings)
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
		head, rest, isRange := strings.Cut(name, "{0..")
		if isRange && !strings.ContainsAny(head, "0123456789") {
			last, tail, _ := strings.Cut(rest, "}")
			name = head + "#" + tail
			f.last, _ = strconv.Atoi(last)
		}
		for _, key := range expand(name) {
			t.families[key] = f
		}
	}
}

// parseFamily reads a row of keys.ini, whose first lines describe the format.
func parseFamily(group, keys, notes string) *family {
	section, category, _ := strings.Cut(group, " ")
	kind, meaning, _ := strings.Cut(notes, ", ")
	kind, bounds, _ := strings.Cut(kind, " ")
	kind, width, _ := strings.Cut(kind, "/")
	meaning, reported := strings.CutPrefix(meaning, "reported: ")
	bits, _ := strconv.Atoi(width) // It is 0 if the row gives no width.
	f := &family{KeyInfo: KeyInfo{
		Known:     true,
		Section:   section,
		Category:  Category(category),
		Meaning:   meaning,
		Certainty: FromName,
		Type:      ValueType(kind),
		Bits:      bits,
	}}
	if least, most, isBounded := strings.Cut(bounds, ".."); isBounded {
		f.Least, _ = Value(least).Number()
		f.Most, _ = Value(most).Number()
	}
	if reported {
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
