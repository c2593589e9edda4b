package render

import (
	"fmt"
	"strings"
	"unicode"
)

const (
	// commentLimit is GitHub's, in characters. Counting bytes stays within it.
	commentLimit = 65_536
	longestText  = 400
	// openRows is how long a group may be without being folded.
	openRows = 8
)

// markdown builds a pull-request comment. Each of its lists holds up to limit
// entries. Text from a file enters only through code and sentence.
type markdown struct {
	strings.Builder
	limit int
}

// comment prints the fullest version that fits.
func (p *Printer) comment(build func(*markdown)) {
	for limit := 1024; ; limit /= 2 {
		m := &markdown{limit: limit}
		if build(m); m.Len() <= commentLimit || limit == 0 {
			p.write(strings.TrimRight(m.String(), "\n") + "\n")
			return
		}
	}
}

func (m *markdown) block(text string) { m.WriteString(text + "\n\n") }

func (m *markdown) bullets(items []string) {
	if len(items) > 0 {
		shown := min(len(items), max(m.limit, 2))
		m.block("- " + strings.Join(items[:shown], "\n- "))
		m.leftOut(len(items) - shown)
	}
}

// table takes its n rows from row, and asks only for those that it shows.
func (m *markdown) table(header []string, n, limit int, row func(i int) []string) {
	line := func(cells []string) { m.WriteString("| " + strings.Join(cells, " | ") + " |\n") }
	if shown := min(n, limit); shown > 0 {
		line(header)
		m.WriteString(strings.Repeat("|---", len(header)) + "|\n")
		for i := range shown {
			line(row(i))
		}
		m.WriteString("\n")
	}
	m.leftOut(n - limit)
}

func (m *markdown) leftOut(n int) {
	if n > 0 {
		m.block(fmt.Sprintf("_%d more left out to fit a comment; `--format text` has all._", n))
	}
}

// group prints a titled table, folded if it is long. The title is ours.
func (m *markdown) group(title, remark string, open bool, header []string, n int, row func(i int) []string) {
	if open || n <= openRows {
		m.block("**" + title + "**: " + remark)
		m.table(header, n, m.limit, row)
		return
	}
	m.block("<details><summary><b>" + title + "</b>: " + remark + "</summary>")
	m.table(header, n, m.limit, row)
	m.block("</details>")
}

func shorten(text string) string {
	if cut := fmt.Sprintf("%.*s", longestText, text); len(cut) < len(text) {
		return cut + "…"
	}
	return text
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func consistsOf(text, punctuation string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !isWordRune(r) && !strings.ContainsRune(punctuation, r) })
}

// code shows text as it is. GitHub makes no mention, link or emoji inside code,
// and entities keep pipes, backticks and HTML from ending it.
func code(text string) string {
	if text = shorten(safe(text)); text == "" {
		return ""
	}
	if consistsOf(text, "_{},./+-=;() ") {
		return "`" + text + "`"
	}
	var out strings.Builder
	for _, r := range text {
		if isWordRune(r) || r == ' ' {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "&#%d;", r)
		}
	}
	return "<code>" + out.String() + "</code>"
}

// sentence keeps ordinary words, and sets every other as code.
func sentence(text string) string {
	words := strings.Fields(shorten(safe(text)))
	for i, word := range words {
		opened := strings.TrimLeft(word, "(")
		core := strings.TrimRight(opened, ".,:;?)")
		switch {
		case word == "->":
			words[i] = "→"
		case core == "" || core == "=":
		case !consistsOf(core, "'.+-") || !isWordRune([]rune(core)[0]) || strings.Contains(strings.ToLower(core), "www.") || strings.Contains(strings.ToLower(core), "gh-"):
			words[i] = word[:len(word)-len(opened)] + code(core) + opened[len(core):]
		}
	}
	return strings.Join(words, " ")
}
