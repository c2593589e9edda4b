package inicfg

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Mark records that a key was changed in the text alone, and what the text said
// when the settings were compiled. It is a comment line that names its key, so
// that it outlives reordering and can speak for a removed key.
type Mark struct {
	Section string
	Key     string
	Was     Value
	WasSet  bool // false: the settings were compiled without the key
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
	i, ok := d.marked[KeyName(key)]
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
	compiled, _ := Parse(d.splice(undo)) // readMark has checked all that is put back
	return compiled
}

// readMark takes in the comment on line i if it is a mark.
func (d *Document) readMark(i int, comment string) error {
	comment = trim(strings.TrimLeft(comment, ";#"))
	if _, ours := cutPrefixFold(comment, "fwkit"); !ours {
		return nil
	}
	rest, isMark := cutPrefixFold(strings.Join(strings.FieldsFunc(comment, isBlank), " "), markTag)
	if !isMark {
		return nil
	}
	if rest, isMark = cutPrefixFold(rest, markVersion); !isMark {
		return errors.New("this text-only mark is damaged, or from a newer fwkit; upgrade fwkit")
	}
	name, origin, _ := strings.Cut(rest, ",")
	header, key, _ := strings.Cut(name, "]")
	section, hasSection := sectionName(trim(header) + "]")
	was, wasSet := cutPrefixFold(trim(origin), markWas)
	if !hasSection || !isName(trim(key)) || (!wasSet && !strings.EqualFold(trim(origin), markAbsent)) {
		return errors.New("this text-only mark is damaged; take the line from the patched image again")
	}
	mark := Mark{Section: section, Key: KeyName(trim(key)), WasSet: wasSet, Line: i + 1}
	if wasSet {
		mark.Was = valueOf(mark.Key, trim(was))
	}
	d.lines[i].mark, d.lines[i].place = true, place{mark.Section, mark.Key}
	if _, repeated := d.marked[mark.Key]; !repeated {
		d.marked[mark.Key] = len(d.marks)
		d.marks = append(d.marks, mark)
	}
	return nil
}

func cutPrefixFold(s, prefix string) (string, bool) {
	if len(s) < len(prefix) || !strings.EqualFold(s[:len(prefix)], prefix) {
		return s, false
	}
	return s[len(prefix):], true
}
