package inicfg

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"
)

const (
	contextLines = 3
	// A minimal line diff is quadratic at worst.
	maxUnifiedLines = 10_000
)

type diffLine struct {
	sign     byte
	text     string
	from, to int // how many lines of each side come before it
}

// Unified returns a line diff of two texts that patch(1) applies, or nothing
// when they are equal.
func Unified(fromName, toName string, from, to []byte) ([]byte, error) {
	if n := max(bytes.Count(from, []byte("\n")), bytes.Count(to, []byte("\n"))); n > maxUnifiedLines {
		return nil, fmt.Errorf("a line diff takes at most %d lines a side, and one has %d; compare by key instead", maxUnifiedLines, n)
	}
	if bytes.Equal(from, to) {
		return nil, nil
	}
	lines := diffLines(string(from), string(to))
	out := fmt.Appendf(nil, "--- %s\n+++ %s\n", headerName(fromName), headerName(toName))
	for i := 0; i < len(lines); i++ {
		if lines[i].sign == ' ' {
			continue
		}
		last := i
		for j := i; j < len(lines) && j <= last+2*contextLines+1; j++ {
			if lines[j].sign != ' ' {
				last = j
			}
		}
		out = appendHunk(out, lines[max(0, i-contextLines):min(len(lines), last+contextLines+1)])
		i = last
	}
	return out, nil
}

func diffLines(from, to string) []diffLine {
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0 // else the result would depend on the machine's speed
	a, b, table := differ.DiffLinesToRunes(from, to)
	signs := map[diffmatchpatch.Operation]byte{diffmatchpatch.DiffDelete: '-', diffmatchpatch.DiffEqual: ' ', diffmatchpatch.DiffInsert: '+'}
	var lines []diffLine
	var next diffLine
	for _, run := range differ.DiffCharsToLines(differ.DiffMainRunes(a, b, false), table) {
		for text := range strings.Lines(run.Text) {
			next.sign, next.text = signs[run.Type], text
			lines = append(lines, next)
			next.from, next.to = next.after()
		}
	}
	return lines
}

// after counts the lines of each side up to and including l.
func (l diffLine) after() (from, to int) {
	from, to = l.from, l.to
	if l.sign != '+' {
		from++
	}
	if l.sign != '-' {
		to++
	}
	return from, to
}

func appendHunk(out []byte, hunk []diffLine) []byte {
	fromEnd, toEnd := hunk[len(hunk)-1].after()
	out = fmt.Appendf(out, "@@ -%s +%s @@\n", lineRange(hunk[0].from, fromEnd), lineRange(hunk[0].to, toEnd))
	for _, l := range hunk {
		out = append(append(out, l.sign), l.text...)
		if !strings.HasSuffix(l.text, "\n") {
			out = append(out, "\n\\ No newline at end of file\n"...)
		}
	}
	return out
}

func lineRange(start, end int) string {
	if start == end {
		return fmt.Sprintf("%d,0", start)
	}
	return fmt.Sprintf("%d,%d", start+1, end-start)
}

// headerName quotes a file name as patch(1) expects when it is not one plain word.
func headerName(name string) string {
	if quoted := strconv.Quote(name); strings.Contains(name, " ") || quoted != `"`+name+`"` {
		return quoted
	}
	return name
}
