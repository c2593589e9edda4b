package inicfg

import (
	"strconv"
	"strings"
	"testing"

	"gopkg.in/ini.v1"

	"fwkit/internal/testkit/gotable"
)

func TestTablesAreCurrent(t *testing.T) {
	file, err := ini.LoadSources(ini.LoadOptions{IgnoreInlineComment: true, KeyValueDelimiters: "="}, "keys.ini")
	if err != nil {
		t.Fatal(err)
	}
	var families []family
	var patterns []pattern
	var sections []sectionCategory
	for _, group := range file.Sections() {
		for _, row := range group.Keys() {
			switch group.Name() {
			case "unknown keys":
				for glob := range strings.FieldsSeq(row.Value()) {
					patterns = append(patterns, pattern{glob, Category(row.Name())})
				}
			case "whole sections":
				sections = append(sections, sectionCategory{row.Name(), Category(row.Value())})
			default:
				families = append(families, familiesOf(group.Name(), row.Name(), row.Value())...)
			}
		}
	}
	gotable.Check(t, "inicfg", "keys.ini",
		gotable.Of("families", families), gotable.Of("patterns", patterns), gotable.Of("sectionCategories", sections))
}

// familiesOf returns a family for each key that a row of keys.ini names.
func familiesOf(group, keys, notes string) []family {
	f := parseFamily(group, keys, notes)
	head, rest, isRange := strings.Cut(keys, "{0..")
	if isRange && !strings.ContainsAny(head, "0123456789") {
		last, tail, _ := strings.Cut(rest, "}")
		keys = head + "#" + tail
		f.last, _ = strconv.Atoi(last)
	}
	var all []family
	for _, f.key = range expand(keys) {
		all = append(all, *f)
	}
	return all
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
