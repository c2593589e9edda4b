// Package canonical writes a source as the one text that all its spellings
// share, for git to compare. Of is its main call, and OfFile takes any file.
package canonical

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"fwkit/inicfg"
	"fwkit/internal/compare"
	"fwkit/internal/source"
)

// OfFile returns a text for any content, because git stops at a converter that
// fails. What is no firmware, or cannot be read, comes as it is if it is text, and
// otherwise as the cause and a digest.
func OfFile(loader source.Loader, name string, data []byte, pick source.Pick) []byte {
	s, err := loader.Decode(name, data, pick)
	switch {
	case err == nil && (s.Image != nil || source.HasFirmwareSection(data) || source.CountKnownKeys(data) > 0):
		return Of(s)
	case err == nil || source.IsText(data):
		return data
	}
	// git passes a temporary name, which must not show as a change.
	return fmt.Appendf(nil, "%s\n%s\n", strings.TrimPrefix(err.Error(), name+": "), compare.Digest(data))
}

// Of returns the settings, sorted and normalised, and all else that an image holds.
func Of(s *source.Source) []byte {
	text := settings(s.Config)
	if s.Config == nil {
		text = slices.Clone(s.Text)
	}
	if s.Image != nil {
		text = appendTables(appendInventory(text, s), s)
	}
	return text
}

func settings(config *inicfg.Document) []byte {
	type line struct{ section, key, text string }
	var lines []line
	for _, mark := range config.Marks() {
		mark.Was = spell(mark.Key, mark.Was)
		lines = append(lines, line{mark.Section, mark.Key, mark.String()})
	}
	for _, s := range slices.Concat(config.Settings(), config.Repeats()) {
		lines = append(lines, line{s.Section, s.Key, strings.TrimSpace(s.Key + " = " + string(spell(s.Key, s.Value)))})
	}
	slices.SortStableFunc(lines, func(a, b line) int { return cmp.Or(cmp.Compare(a.section, b.section), cmp.Compare(a.key, b.key)) })
	var text []byte
	section := ""
	for _, l := range slices.Compact(lines) {
		if l.section != section {
			text, section = appendSection(text, l.section), l.section
		}
		text = append(append(text, l.text...), '\n')
	}
	return text
}

func appendSection(text []byte, name string) []byte {
	if len(text) > 0 {
		text = append(text, '\n')
	}
	return fmt.Appendf(text, "[%s]\n", name)
}

// spell gives bit patterns in hex and counts in decimal, as vendors do.
func spell(key string, value inicfg.Value) inicfg.Value {
	info := inicfg.Describe("", key)
	n, isNumber := value.Number()
	switch {
	case !isNumber || info.Type == inicfg.Text:
	case info.Type == inicfg.Boolean && n <= 1:
		return inicfg.Value(strconv.FormatBool(n == 1))
	case n > 9 && (info.Bits >= 8 || info.Category == inicfg.Wiring || info.Category == inicfg.SerDes):
		return inicfg.Value(fmt.Sprintf("%#x", n))
	}
	return inicfg.Value(visible(string(inicfg.Normal(key, value))))
}

// visible spells out what would act on the terminal that git prints to.
func visible(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return text
	}
	quoted := strconv.Quote(text)
	return quoted[1 : len(quoted)-1]
}

func appendInventory(text []byte, s *source.Source) []byte {
	text = appendSection(text, "IMAGE")
	// The stored text shows changes of comments and compression.
	for _, item := range append(compare.Inventory(s.Image), compare.Item{Name: "stored INI text", Value: compare.Digest(compare.INISection(s.Image))}) {
		if item.Value != "" {
			text = fmt.Appendf(text, "%s = %s\n", strings.ReplaceAll(item.Name, " ", "_"), visible(item.Value))
		}
	}
	return text
}

func appendTables(text []byte, s *source.Source) []byte {
	type word struct {
		table   int
		address uint32
	}
	keys := map[word][]string{}
	for field := range s.View.Fields() {
		at := word{field.Table, field.Address}
		keys[at] = append(keys[at], field.Key)
	}
	for t, table := range s.Image.Tables() {
		text = appendSection(text, fmt.Sprint("COMPILED_TABLE_", t+1))
		for _, w := range table {
			text = fmt.Appendf(text, "%#x = 0x%08x, mask 0x%08x%s\n", w.Address, w.Value, w.Mask, label(keys[word{t + 1, w.Address}]))
		}
	}
	return text
}

// label names a word by what its keys' names share.
func label(keys []string) string {
	if len(keys) == 0 {
		return ""
	}
	shared := keys[0]
	for _, key := range keys {
		for !strings.HasPrefix(key, shared) {
			shared = shared[:len(shared)-1]
		}
	}
	if len(keys) > 1 {
		shared += "*"
	}
	return ", " + shared
}
