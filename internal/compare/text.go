package compare

import (
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/firmware"
	"fwkit/internal/stamp"
)

// LineOf returns the line of B's INI file at which a change shows, or 0 if B is
// no such file. A removed key shows at the key before it that B still has.
func (r *Report) LineOf(change inicfg.Change) int {
	return r.lines[keyID{change.Section, change.Key}]
}

type keyID struct{ section, key string }

func linesOfChanges(from, to *inicfg.Document, changes []inicfg.Change) map[keyID]int {
	all := linesOf(from, to)
	lines := make(map[keyID]int, len(changes))
	for _, change := range changes {
		id := keyID{change.Section, change.Key}
		lines[id] = all[id]
	}
	return lines
}

func linesOf(from, to *inicfg.Document) map[keyID]int {
	lines := map[keyID]int{}
	last := 1
	for _, s := range to.Settings() {
		lines[keyID{s.Section, s.Key}] = s.Line
	}
	for _, s := range from.Settings() {
		if line, kept := lines[keyID{s.Section, s.Key}]; kept {
			last = line
		}
		lines[keyID{s.Section, s.Key}] = last
	}
	return lines
}

// reformatted reports texts that differ in more than the lines of the changed keys, and
// those that fwkit adds.
func reformatted(a, b *inicfg.Document, changes []inicfg.Change) bool {
	return !slices.Equal(otherLines(a, changes), otherLines(b, changes))
}

func otherLines(d *inicfg.Document, changes []inicfg.Change) []string {
	oneLineEnd := strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")
	lines := strings.Split(oneLineEnd.Replace(string(d.Text())), "\n")
	for _, change := range changes {
		if s, stated := d.LookupIn(change.Section, change.Key); stated {
			lines[s.Line-1] = ""
		}
	}
	for _, mark := range d.Marks() {
		lines[mark.Line-1] = ""
	}
	return slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" || stamp.IsLine(line) })
}

// inertKeys lists keys that change in the text, unmarked, where every changed bit
// is another key's. A tool that edits only the text leaves such an image.
func (i *Images) inertKeys(inText []firmware.Difference) []string {
	keys := []string{}
	if !i.SameCode || i.has(HeaderItem) || len(i.UnexplainedWords()) > 0 {
		return keys
	}
	moved := map[string]bool{}
	for _, word := range i.Words {
		for _, key := range word.Keys {
			moved[key] = true
		}
	}
	for _, d := range inText {
		if d.New.From != firmware.Bits && !moved[d.Key] && d.Category != inicfg.Identity {
			keys = append(keys, d.Key)
		}
	}
	return keys
}
