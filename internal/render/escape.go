package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// This file keeps text that came from a file from acting on a terminal or a CI log.

// JSON prints a value as indented JSON.
func JSON[T any](p *Printer, value T) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	// The encoder lets C1 controls and direction overrides through.
	var text strings.Builder
	for _, r := range encoded.String() {
		if r == '\n' || harmless(r) {
			text.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&text, `\u%04x`, unit)
		}
	}
	p.write(strings.ReplaceAll(text.String(), "##[", `##\u005b`)) // GitHub Actions would take it for a command.
	return nil
}

func harmless(r rune) bool { return unicode.IsGraphic(r) && r != utf8.RuneError }

// safe spells out control characters, direction overrides and invalid UTF-8.
func safe(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return !harmless(r) }) {
		return text
	}
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if harmless(r) {
			out.WriteRune(r)
		} else {
			quoted := strconv.QuoteToASCII(text[:size])
			out.WriteString(strings.Trim(quoted, `"`))
		}
		text = text[size:]
	}
	return out.String()
}

// noRunnerCommand keeps GitHub Actions from acting on a line of its log.
func noRunnerCommand(line string) string {
	if strings.HasPrefix(strings.TrimSpace(line), "::") {
		line = strings.Replace(line, ":", `\x3a`, 1)
	}
	return strings.ReplaceAll(line, "##[", `##\x5b`)
}
