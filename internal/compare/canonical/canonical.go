// Package canonical writes a source as one text that is the same for all its spellings, so that git can compare it.
//
// Of takes a source, and OfFile takes any file.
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
	"fwkit/internal/firmware"
	"fwkit/internal/prose"
	"fwkit/internal/source"
	"fwkit/internal/spelling"
)

// OfFile returns a text for any content, because git stops if its converter fails.
// A text that is not a card's INI stays as it is. Any other file that cannot be read gives the cause and a digest.
func OfFile(loader source.Loader, name string, data []byte, pick source.Pick) []byte {
	s, err := loader.Decode(name, data, pick)
	switch {
	case err == nil && (s.Image != nil || isCardINI(data)):
		return Of(s)
	case err == nil || source.IsText(data):
		return data
	}
	// git passes a temporary name, which must not show as a change.
	cause := strings.TrimPrefix(err.Error(), name+": ")
	return fmt.Appendf(nil, "%s\n%s\n", cause, compare.Digest(data))
}

func isCardINI(text []byte) bool {
	return source.HasFirmwareSection(text) || source.CountKnownKeys(text) > 0
}

// Of returns the settings, sorted and in one spelling. For an image, it adds everything else that the image holds.
func Of(s *firmware.Firmware) []byte {
	text := slices.Clone(s.Text) // A text that cannot be parsed is shown as it is.
	if s.Config != nil {
		text = settings(s.Config)
	}
	if s.Image != nil {
		text = appendInventory(text, s)
		text = appendTables(text, s)
	}
	return text
}

// line is a setting, or the mark of a text-only key.
type line struct{ section, key, text string }

func settings(config *inicfg.Document) []byte {
	var text []byte
	section := ""
	for _, l := range sortedLines(config) {
		if l.section != section {
			section = l.section
			text = appendSection(text, section)
		}
		text = fmt.Appendln(text, l.text)
	}
	return text
}

func sortedLines(config *inicfg.Document) []line {
	var lines []line
	for _, mark := range config.Marks() {
		mark.Was = spell(mark.Key, mark.Was)
		lines = append(lines, line{section: mark.Section, key: mark.Key, text: mark.String()})
	}
	for _, s := range slices.Concat(config.Settings(), config.Repeats()) {
		assignment := fmt.Sprintf("%s = %s", s.Key, spell(s.Key, s.Value))
		lines = append(lines, line{section: s.Section, key: s.Key, text: strings.TrimSpace(assignment)})
	}
	// The sort is stable, so that a mark stays above its key.
	slices.SortStableFunc(lines, func(a, b line) int {
		return cmp.Or(cmp.Compare(a.section, b.section), cmp.Compare(a.key, b.key))
	})
	return slices.Compact(lines)
}

func appendSection(text []byte, name string) []byte {
	if len(text) > 0 {
		text = append(text, '\n')
	}
	return fmt.Appendf(text, "[%s]\n", name)
}

// spell writes bit patterns in hexadecimal and counts in decimal, as the vendor does.
func spell(key string, value inicfg.Value) inicfg.Value {
	info := inicfg.Describe("", key)
	number, isNumber := value.Number()
	isBitPattern := info.Bits >= 8 || info.Category == inicfg.Wiring || info.Category == inicfg.SerDes
	switch {
	case !isNumber || info.Type == inicfg.Text:
	case info.Type == inicfg.Boolean && number <= 1:
		return inicfg.Value(strconv.FormatBool(number == 1))
	case isBitPattern && number > 9:
		return inicfg.Value(fmt.Sprintf("%#x", number))
	}
	normal := spelling.Normal(key, value)
	return inicfg.Value(visible(string(normal)))
}

// visible spells out the characters that would act on the terminal that git prints to.
func visible(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return text
	}
	quoted := strconv.Quote(text)
	return quoted[1 : len(quoted)-1]
}

func appendInventory(text []byte, s *firmware.Firmware) []byte {
	// The digest of the stored text shows changes of comments and compression.
	storedText := compare.Item{Name: "stored INI text", Value: compare.Digest(compare.INISection(s.Image))}
	text = appendSection(text, "IMAGE")
	for _, item := range append(compare.Inventory(s.Image), storedText) {
		if item.Value != "" {
			text = fmt.Appendf(text, "%s = %s\n", strings.ReplaceAll(item.Name, " ", "_"), visible(item.Value))
		}
	}
	return text
}

func appendTables(text []byte, s *firmware.Firmware) []byte {
	type wordID struct {
		table   int
		address uint32
	}
	keysOf := map[wordID][]string{}
	for field := range s.View.Fields() {
		id := wordID{field.Table, field.Address}
		keysOf[id] = append(keysOf[id], field.Key)
	}
	for i, table := range s.Image.Tables() {
		number := i + 1
		text = appendSection(text, fmt.Sprint("COMPILED_TABLE_", number))
		for _, word := range table {
			text = fmt.Appendf(text, "%#x = 0x%08x, mask 0x%08x", word.Address, word.Value, word.Mask)
			if keys := keysOf[wordID{number, word.Address}]; len(keys) > 0 {
				text = fmt.Append(text, ", ", label(keys))
			}
			text = append(text, '\n')
		}
	}
	return text
}

// label names a word by its key, or by the start that the names of its keys share.
func label(keys []string) string {
	// The keys come in no fixed order, and one key can have two fields in a word.
	keys = slices.Compact(slices.Sorted(slices.Values(keys)))
	if len(keys) == 1 {
		return keys[0]
	}
	shared := keys[0]
	for _, key := range keys {
		for !strings.HasPrefix(key, shared) {
			shared = shared[:len(shared)-1]
		}
	}
	if shared == "" {
		return prose.Some(keys, 1)
	}
	return shared + "*"
}
