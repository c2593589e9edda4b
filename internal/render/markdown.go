package render

import (
	"fmt"
	"strings"
	"unicode"
)

const (
	// commentLimit is the longest comment that GitHub takes, in characters. Counting bytes stays within it.
	commentLimit = 65_536
	// longestText is how many characters of one value or sentence are shown.
	longestText = 400
	// openRows is how long a table may be without being folded.
	openRows = 8
)

// markdown builds a pull-request comment. Text from a file must enter it only through code and sentence.
type markdown struct {
	strings.Builder
	// limit is how many entries each list or table may have.
	limit int
}

// comment calls build with shorter and shorter lists, and prints the first version that fits.
func (p *Printer) comment(build func(*markdown)) {
	const longestList = 1024
	for limit := longestList; ; limit /= 2 {
		m := &markdown{limit: limit}
		build(m)
		if !m.isFull() {
			p.write(strings.TrimRight(m.String(), "\n") + "\n")
			return
		}
	}
}

// isFull reports a version that is too long, and will be built again with shorter lists.
func (m *markdown) isFull() bool { return m.Len() > commentLimit && m.limit > 0 }

func (m *markdown) block(text string) { m.WriteString(text + "\n\n") }

func (m *markdown) bullets(items []string) {
	const fewest = 2
	if len(items) == 0 {
		return
	}
	shown := min(len(items), max(m.limit, fewest))
	m.block("- " + strings.Join(items[:shown], "\n- "))
	m.leftOut(len(items) - shown)
}

// table shows up to limit of n rows. It calls row only for those that it shows.
func (m *markdown) table(header []string, n, limit int, row func(i int) []string) {
	shown := min(n, limit)
	if shown > 0 {
		m.tableRow(header)
		m.WriteString(strings.Repeat("|---", len(header)) + "|\n")
		for i := range shown {
			m.tableRow(row(i))
		}
		m.WriteString("\n")
	}
	m.leftOut(n - shown)
}

func (m *markdown) tableRow(cells []string) {
	m.WriteString("| " + strings.Join(cells, " | ") + " |\n")
}

func (m *markdown) leftOut(n int) {
	if n > 0 {
		m.block(fmt.Sprintf("_%d more left out, so that this fits in a comment. `--format text` has them all._", n))
	}
}

// group prints a table under a title, folded if it is long. The title and the remark must not come from a file.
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
	start := fmt.Sprintf("%.*s", longestText, text)
	if len(start) < len(text) {
		return start + "…"
	}
	return text
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// consistsOf reports a text that has only letters, digits and the given punctuation.
func consistsOf(text, punctuation string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return !isWordRune(r) && !strings.ContainsRune(punctuation, r)
	})
}

// code shows text as it is. GitHub makes no mention, link or emoji inside code,
// and entities keep pipes, backticks and HTML from ending it.
func code(text string) string {
	text = shorten(safe(text))
	if text == "" {
		return ""
	}
	if consistsOf(text, "_{},./+-=;() ") {
		return "`" + text + "`"
	}
	var escaped strings.Builder
	for _, r := range text {
		if isWordRune(r) || r == ' ' {
			escaped.WriteRune(r)
		} else {
			fmt.Fprintf(&escaped, "&#%d;", r)
		}
	}
	return "<code>" + escaped.String() + "</code>"
}

// sentence keeps ordinary words as they are. Every other word, and a command in backticks, is set as code.
func sentence(text string) string {
	var shown []string
	words := strings.Fields(shorten(safe(text)))
	for len(words) > 0 {
		length := phraseLength(words)
		shown = append(shown, formatPhrase(strings.Join(words[:length], " ")))
		words = words[length:]
	}
	return strings.Join(shown, " ")
}

const closingPunctuation = ".,:;?)"

// phraseLength returns how many words stand in one pair of backticks at the start, or 1 if none do.
func phraseLength(words []string) int {
	if !strings.HasPrefix(strings.TrimLeft(words[0], "("), "`") {
		return 1
	}
	for i, word := range words {
		if strings.HasSuffix(strings.TrimRight(word, closingPunctuation), "`") {
			return i + 1
		}
	}
	return 1
}

func formatPhrase(phrase string) string {
	rest := strings.TrimLeft(phrase, "(")
	opening := phrase[:len(phrase)-len(rest)]
	core := strings.TrimRight(rest, closingPunctuation)
	closing := rest[len(core):]
	isQuoted := len(core) > 2 && strings.HasPrefix(core, "`") && strings.HasSuffix(core, "`")
	switch {
	case phrase == "->":
		return "→"
	case isQuoted:
		return opening + code(core[1:len(core)-1]) + closing
	case core == "" || core == "=" || isOrdinaryWord(core):
		return phrase
	}
	return opening + code(core) + closing
}

// isOrdinaryWord is false for a word that Markdown would format, or that GitHub would turn into a link.
func isOrdinaryWord(word string) bool {
	lower := strings.ToLower(word)
	becomesLink := strings.Contains(lower, "www.") || strings.Contains(lower, "gh-")
	return consistsOf(word, "'.+-") && isWordRune([]rune(word)[0]) && !becomesLink
}
