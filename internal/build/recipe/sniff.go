package recipe

import (
	"slices"
	"strings"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"fwkit/inicfg"
	"fwkit/internal/source"
)

// Is reports a file that is meant as a recipe, even a broken one. Other programs have a [BUILD] section too, and
// a page of documentation may quote a recipe. Neither counts, unless it could really be built.
func Is(text []byte) bool {
	lines := statements(text)
	if !hasSection(lines, buildSection) {
		return false
	}
	recipeKeys := 0
	for _, line := range lines {
		name, _, _ := strings.Cut(line, "=")
		if slices.Contains([]string{"FORMAT", "BASE", "SHA256", "PATCHES", "OUTPUT"}, name) {
			recipeKeys++
		}
	}
	return recipeKeys >= 2 && !onlyQuotes(lines, text)
}

// IsPatch reports a text with a [PATCH] section. A patch without one looks like any other INI of a card.
func IsPatch(text []byte) bool {
	lines := statements(text)
	return hasSection(lines, "PATCH") && !onlyQuotes(lines, text)
}

// IsMap reports a text that starts as a field map does, even a broken one.
func IsMap(text []byte) bool {
	lines := statements(text)
	return len(lines) > 0 && strings.HasPrefix(lines[0], "FWKIT-MAP")
}

// statements returns the lines at the start of a text in upper case, without blanks, comments and empty lines.
func statements(text []byte) []string {
	if !source.IsText(text) {
		return nil
	}
	head := text[:min(len(text), inicfg.MaxSize)]
	decoded, _, _ := transform.Bytes(textunicode.BOMOverride(transform.Nop), head)
	var lines []string
	for line := range strings.FieldsFuncSeq(string(decoded), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if comment := strings.IndexAny(line, ";#"); comment >= 0 {
			line = line[:comment]
		}
		line = strings.Map(visibleUpper, line)
		if line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// visibleUpper drops all but visible ASCII, so that no kind of blank can hide a section from a review.
func visibleUpper(r rune) rune {
	if r <= ' ' || r > '~' {
		return -1
	}
	return unicode.ToUpper(r)
}

func hasSection(lines []string, name string) bool { return slices.Contains(lines, "["+name+"]") }

// onlyQuotes reports Markdown with a block of code, which cannot be read as an INI.
func onlyQuotes(lines []string, text []byte) bool {
	if !slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, "```") }) {
		return false
	}
	document, _ := inicfg.Parse(text)
	return document == nil
}
