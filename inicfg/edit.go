package inicfg

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"gopkg.in/ini.v1"
)

// Edit sets or removes one key.
type Edit struct {
	Section string
	Key     string
	Value   Value
	Unset   bool
	// TextOnly marks the key as changed in the text alone. Without it, an
	// earlier mark on the key is removed.
	TextOnly bool
}

func (e Edit) place() place { return place{strings.ToUpper(e.Section), KeyName(e.Key)} }

// Apply returns the document with the edits spliced in; of two edits of one key
// the later counts. Other lines keep their bytes, and so does a line whose value
// is already Equal. A changed text is UTF-8 and keeps its line ends.
func (d *Document) Apply(edits []Edit) (*Document, error) {
	for _, e := range edits {
		if err := e.check(); err != nil {
			return nil, err
		}
	}
	text := cmp.Or(d, &Document{}).splice(edits)
	if bytes.Equal(text, d.Text()) {
		return d, nil
	}
	edited, err := Parse(text)
	if err == nil {
		err = edited.crossCheck(edits)
	}
	if err != nil {
		return nil, err
	}
	return edited, nil
}

// Text returns the text decoded to UTF-8, without a byte-order mark.
func (d *Document) Text() []byte {
	if d == nil {
		return nil
	}
	text := make([]byte, 0, len(d.raw))
	for _, l := range d.lines {
		text = append(append(text, l.text...), l.end...)
	}
	return text
}

func (e Edit) check() error {
	if !isName(e.Section) || !isName(e.Key) {
		return fmt.Errorf("[%s] %s: names hold only letters, digits and _", e.Section, excerpt(e.Key))
	}
	value := string(e.Value)
	switch {
	case e.Unset:
		return nil
	case strings.ContainsFunc(value, unicode.IsControl):
		return fmt.Errorf("%s: the value holds a line break or another control character", e.Key)
	case withoutComment(KeyName(e.Key), value) != value:
		return fmt.Errorf("%s: part of %s would be read as a comment", e.Key, excerpt(value))
	}
	return nil
}

func (d *Document) splice(edits []Edit) []byte {
	latest := make(map[place]Edit, len(edits))
	for _, e := range edits {
		latest[e.place()] = e
	}
	w := lineWriter{newline: d.newline()}
	additions, newSections := d.additions(edits, latest)
	lastOfSection := d.sectionEnds()
	for i, l := range d.lines {
		e, edited := latest[l.place]
		switch {
		case !edited:
			w.keep(l.text, l.end)
		case l.mark:
			if _, marked := d.markFor(e); marked {
				w.keep(l.text, l.end)
			}
		default:
			d.rewrite(&w, i, e)
		}
		if last, ok := lastOfSection[l.place.section]; ok && last == i {
			w.add(additions[l.place.section]...)
		}
	}
	for _, section := range newSections {
		w.add("", "["+section+"]")
		w.add(additions[section]...)
	}
	return w.text
}

// rewrite writes what an edit makes of the setting on line i.
func (d *Document) rewrite(w *lineWriter, i int, e Edit) {
	l := d.lines[i]
	first := d.settings[d.byPlace[l.place]]
	if mark, marked := d.markFor(e); marked && first.Line == i+1 && !d.TextOnly(e.Key) {
		w.add(mark.String())
	}
	switch {
	case e.Unset:
	case Equal(e.Key, valueOf(l.place.key, l.text[l.start:l.fin]), e.Value):
		w.keep(l.text, l.end)
	default:
		w.keep(l.text[:l.start]+string(e.Value)+l.text[l.fin:], l.end)
	}
}

// additions returns, by section, the lines for keys that the text lacks, and
// the sections that it lacks.
func (d *Document) additions(edits []Edit, latest map[place]Edit) (lines map[string][]string, newSections []string) {
	lines = map[string][]string{}
	existing := d.sectionEnds()
	done := map[place]bool{}
	for _, e := range edits {
		at := e.place()
		e = latest[at]
		if _, stated := d.byPlace[at]; stated || e.Unset || done[at] {
			continue
		}
		done[at] = true
		if _, ok := existing[at.section]; !ok && lines[at.section] == nil {
			newSections = append(newSections, at.section)
		}
		if mark, marked := d.markFor(e); marked && !d.TextOnly(e.Key) {
			lines[at.section] = append(lines[at.section], mark.String())
		}
		lines[at.section] = append(lines[at.section], at.key+" = "+string(e.Value))
	}
	return lines, newSections
}

// markFor returns the mark that the key needs after e. An edit that brings the
// text back to what was compiled needs none.
func (d *Document) markFor(e Edit) (Mark, bool) {
	at := e.place()
	mark, marked := d.Mark(at.key)
	if !marked {
		old, stated := d.LookupIn(at.section, at.key)
		mark = Mark{Section: at.section, Key: at.key, Was: old.Value, WasSet: stated}
	}
	restores := e.Unset != mark.WasSet && (e.Unset || Equal(at.key, e.Value, mark.Was))
	return mark, e.TextOnly && !restores
}

// sectionEnds gives the index of each section's last header or setting.
func (d *Document) sectionEnds() map[string]int {
	ends := map[string]int{}
	for i, l := range d.lines {
		if l.header || (l.place.key != "" && !l.mark) {
			ends[l.place.section] = i
		}
	}
	return ends
}

func (d *Document) newline() string {
	if i := slices.IndexFunc(d.lines, func(l line) bool { return l.end != "" }); i >= 0 {
		return d.lines[i].end
	}
	return "\n"
}

// crossCheck has an independent reader confirm each line that an edit wrote.
func (d *Document) crossCheck(edits []Edit) error {
	for _, e := range edits {
		written, ok := d.LookupIn(e.Section, e.Key)
		if !ok {
			continue
		}
		l := d.lines[written.Line-1]
		options := ini.LoadOptions{IgnoreInlineComment: true, IgnoreContinuation: true, PreserveSurroundedQuote: true, KeyValueDelimiters: "="}
		file, err := ini.LoadSources(options, []byte(l.text[:l.fin]))
		if err == nil {
			if keys := file.Section("").Keys(); len(keys) == 1 && valueOf(written.Key, keys[0].Value()) == written.Value {
				continue
			}
		}
		return fmt.Errorf("%s: other INI readers would misread %s; leave out its quotes", e.Key, excerpt(string(written.Value)))
	}
	return nil
}

// lineWriter joins lines, and ends an unfinished last line before it adds more.
type lineWriter struct {
	text       []byte
	newline    string
	unfinished bool
}

func (w *lineWriter) keep(text, end string) {
	if w.unfinished {
		// A reader stops at the first NUL, and would miss what follows.
		w.text = append(bytes.TrimRight(w.text, "\x00\x1a"), w.newline...)
	}
	w.text = append(append(w.text, text...), end...)
	w.unfinished = end == ""
}

func (w *lineWriter) add(lines ...string) {
	for _, text := range lines {
		w.keep(text, w.newline)
	}
}
