package render

import (
	"bytes"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	htmlrenderer "github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"fwkit/internal/compare"
	"fwkit/internal/review"
	"fwkit/internal/source"
	"fwkit/internal/testkit/judge"
)

func iniDiff(name, before, after string) *compare.Report {
	load := func(text string) *source.Source {
		return judge.Must(source.Loader{}.Decode(name, []byte(text), source.Pick{}))
	}
	return compare.Sources(load(before), load(after))
}

func printed(show func(*Printer)) string {
	var out bytes.Buffer
	show(New(&out))
	return out.String()
}

func toHTML(markdown string) string {
	var out bytes.Buffer
	parser := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(htmlrenderer.WithUnsafe()))
	if err := parser.Convert([]byte(markdown), &out); err != nil {
		panic(err)
	}
	return out.String()
}

func TestValuesStayText(t *testing.T) {
	pieces := strings.Fields("| \\| ` `` <img> </code> </details> <!-- @name ::error:: ##[x] %0A [a](b) ![a](b) http://a.b www.a.b **a** _a_ ~~a~~ &amp; :+1: $a$ \x1b[2J \u202e \\")
	tags, inCode := regexp.MustCompile(`<(\w+)`), regexp.MustCompile(`<code>.*?</code>`)
	judge.Property(t, 300, func(t *rapid.T) {
		value := "a" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(append(pieces, " ")), 1, 5).Draw(t, "value"), "") + "z"
		r := iniDiff(value+"\n::x::", "[PS_INFO]\nName = a\nDescription = a", fmt.Sprintf("[PS_INFO]\nName = %s\nDescription = %[1]s", value))
		page := toHTML(printed(func(p *Printer) { p.DiffMarkdown(r, compare.Policy{}, false) }))
		for _, tag := range tags.FindAllStringSubmatch(page, -1) {
			if !slices.Contains(strings.Fields("table thead tbody tr th td code ul li p strong"), tag[1]) {
				t.Fatalf("a <%s> in %s", tag[1], page)
			}
		}
		if strings.ContainsAny(inCode.ReplaceAllString(page, ""), "@$*~`\x1b\u202e") {
			t.Fatalf("live text in %s", page)
		}
		if cell := "<td><code>" + safe(string(r.Changes[0].New)) + "</code></td>"; !strings.Contains(html.UnescapeString(page), cell) {
			t.Fatalf("no %s in %s", cell, page)
		}
		for line := range strings.Lines(printed(func(p *Printer) { p.DiffGitHub(r, compare.Policy{}) })) {
			if !regexp.MustCompile(`^::warning file=[^:,]+,line=\d,title=identity key changed::([^%\x1b]|%25)+\n$`).MatchString(line) {
				t.Fatalf("annotation %q", line)
			}
		}
		if text := printed(func(p *Printer) { p.Diff(r, false) }); regexp.MustCompile(`(?m)^ *::|##\[|\x1b`).MatchString(text) {
			t.Fatalf("a command in %q", text)
		}
	})
}

func TestACommentFitsAndKeepsTheDangerousPart(t *testing.T) {
	text := "[ADAPTER]\ngpio_mode0 = 1\n"
	for i := range 1500 {
		text += fmt.Sprintf("key%d = %s\n", i, strings.Repeat("<", 500))
	}
	diff := iniDiff("a.ini", "[ADAPTER]\n", text)
	r := &review.Report{Verdict: review.Dangerous}
	for range 20 {
		r.Files = append(r.Files, review.File{Path: "a.ini", Verdict: review.Dangerous, Categories: diff.Categories(), Diff: diff})
	}
	comment := printed(func(p *Printer) { p.ReviewMarkdown(r, compare.Policy{}, false) })
	if len(comment) > commentLimit || !strings.Contains(comment, "`gpio_mode0`") || !strings.Contains(comment, "more left out") ||
		strings.Count(comment, "<details>") != strings.Count(comment, "</details>") {
		t.Errorf("%d bytes: %.2000s", len(comment), comment)
	}
}
