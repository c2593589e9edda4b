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
	var out []byte
	line := func(format string, values ...any) { out = fmt.Appendf(out, format+"\n", values...) }
	for _, head := range [][2]string{{signature, formatVersion}, {"name", m.name}, {"chip", string(m.chip)}, {"build", m.build}} {
		if head[1] != "" {
			line("%s %s", head[0], head[1])
		}
	}
	line("\n# Places that hold a value: key, table, address, mask, bit, width, evidence.")
	for _, f := range m.fields {
		line("field %-36s %s %s", f.Key, formatPlace(f.Place), f.Evidence)
	}
	line("\n# What a field holds where its key is left out.")
	for _, key := range slices.Sorted(maps.Keys(m.defaults)) {
		line("default %-36s %#x", key, m.defaults[key])
	}
	line("\n# The images that this map was learnt from. VALUE@1,3 below means in 1 and 3.")
	for r, name := range m.references {
		line("reference %d %s", r+1, url.PathEscape(name))
	}
	line("\n# Keys that vary. A reference that is not listed leaves the key out.")
	for _, key := range slices.Sorted(maps.Keys(m.columns)) {
		c := m.columns[key]
		line("values %s %-36s%s", c.section, key, formatCells(len(c.cells), func(r int) (string, bool) {
			return url.PathEscape(string(c.cells[c.like[r]].value)), c.cells[r].stated
		}))
		if c.beyond {
			line("beyond %s  # it may also set header words or Image Info", key)
		}
	}
	line("\n# Bits that vary, under the keys that could own them. Not listed means 0.")
	for _, g := range m.groups {
		if len(g.keys) == 0 {
			line("\ngroup  # no single key explains these")
		} else {
			line("\ngroup")
		}
		for _, key := range g.keys {
			line("  key %s", key)
		}
		for _, r := range g.runs {
			line("  bits %s%s", formatPlace(r.Place), formatCells(len(r.values), func(i int) (string, bool) {
				return fmt.Sprintf("%#x", r.values[i]), r.values[i] != 0
			}))
		}
	}
	return out
}

func formatPlace(p Place) string {
	return fmt.Sprintf("%d %#x 0x%08x %-2d %-2d", p.Table, p.Address, p.Mask, p.Bit, p.Width)
}

func formatCells(references int, value func(int) (text string, listed bool)) string {
	var order []string
	holders := map[string][]string{}
	for r := range references {
		if text, listed := value(r); listed {
			if holders[text] == nil {
				order = append(order, text)
			}
			holders[text] = append(holders[text], strconv.Itoa(r+1))
		}
	}
	var out strings.Builder
	for _, text := range order {
		out.WriteString(" " + text + "@" + strings.Join(holders[text], ","))
	}
	return out.String()
}
