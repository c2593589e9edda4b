package render

import (
	"bytes"
	"fmt"
	"html"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	htmlrenderer "github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"fwkit/internal/compare"
	"fwkit/internal/firmware"
	"fwkit/internal/review"
	"fwkit/internal/source"
	"fwkit/internal/testkit/judge"
)

func iniDiff(name, before, after string) *compare.Report {
	load := func(text string) *firmware.Firmware {
		return judge.Must(source.Loader{}.Decode(name, []byte(text), source.Pick{}))
	}
	return compare.Sources(load(before), load(after))
}

func printed(show func(*Printer)) string {
	var out bytes.Buffer
	show(New(&out))
	return out.String()
}

// toHTML renders Markdown as GitHub does, with raw HTML let through.
func toHTML(markdown string) string {
	var out bytes.Buffer
	parser := goldmark.New(
		goldmark.WithExtensions(extension.GFM),
		goldmark.WithRendererOptions(htmlrenderer.WithUnsafe()),
	)
	if err := parser.Convert([]byte(markdown), &out); err != nil {
		panic(err)
	}
	return out.String()
}

// activeText draws a text from pieces that mean something to Markdown, HTML, GitHub or a terminal.
func activeText(t *rapid.T) string {
	pieces := strings.Fields("| \\| ` `` <img> </code> </details> <!-- @name ::error:: ##[x] %0A [a](b) ![a](b) " +
		"http://a.b www.a.b **a** _a_ ~~a~~ &amp; :+1: $a$ \x1b[2J \u202e \\")
	pieces = append(pieces, " ", " `", "` ")
	drawn := rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 5).Draw(t, "pieces")
	return "a" + strings.Join(drawn, "") + "z"
}

func checkPageIsInert(t *rapid.T, page string) {
	ourTags := strings.Fields("table thead tbody tr th td code ul li p strong h3 h4")
	for _, tag := range regexp.MustCompile(`<(\w+)`).FindAllStringSubmatch(page, -1) {
		if !slices.Contains(ourTags, tag[1]) {
			t.Fatalf("there is a <%s> in %s", tag[1], page)
		}
	}
	outsideCode := regexp.MustCompile(`<code>.*?</code>`).ReplaceAllString(page, "")
	if strings.ContainsAny(outsideCode, "@$*~`\x1b\u202e") {
		t.Fatalf("there is active text in %s", page)
	}
}

func TestValuesStayText(t *testing.T) {
	annotationLine := regexp.MustCompile(
		`^::warning file=[^:,]+,line=\d,title=identity key changed::([^%\x1b]|%25)+\n$`)
	command := regexp.MustCompile(`(?m)^ *::|##\[|\x1b`)
	judge.Property(t, 200, func(t *rapid.T) {
		value := activeText(t)
		after := fmt.Sprintf("[PS_INFO]\nName = %s\nDescription = %[1]s", value)
		r := iniDiff(value+"\n::x::", "[PS_INFO]\nName = a\nDescription = a", after)

		page := toHTML(printed(func(p *Printer) { p.DiffMarkdown(r, compare.Policy{}, false) }))
		checkPageIsInert(t, page)
		cell := "<td><code>" + safe(string(r.Changes[0].New)) + "</code></td>"
		if !strings.Contains(html.UnescapeString(page), cell) {
			t.Fatalf("%s is missing from %s", cell, page)
		}
		for line := range strings.Lines(printed(func(p *Printer) { p.DiffGitHub(r, compare.Policy{}, filepath.Clean) })) {
			if !annotationLine.MatchString(line) {
				t.Fatalf("the annotation is %q", line)
			}
		}
		if text := printed(func(p *Printer) { p.Diff(r, false, nil) }); command.MatchString(text) {
			t.Fatalf("there is a command in %q", text)
		}
	})
}

func TestNamesInAReviewStayText(t *testing.T) {
	judge.Property(t, 100, func(t *rapid.T) {
		text := activeText(t)
		texts := []string{text}
		file := review.File{
			Path: text, OldPath: text, Kind: review.Recipe, Verdict: review.Changed, Against: text,
			Notes: texts, ShownUnder: texts, ChangedInputs: texts, Missing: texts,
			Output: &review.Output{Path: text, Recipe: text},
			Map:    &review.MapChange{Moves: []review.Move{{Key: text}}, Added: texts},
		}
		r := &review.Report{
			Verdict: review.Changed,
			Files:   []review.File{file, {Path: text, Verdict: review.Unreadable, Error: text}},
			Skipped: []review.Skipped{{Path: text, Reason: text}},
		}
		checkPageIsInert(t, toHTML(printed(func(p *Printer) { p.ReviewMarkdown(r, compare.Policy{}, false) })))
	})
}

func TestACommandInASentenceIsOnePieceOfCode(t *testing.T) {
	const text = "Run `fwkit build`, then (`git add a.bin`) again."
	if got := sentence(text); got != text {
		t.Errorf("got %q", got)
	}
}

func TestACommentFitsAndKeepsTheDangerousPart(t *testing.T) {
	text := "[ADAPTER]\ngpio_mode0 = 1\n"
	for i := range 1500 {
		text += fmt.Sprintf("key%d = %s\n", i, strings.Repeat("<", 500))
	}
	diff := iniDiff("a.ini", "[ADAPTER]\n", text)
	file := review.File{Path: "a.ini", Verdict: review.Dangerous, Categories: diff.Categories(), Diff: diff}
	r := &review.Report{Verdict: review.Dangerous, Files: slices.Repeat([]review.File{file}, 20)}

	comment := printed(func(p *Printer) { p.ReviewMarkdown(r, compare.Policy{}, false) })
	isWhole := strings.Count(comment, "<details>") == strings.Count(comment, "</details>")
	keepsTheWorst := strings.Contains(comment, "`gpio_mode0`") && strings.Contains(comment, "more left out")
	if len(comment) > commentLimit || !isWhole || !keepsTheWorst {
		t.Errorf("%d bytes: %.2000s", len(comment), comment)
	}
}
