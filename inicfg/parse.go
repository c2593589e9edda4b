package inicfg

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"fwkit/internal/spelling"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the longest text that Parse takes, in bytes.
const MaxSize = 1 << 20

const maxLines = 50_000

// ErrNotINI reports a text without a single [section] line.
var ErrNotINI = errors.New("it has no [section] line, so it is not an INI text")

// SyntaxError reports a line that cannot be read.
type SyntaxError struct {
	Line   int
	Reason string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }

// DuplicateError reports a key that has two different values in one section.
type DuplicateError struct{ First, Second Setting }

func (e *DuplicateError) Error() string {
	return fmt.Sprintf("[%s] %s is %s on line %d and %s on line %d; delete one of them",
		e.First.Section, e.First.Key, excerpt(string(e.First.Value)), e.First.Line,
		excerpt(string(e.Second.Value)), e.Second.Line)
}

// line is one line of the text, with what an edit needs to splice into it.
type line struct {
	text   string
	end    string // The line break, or "" on an unfinished last line.
	place  place  // Its key is "" unless the line is a setting or a mark.
	header bool
	mark   bool
	// A setting's value is text[valueStart:valueEnd].
	valueStart, valueEnd int
}

// Parse reads an INI text as people save it: UTF-8 or, with a byte-order mark,
// UTF-16; any line ends and letter case; comments after ; or #; and other text
// above the first section.
//
// With a *DuplicateError it returns the document too, in which the first value
// counts, so that a linter can go on.
func Parse(text []byte) (*Document, error) {
	if len(text) > MaxSize {
		return nil, fmt.Errorf("the INI text has %d bytes, and the limit is %d", len(text), MaxSize)
	}
	raw := string(text)
	decoded, _, err := transform.String(textunicode.BOMOverride(transform.Nop), raw)
	if err != nil {
		return nil, fmt.Errorf("decoding the INI text: %w", err)
	}
	if lines := max(strings.Count(decoded, "\n"), strings.Count(decoded, "\r")); lines > maxLines {
		return nil, fmt.Errorf("the text has %d lines, and the limit for an INI is %d", lines, maxLines)
	}
	return readText(raw, decoded)
}

// readText is Parse without the limits and the decoding.
func readText(raw, decoded string) (*Document, error) {
	lines := splitLines(decoded)
	d := &Document{
		raw:         raw,
		lines:       lines,
		settings:    make([]Setting, 0, len(lines)),
		byPlace:     make(map[place]int, len(lines)),
		byKey:       make(map[string]int, len(lines)),
		markByPlace: map[place]int{},
		markByKey:   map[string]int{},
	}
	section := ""
	for i := range d.lines {
		next, err := d.readLine(i, section)
		if err != nil {
			return nil, &SyntaxError{Line: i + 1, Reason: err.Error()}
		}
		section = next
	}
	if section == "" {
		return nil, ErrNotINI
	}
	for _, repeat := range d.repeats {
		first := d.settings[d.byPlace[repeat.place()]]
		if !Equal(repeat.Key, first.Value, repeat.Value) {
			return d, &DuplicateError{First: first, Second: repeat}
		}
	}
	return d, nil
}

func splitLines(text string) []line {
	lines := make([]line, 0, strings.Count(text, "\n")+1)
	for text != "" {
		stop := strings.IndexAny(text, "\r\n")
		if stop < 0 {
			return append(lines, line{text: text})
		}
		next := stop + 1
		for _, end := range []string{"\r\n", "\r\r\n"} { // The second is what two conversions to CRLF leave.
			if strings.HasPrefix(text[stop:], end) {
				next = stop + len(end)
			}
		}
		lines = append(lines, line{text: text[:stop], end: text[stop:next]})
		text = text[next:]
	}
	return lines
}

// readLine reads line i, and returns the section that the next line is in.
func (d *Document) readLine(i int, section string) (string, error) {
	l := &d.lines[i]
	l.place.section = section
	content := trim(l.text)
	if content == "" {
		return section, nil
	}
	if isComment(content) {
		return section, d.readMark(i, content)
	}
	if name, ok := sectionName(content); ok {
		l.header = true
		l.place.section = name
		return name, nil
	}
	name, rest, isSetting := strings.Cut(l.text, "=")
	name = trim(name)
	isSetting = isSetting && isName(name)
	switch {
	case section == "" && isSetting && looksLikeVendorKey(name):
		return "", fmt.Errorf("%s comes before the first [section] line; add that line above it", name)
	case section == "":
		return "", nil // This is a title or a shell prompt.
	case !isSetting:
		return "", fmt.Errorf("%s is not a [section], a key = value line or a comment", excerpt(content))
	}
	l.place.key = spelling.Key(name)
	value := trim(withoutComment(l.place.key, rest))
	l.valueStart = len(l.text) - len(strings.TrimLeftFunc(rest, isBlank))
	l.valueEnd = l.valueStart + len(value)
	d.add(Setting{Section: section, Key: l.place.key, Value: valueOf(l.place.key, value), Line: i + 1})
	return section, nil
}

// looksLikeVendorKey keeps a setting above the first section from being skipped as if it were a title.
func looksLikeVendorKey(name string) bool {
	info := Describe("", name)
	return info.Known || info.Category != Other
}

func (d *Document) add(s Setting) {
	if _, repeated := d.byPlace[s.place()]; repeated {
		d.repeats = append(d.repeats, s)
		return
	}
	d.byPlace[s.place()] = len(d.settings)
	if _, elsewhere := d.byKey[s.Key]; !elsewhere {
		d.byKey[s.Key] = len(d.settings)
	}
	d.settings = append(d.settings, s)
}

// sectionName reads a line such as "[IB] ; comment".
func sectionName(content string) (string, bool) {
	inner, opened := strings.CutPrefix(content, "[")
	name, rest, closed := strings.Cut(inner, "]")
	name = trim(name)
	rest = trim(rest)
	if !opened || !closed || !isName(name) || (rest != "" && !isComment(rest)) {
		return "", false
	}
	return strings.ToUpper(name), true
}

// withoutComment cuts a comment off a value. None starts inside quotes, and vendors write ; inside Description.
func withoutComment(key, value string) string {
	if quoted, rest := cutQuoted(trim(value)); quoted != "" && (rest == "" || isComment(rest)) {
		return quoted
	}
	stop := strings.IndexAny(value, ";#")
	if key == "Description" {
		stop = strings.Index(value, " # ")
	}
	if stop < 0 {
		return value
	}
	return value[:stop]
}

func isComment(content string) bool { return content[0] == ';' || content[0] == '#' }

func isName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return r > unicode.MaxASCII || (r != '_' && r != '.' && !unicode.IsLetter(r) && !unicode.IsDigit(r))
	})
}

// isBlank also covers what forums and flash readers leave behind: zero-width
// spaces, stray byte-order marks, NUL padding and DOS's end-of-file mark.
func isBlank(r rune) bool {
	return unicode.IsSpace(r) || r == 0 || r == 0x1a || r == '\u200b' || r == '\ufeff'
}

func trim(s string) string { return strings.TrimFunc(s, isBlank) }

// excerpt quotes the start of a text for a message.
func excerpt(s string) string { return fmt.Sprintf("%.40q", s) }
