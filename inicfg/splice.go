package inicfg

import (
	"bytes"
	"slices"
)

// splice returns the text with the edits made.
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
	firstOfItsKey := d.settings[d.byPlace[l.place]].Line == i+1
	if mark, marked := d.markFor(e); marked && firstOfItsKey && !d.hasMark(e) {
		w.add(mark.String())
	}
	switch {
	case e.Unset:
	case Equal(e.Key, valueOf(l.place.key, l.text[l.valueStart:l.valueEnd]), e.Value):
		w.keep(l.text, l.end)
	default:
		w.keep(l.text[:l.valueStart]+string(e.Value)+l.text[l.valueEnd:], l.end)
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
		if mark, marked := d.markFor(e); marked && !d.hasMark(e) {
			lines[at.section] = append(lines[at.section], mark.String())
		}
		lines[at.section] = append(lines[at.section], at.key+" = "+string(e.Value))
	}
	return lines, newSections
}

// markFor returns the mark that the key needs after e. An edit that brings the
// text back to what was compiled needs none.
func (d *Document) markFor(e Edit) (mark Mark, needed bool) {
	at := e.place()
	if i, marked := d.markByPlace[at]; marked {
		mark = d.marks[i]
	} else {
		old, stated := d.LookupIn(at.section, at.key)
		mark = Mark{Section: at.section, Key: at.key, Was: old.Value, WasSet: stated}
	}
	restores := !mark.WasSet
	if !e.Unset {
		restores = mark.WasSet && Equal(at.key, e.Value, mark.Was)
	}
	return mark, e.TextOnly && !restores
}

func (d *Document) hasMark(e Edit) bool {
	_, marked := d.markByPlace[e.place()]
	return marked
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

// newline returns the line break that the text uses.
func (d *Document) newline() string {
	if i := slices.IndexFunc(d.lines, func(l line) bool { return l.end != "" }); i >= 0 {
		return d.lines[i].end
	}
	return "\n"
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
	w.text = append(w.text, text...)
	w.text = append(w.text, end...)
	w.unfinished = end == ""
}

func (w *lineWriter) add(lines ...string) {
	for _, text := range lines {
		w.keep(text, w.newline)
	}
}
