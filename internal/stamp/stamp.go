// Package stamp reads and writes the comment lines by which an image's INI text says
// that fwkit has changed it. Without them, fwkit would take its own output for the
// vendor's work, and learn from it.
package stamp

import (
	"bytes"
	"strings"

	"fwkit/inicfg"
)

// Stamp is what a text says about its own past. Its zero value says nothing.
type Stamp struct {
	// Edited says that fwkit has changed the settings.
	Edited bool
	// Original is a digest of the settings before the first change, or "".
	Original string
	// WasStale says that the image had a stale size word before fwkit corrected it.
	// That word is the only trace of a tool that edits the text alone.
	WasStale bool
}

const (
	editedTag = ";; fwkit edited v"
	staleTag  = ";; fwkit stale-size v"

	editedLine   = editedTag + "1: these are not the vendor's settings"
	originalLead = ", which had the digest "
	staleLine    = staleTag + "1: another tool may have edited this text alone"
)

// Read finds the stamp in a text. A line of a later version counts too.
func Read(text []byte) Stamp {
	var s Stamp
	if !bytes.Contains(text, []byte(";; fwkit ")) {
		return s
	}
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, editedTag) {
			s.Edited = true
			_, s.Original, _ = strings.Cut(line, originalLead)
		}
		if strings.HasPrefix(line, staleTag) {
			s.WasStale = true
		}
	}
	return s
}

// IsLine reports whether a line is part of a stamp.
func IsLine(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, editedTag) || strings.HasPrefix(line, staleTag)
}

// Write returns the text with s at its end, in place of any earlier stamp.
func Write(text []byte, s Stamp) []byte {
	newline := "\n"
	if bytes.Contains(text, []byte("\r\n")) {
		newline = "\r\n"
	}
	stamped := make([]byte, 0, len(text)+len(editedLine)+len(staleLine))
	for line := range strings.Lines(string(text)) {
		if !IsLine(line) {
			stamped = append(stamped, line...)
		}
	}
	for _, line := range s.lines() {
		if len(stamped) > 0 && !bytes.HasSuffix(stamped, []byte("\n")) {
			stamped = append(stamped, newline...)
		}
		stamped = append(stamped, line+newline...)
	}
	return stamped
}

func (s Stamp) lines() []string {
	var lines []string
	if s.Edited && s.Original != "" {
		lines = append(lines, editedLine+originalLead+s.Original)
	} else if s.Edited {
		lines = append(lines, editedLine)
	}
	if s.WasStale {
		lines = append(lines, staleLine)
	}
	return lines
}

// Into is Write for a text that is parsed.
func Into(config *inicfg.Document, s Stamp) (*inicfg.Document, error) {
	stamped, err := inicfg.Parse(Write(config.Text(), s))
	if stamped == nil { // A key that the text states twice is no fault of the stamp.
		return nil, err
	}
	return stamped, nil
}
