package linediff

import (
	"slices"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// maxPieceLines limits what go-diff gets at once, both sides together, because its time grows with
// the square of that. Two real INI texts fit in one piece, so their diff is as short as possible.
const maxPieceLines = 1000

// The signs that start a line of a unified diff.
const (
	signKept    = ' '
	signRemoved = '-'
	signAdded   = '+'
)

// position counts lines on both sides of a diff.
type position struct{ from, to int }

type diffLine struct {
	sign   byte
	text   string
	before position // How many lines of each side come before this one.
}

// after counts the lines of each side up to and including l.
func (l diffLine) after() position {
	after := l.before
	if l.sign != signAdded {
		after.from++
	}
	if l.sign != signRemoved {
		after.to++
	}
	return after
}

// lineDiff collects the lines of a diff.
type lineDiff struct {
	lines []diffLine
	next  position
}

// diffLines cuts long texts at lines that surely belong together, and compares what lies between them.
func diffLines(fromText, toText string) []diffLine {
	from := slices.Collect(strings.Lines(fromText))
	to := slices.Collect(strings.Lines(toText))
	var diff lineDiff
	if len(from)+len(to) > maxPieceLines {
		for _, anchor := range longestInOrder(uniqueMatches(from, to)) {
			diff.compare(from[diff.next.from:anchor.from], to[diff.next.to:anchor.to])
			diff.add(signKept, from[anchor.from])
		}
	}
	diff.compare(from[diff.next.from:], to[diff.next.to:])
	return diff.lines
}

func (d *lineDiff) add(sign byte, texts ...string) {
	for _, text := range texts {
		line := diffLine{sign: sign, text: text, before: d.next}
		d.lines = append(d.lines, line)
		d.next = line.after()
	}
}

// compare sets the common ends aside, and halves the rest until it is short enough for go-diff.
func (d *lineDiff) compare(from, to []string) {
	for len(from) > 0 && len(to) > 0 && from[0] == to[0] {
		d.add(signKept, from[0])
		from = from[1:]
		to = to[1:]
	}
	fromEnd := len(from)
	toEnd := len(to)
	for fromEnd > 0 && toEnd > 0 && from[fromEnd-1] == to[toEnd-1] {
		fromEnd--
		toEnd--
	}
	switch {
	case fromEnd == 0 || toEnd == 0:
		d.add(signRemoved, from[:fromEnd]...)
		d.add(signAdded, to[:toEnd]...)
	case fromEnd+toEnd <= maxPieceLines:
		d.comparePiece(from[:fromEnd], to[:toEnd])
	default:
		d.compare(from[:fromEnd/2], to[:toEnd/2])
		d.compare(from[fromEnd/2:fromEnd], to[toEnd/2:toEnd])
	}
	d.add(signKept, from[fromEnd:]...)
}

func (d *lineDiff) comparePiece(from, to []string) {
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0 // With a timeout, the result would depend on the machine's speed.
	fromRunes, toRunes, table := differ.DiffLinesToRunes(strings.Join(from, ""), strings.Join(to, ""))
	runs := differ.DiffMainRunes(fromRunes, toRunes, false)
	for _, run := range differ.DiffCharsToLines(runs, table) {
		texts := slices.Collect(strings.Lines(run.Text))
		switch run.Type {
		case diffmatchpatch.DiffDelete:
			d.add(signRemoved, texts...)
		case diffmatchpatch.DiffInsert:
			d.add(signAdded, texts...)
		case diffmatchpatch.DiffEqual:
			d.add(signKept, texts...)
		}
	}
}

// uniqueMatches returns the lines that each side has exactly once, in the order of from.
func uniqueMatches(from, to []string) []position {
	inFrom := indexesByText(from)
	inTo := indexesByText(to)
	var matches []position
	for i, text := range from {
		if len(inFrom[text]) == 1 && len(inTo[text]) == 1 {
			matches = append(matches, position{from: i, to: inTo[text][0]})
		}
	}
	return matches
}

func indexesByText(lines []string) map[string][]int {
	indexes := make(map[string][]int, len(lines))
	for i, text := range lines {
		indexes[text] = append(indexes[text], i)
	}
	return indexes
}

// longestInOrder keeps as many matches as possible that are in order on both sides. This is the
// longest increasing subsequence, as in a patience diff.
func longestInOrder(matches []position) []position {
	type link struct {
		match    position
		previous *link
	}
	// ends[n] is the end of the best chain of n+1 matches: the one that ends earliest on the "to" side.
	var ends []*link
	for _, match := range matches {
		length, _ := slices.BinarySearchFunc(ends, match.to, func(end *link, to int) int { return end.match.to - to })
		end := &link{match: match}
		if length > 0 {
			end.previous = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, end)
		} else {
			ends[length] = end
		}
	}
	if len(ends) == 0 {
		return nil
	}
	var chain []position
	for end := ends[len(ends)-1]; end != nil; end = end.previous {
		chain = append(chain, end.match)
	}
	slices.Reverse(chain)
	return chain
}
