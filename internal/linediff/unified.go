// Package linediff compares two texts line by line. Unified is its one call.
package linediff

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
)

const (
	contextLines    = 3
	maxUnifiedLines = 10_000
)

// Unified returns a line diff of two texts that patch(1) can apply, or nothing when they are equal.
func Unified(fromName, toName string, from, to []byte) ([]byte, error) {
	longest := max(bytes.Count(from, []byte("\n")), bytes.Count(to, []byte("\n")))
	if longest > maxUnifiedLines {
		return nil, fmt.Errorf("a line diff takes at most %d lines of each text, and one has %d; compare by key instead",
			maxUnifiedLines, longest)
	}
	if bytes.Equal(from, to) {
		return nil, nil
	}
	lines := diffLines(string(from), string(to))
	out := fmt.Appendf(nil, "--- %s\n+++ %s\n", headerName(fromName), headerName(toName))
	for first := 0; first < len(lines); first++ {
		if lines[first].sign == signKept {
			continue
		}
		last := lastChangeOfHunk(lines, first)
		start := max(0, first-contextLines)
		end := min(len(lines), last+1+contextLines)
		out = appendHunk(out, lines[start:end])
		first = last
	}
	return out, nil
}

// lastChangeOfHunk goes on from one change to the next for as long as their contexts touch.
func lastChangeOfHunk(lines []diffLine, first int) int {
	last := first
	for i := first; i < len(lines) && i <= last+2*contextLines+1; i++ {
		if lines[i].sign != signKept {
			last = i
		}
	}
	return last
}

func appendHunk(out []byte, hunk []diffLine) []byte {
	start := hunk[0].before
	end := hunk[len(hunk)-1].after()
	out = fmt.Appendf(out, "@@ -%s +%s @@\n", lineRange(start.from, end.from), lineRange(start.to, end.to))
	for _, l := range hunk {
		out = append(out, l.sign)
		out = append(out, l.text...)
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
