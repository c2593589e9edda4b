package inicfg

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"fwkit/internal/spelling"
)

// Mark records that a key was changed in the text alone, and what the text said
// when the settings were compiled. It is a comment line that names its key, so
// it still works when lines are reordered, or when the key was removed.
type Mark struct {
	Section string
	Key     string
	Was     Value
	WasSet  bool // It is false if the settings were compiled without the key.
	Line    int
}

const (
	markTag     = "fwkit text-only "
	markVersion = "v1:"
	markWas     = "compiled from:"
	markAbsent  = "compiled without it"
)

// String returns the mark's comment line.
func (m Mark) String() string {
	origin := markAbsent
	if m.WasSet {
		origin = markWas + " " + string(m.Was)
	}
	return fmt.Sprintf(";; %s%s [%s] %s, %s", markTag, markVersion, m.Section, m.Key, origin)
}

// Marks returns the text-only marks in the order of the text.
func (d *Document) Marks() []Mark {
	if d == nil {
		return nil
	}
	return slices.Clone(d.marks)
}

// Mark returns a key's text-only mark.
func (d *Document) Mark(key string) (Mark, bool) {
	if d == nil {
		return Mark{}, false
	}
	i, ok := d.markByKey[spelling.Key(key)]
	if !ok {
		return Mark{}, false
	}
	return d.marks[i], true
}

// TextOnly reports whether a key was changed in the text alone.
func (d *Document) TextOnly(key string) bool {
	_, marked := d.Mark(key)
	return marked
}

// Compiled returns the text that the settings were compiled from: every marked
// key has its earlier value again, or is gone.
func (d *Document) Compiled() *Document {
	if d == nil || len(d.marks) == 0 {
		return d
	}
	undo := make([]Edit, len(d.marks))
	for i, m := range d.marks {
		undo[i] = Edit{Section: m.Section, Key: m.Key, Value: m.Was, Unset: !m.WasSet}
	}
	// The limits of Parse must not apply: the text may grow, and nil would mean "no settings".
	// The one error that is left, a DuplicateError, comes with a document.
	text := string(d.splice(undo))
	compiled, _ := readText(text, text)
	return compiled
}

// readMark records the comment on line i if it is a mark.
func (d *Document) readMark(i int, comment string) error {
	comment = trim(strings.TrimLeft(comment, ";#"))
	if _, ours := cutPrefixFold(comment, "fwkit"); !ours {
		return nil
	}
	singleSpaced := strings.Join(strings.FieldsFunc(comment, isBlank), " ")
	body, isMark := cutPrefixFold(singleSpaced, markTag)
	if !isMark {
		return nil
	}
	mark, err := parseMark(body)
	if err != nil {
		return err
	}
	mark.Line = i + 1
	at := place{mark.Section, mark.Key}
	d.lines[i].mark = true
	d.lines[i].place = at
	if _, repeated := d.markByPlace[at]; repeated {
		return nil
	}
	d.markByPlace[at] = len(d.marks)
	if !d.TextOnly(mark.Key) {
		d.markByKey[mark.Key] = len(d.marks)
	}
	d.marks = append(d.marks, mark)
	return nil
}

// parseMark reads a text such as "v1: [IB] do_sense, compiled from: 0".
func parseMark(text string) (Mark, error) {
	text, knownVersion := cutPrefixFold(text, markVersion)
	if !knownVersion {
		return Mark{}, errors.New("this text-only mark is damaged, or from a newer fwkit; upgrade fwkit")
	}
	name, origin, _ := strings.Cut(text, ",")
	header, key, _ := strings.Cut(name, "]")
	key = trim(key)
	origin = trim(origin)
	section, hasSection := sectionName(trim(header) + "]")
	was, wasSet := cutPrefixFold(origin, markWas)
	hasOrigin := wasSet || strings.EqualFold(origin, markAbsent)
	if !hasSection || !isName(key) || !hasOrigin {
		return Mark{}, errors.New("this text-only mark is damaged; copy the line from the patched image again")
	}
	mark := Mark{Section: section, Key: spelling.Key(key), WasSet: wasSet}
	if wasSet {
		mark.Was = valueOf(mark.Key, trim(was))
	}
	return mark, nil
}

// cutPrefixFold is strings.CutPrefix for any letter case.
func cutPrefixFold(s, prefix string) (string, bool) {
	if len(s) < len(prefix) || !strings.EqualFold(s[:len(prefix)], prefix) {
		return s, false
	}
	return s[len(prefix):], true
}
