package fieldmap

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Format returns the map as a file that Parse reads.
func (m *Map) Format() []byte {
	var w mapWriter
	w.line("%s %s", signature, formatVersion)
	for _, head := range [][2]string{{"name", m.name}, {"chip", string(m.chip)}, {"build", m.build}} {
		if head[1] != "" {
			w.line("%s %s", head[0], head[1])
		}
	}
	for _, fingerprint := range m.fingerprints {
		w.line("fingerprint %s", fingerprint)
	}
	w.fields(m)
	w.references(m)
	w.groups(m)
	w.line("\nend")
	return w.text
}

type mapWriter struct {
	text  []byte
	notes []string
}

func (w *mapWriter) line(format string, values ...any) {
	w.text = fmt.Appendf(w.text, format+"\n", values...)
}

func (w *mapWriter) fields(m *Map) {
	w.line("\n# Places that hold a value: key, table, address, mask, bit, width, evidence.")
	for _, f := range m.fields {
		options := w.options(m.remarks[f.Key])
		w.line("field %-36s %s %s%s", f.Key, formatPlace(f.Place), f.Evidence, options)
		if c := m.remarks[f.Key].clone().Chain; c != (Chain{}) && f.Width == 1 {
			w.line("chain %-36s %#x %#x %#x %#x %#x", f.Key, c.Base, c.First, c.Own, c.ID, c.After)
		}
	}
	w.line("\n# What a field holds where its key is left out.")
	for _, key := range slices.Sorted(maps.Keys(m.defaults)) {
		w.line("default %-36s %#x", key, m.defaults[key])
	}
	if len(m.overruled) > 0 {
		w.line("\n# Keys whose place in other maps the references contradict.")
	}
	for _, key := range m.overruled {
		w.line("overrule %s", key)
	}
}

// options returns the words that end a field's line. It writes a note that is new first.
func (w *mapWriter) options(r *Remarks) string {
	if r == nil {
		return ""
	}
	options := ""
	if r.ReadOnly {
		options += " write=no"
	}
	if r.Twin != "" {
		options += " twin=" + r.Twin
	}
	if r.With != nil {
		options += " with=" + strings.Join(r.With, ",")
	}
	if r.Largest != 0 {
		options += fmt.Sprintf(" largest=%d", r.Largest)
	}
	separator := " names="
	for _, named := range r.Names {
		options += fmt.Sprintf("%s%s:%#x", separator, named.Name, named.Value)
		separator = ","
	}
	if r.Note == "" {
		return options
	}
	if !slices.Contains(w.notes, r.Note) {
		w.notes = append(w.notes, r.Note)
		w.line("note %d %s", len(w.notes), r.Note)
	}
	return options + fmt.Sprintf(" note=%d", slices.Index(w.notes, r.Note)+1)
}

func (w *mapWriter) references(m *Map) {
	w.line("\n# The images that this map was learnt from. VALUE@1,3 below means in 1 and 3.")
	for r, name := range m.references {
		w.line("reference %d %s", r+1, url.PathEscape(name))
	}
	w.line("\n# Keys that vary. A reference that is not listed leaves the key out.")
	for _, key := range slices.Sorted(maps.Keys(m.columns)) {
		c := m.columns[key]
		values := formatValues(len(c.values), func(r int) (string, bool) {
			return url.PathEscape(string(c.values[c.firstAlike[r]].value)), c.values[r].stated
		})
		w.line("values %s %-36s%s", c.section, key, values)
		if c.outsideTables {
			w.line("beyond %s  # it may also set header words or Image Info", key)
		}
	}
}

func (w *mapWriter) groups(m *Map) {
	w.line("\n# Bits that vary, under the keys that could own them. Not listed means 0.")
	for _, g := range m.groups {
		if len(g.keys) == 0 {
			w.line("\ngroup  # no single key explains these")
		} else {
			w.line("\ngroup")
		}
		for _, key := range g.keys {
			w.line("  key %s", key)
		}
		for _, r := range g.runs {
			values := formatValues(len(r.values), func(i int) (string, bool) {
				return fmt.Sprintf("%#x", r.values[i]), r.values[i] != 0
			})
			w.line("  bits %s%s", formatPlace(r.Place), values)
		}
	}
}

func formatPlace(p Place) string {
	return fmt.Sprintf("%d %#x 0x%08x %-2d %-2d", p.Table, p.Address, p.Mask, p.Bit, p.Width)
}

// formatValues lists each value once, with the references that have it.
func formatValues(references int, value func(int) (text string, listed bool)) string {
	var order []string
	holders := map[string][]string{}
	for r := range references {
		text, listed := value(r)
		if !listed {
			continue
		}
		if holders[text] == nil {
			order = append(order, text)
		}
		holders[text] = append(holders[text], strconv.Itoa(r+1))
	}
	var out strings.Builder
	for _, text := range order {
		out.WriteString(" " + text + "@" + strings.Join(holders[text], ","))
	}
	return out.String()
}
