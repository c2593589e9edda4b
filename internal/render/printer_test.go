package render

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestTextFromAFileStaysText(t *testing.T) {
	for text, want := range map[string]string{
		"red\x1b[31m":   `red\x1b[31m`,
		"a\u202eb":      `a\u202eb`,
		"bad\xff":       `bad\xff`,
		"::error::x":    `\x3a:error::x`,
		"x ##[error] y": `x ##\x5berror] y`,
		"Grüße":         "Grüße",
	} {
		var out strings.Builder
		New(&out).Paragraph(text)
		if out.String() != want+"\n" {
			t.Errorf("%q is printed as %q, want %q", text, out.String(), want)
		}
	}
}

func TestEscapedJSONKeepsItsValue(t *testing.T) {
	const text = "a\u202e\u009b##[b"
	var out strings.Builder
	if err := JSON(New(&out), text); err != nil {
		t.Fatal(err)
	}
	var decoded string
	if err := json.Unmarshal([]byte(out.String()), &decoded); err != nil || decoded != text {
		t.Errorf("%s reads back as %q: %v", out.String(), decoded, err)
	}
	if strings.ContainsAny(out.String(), "\u202e\u009b[") {
		t.Errorf("%q is not escaped", out.String())
	}
}
