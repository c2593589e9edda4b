package inicfg

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// family is one row of keys.ini: keys that differ only in a number or a word, and share a meaning.
type family struct {
	// If a key's first number is one of a range, # stands for it, so that the table need not list thousands of keys.
	key string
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

// sectionCategory gives a category to all keys of a section.
type sectionCategory struct {
	section  string
	category Category
}

func guessCategory(key string) Category {
	for _, p := range patterns {
		if matched, _ := path.Match(p.glob, key); matched {
			return p.category
		}
	}
	return Other
}

func familyOf(key string) *family {
	start := strings.IndexAny(key, "0123456789#")
	if start < 0 {
		return familyByKey()[key]
	}
	rest := strings.TrimLeft(key[start:], "0123456789")
	digits := key[start : len(key)-len(rest)]
	n, err := strconv.Atoi(digits)
	if err != nil {
		return nil
	}
	numbered := familyByKey()[key[:start]+"#"+rest]
	leadingZero := strconv.Itoa(n) != digits
	if numbered != nil && n <= numbered.last && !leadingZero {
		return numbered
	}
	return familyByKey()[key]
}

func allKeys() (keys []string) {
	for _, f := range families {
		withRange := strings.Replace(f.key, "#", fmt.Sprintf("{0..%d}", f.last), 1)
		keys = append(keys, expand(withRange)...)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

//go:generate go test -run TestTablesAreCurrent -generate

// familyByKey indexes the generated table.
var familyByKey = sync.OnceValue(func() map[string]*family {
	index := make(map[string]*family, len(families))
	for i := range families {
		index[families[i].key] = &families[i]
	}
	return index
})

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
