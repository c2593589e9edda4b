package render

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Page is a page of the manual.
type Page struct {
	Topic    string // What follows `fwkit help`.
	Title    string
	Path     string // From the top of the manual, which links are resolved against.
	Markdown []byte
}

// GuideList prints the topics with their titles.
func (p *Printer) GuideList(pages []Page) {
	width := 0
	for _, page := range pages {
		width = max(width, columns(page.Topic)+2)
	}
	lastGroup := ""
	for _, page := range pages {
		if group := choose(path.Dir(page.Path) == ".", "To look things up:", "Step by step:"); group != lastGroup {
			if lastGroup != "" {
				p.Blank()
			}
			p.line(span{strong, group})
			lastGroup = group
		}
		p.hanging(span{plain, "  " + pad(page.Topic, width)}, span{plain, page.Title})
	}
	p.Blank()
	p.Paragraph("Read one with `fwkit help TOPIC`. For a long one, add `| more`.")
}

// Guide prints a page. A link to one of all becomes the command that shows it.
func (p *Printer) Guide(page Page, all []Page) {
	g := guide{p: p, page: page, all: all, cellParser: markdownParser(util.Prioritized(parser.NewParagraphParser(), 0))}
	document := markdownParser(parser.DefaultBlockParsers()...).Parse(text.NewReader(page.Markdown))
	g.blocks(document, "", true)
}

func markdownParser(blocks ...util.PrioritizedValue) parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(blocks...),
		parser.WithInlineParsers(parser.DefaultInlineParsers()...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
	)
}

// guide prints one page.
type guide struct {
	p          *Printer
	page       Page
	all        []Page
	cellParser parser.Parser
}

// glue stands for a space at which no line may break.
const glue = "\u00a0"

func glued(words string) string { return strings.ReplaceAll(words, " ", glue) }

func spacesFor(lead string) string { return strings.Repeat(" ", columns(lead)) }

// wrapped prints body after lead, with later lines indented past lead.
func (g guide) wrapped(lead string, body span) {
	for _, line := range wrap(body.text, g.p.width-columns(lead)) {
		g.p.line(span{plain, lead}, span{body.tone, strings.ReplaceAll(line, glue, " ")})
		lead = spacesFor(lead)
	}
}

// blocks prints the children of parent. The first line starts with lead, such as a list's bullet.
func (g guide) blocks(parent ast.Node, lead string, spaced bool) {
	first := true
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		if node.Kind() == ast.KindHTMLBlock {
			continue // The pages use HTML only for comments.
		}
		if spaced && !first {
			g.p.Blank()
		}
		g.block(node, lead)
		lead, first = spacesFor(lead), false
	}
}

func (g guide) block(node ast.Node, lead string) {
	switch node := node.(type) {
	case *ast.Heading:
		title := g.inline(node, g.page.Markdown)
		g.wrapped(lead, span{strong, title})
		if node.Level <= 2 {
			rule := strings.Repeat(choose(node.Level == 1, "=", "-"), min(columns(title), g.p.width))
			g.p.line(span{faint, rule})
		}
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		for _, line := range g.sourceLines(node) {
			g.p.line(span{plain, lead + "    " + strings.ReplaceAll(line, "\t", "    ")})
			lead = spacesFor(lead)
		}
	case *ast.List:
		g.list(node, lead)
	case *ast.Blockquote:
		g.blocks(node, lead+"  ", true)
	default:
		if rows := g.tableRows(node); rows != nil {
			g.table(rows, lead)
		} else {
			g.wrapped(lead, span{plain, g.inline(node, g.page.Markdown)})
		}
	}
}

func (g guide) sourceLines(node ast.Node) []string {
	var lines []string
	for i := range node.Lines().Len() {
		line := node.Lines().At(i)
		lines = append(lines, strings.TrimRight(string(line.Value(g.page.Markdown)), "\r\n"))
	}
	return lines
}

func (g guide) list(list *ast.List, lead string) {
	number := list.Start
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		if !list.IsTight && item != list.FirstChild() {
			g.p.Blank()
		}
		g.blocks(item, lead+choose(list.IsOrdered(), fmt.Sprintf("%d. ", number), "- "), !list.IsTight)
		lead = spacesFor(lead)
		number++
	}
}

// inline returns the text inside parent, on one line.
func (g guide) inline(parent ast.Node, source []byte) string {
	var out strings.Builder
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Text:
			value := node.Value(source)
			if !node.IsRaw() {
				value = util.ResolveEntityNames(util.UnescapePunctuations(value))
			}
			out.WriteString(strings.NewReplacer("\r", "", "\n", " ").Replace(string(value)))
			if node.SoftLineBreak() || node.HardLineBreak() {
				out.WriteString(" ")
			}
		case *ast.CodeSpan:
			const longestUnbroken = 40
			quoted := "`" + g.inline(node, source) + "`"
			out.WriteString(choose(columns(quoted) <= longestUnbroken, glued(quoted), quoted))
		case *ast.Link:
			out.WriteString(g.inline(node, source) + g.linkTarget(string(node.Destination)))
		case *ast.AutoLink:
			out.Write(node.URL(source))
		case *ast.RawHTML:
			out.Write(node.Segments.Value(source)) // A placeholder such as <name>.
		default:
			out.WriteString(g.inline(node, source))
		}
	}
	return out.String()
}

// linkTarget says how to follow a link. It is empty for this page, and for files that the binary lacks.
func (g guide) linkTarget(destination string) string {
	if strings.Contains(destination, "://") {
		return " (" + destination + ")"
	}
	file, _, _ := strings.Cut(destination, "#")
	file = path.Join(path.Dir(g.page.Path), file)
	for _, page := range g.all {
		if page.Path == file && file != g.page.Path {
			return " " + glued("(fwkit help "+page.Topic+")")
		}
	}
	return ""
}

// tableRows returns the cells of a paragraph that is a table, with the header first, or else nil. goldmark's own
// tables are in its extension package, whose patterns would be compiled at the start of every command.
func (g guide) tableRows(node ast.Node) [][]string {
	lines := g.sourceLines(node)
	if len(lines) < 2 || !strings.HasPrefix(lines[1], "|") || strings.Trim(lines[1], "|-: ") != "" {
		return nil
	}
	const escapedBar = "\x00"
	var rows [][]string
	for _, line := range slices.Delete(lines, 1, 2) {
		line = strings.ReplaceAll(strings.TrimSpace(line), `\|`, escapedBar)
		var row []string
		for cell := range strings.SplitSeq(strings.TrimSuffix(strings.TrimPrefix(line, "|"), "|"), "|") {
			source := []byte(strings.ReplaceAll(strings.TrimSpace(cell), escapedBar, "|"))
			row = append(row, g.inline(g.cellParser.Parse(text.NewReader(source)), source))
		}
		if len(rows) > 0 {
			count := len(rows[0])
			row = append(row, make([]string, count)...)[:count]
		}
		rows = append(rows, row)
	}
	return rows
}

// table prints columns if only the last one has to wrap, and otherwise one record for each row.
func (g guide) table(rows [][]string, lead string) {
	const gap, leastToWrapIn = 2, 44
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], columns(cell))
		}
	}
	last := len(widths) - 1
	room := g.p.width - columns(lead)
	for _, width := range widths[:last] {
		room -= width + gap
	}
	if room < min(widths[last], leastToWrapIn) {
		g.records(rows[0], rows[1:], lead)
		return
	}
	var rules []string
	for i, width := range widths {
		rules = append(rules, strings.Repeat("-", choose(i == last, min(width, room), width)))
	}
	for _, row := range slices.Insert(rows, 1, rules) {
		start := lead
		for i, cell := range row[:last] {
			start += pad(strings.ReplaceAll(cell, glue, " "), widths[i]+gap)
		}
		g.wrapped(start, span{plain, row[last]})
		lead = spacesFor(lead)
	}
}

func (g guide) records(header []string, rows [][]string, lead string) {
	for n, row := range rows {
		if n > 0 {
			g.p.Blank()
		}
		for i, cell := range row {
			if cell == "" {
				continue
			}
			if header[i] != "" {
				cell = header[i] + ": " + cell
			}
			g.wrapped(lead+choose(i == 0, "", "    "), span{choose(i == 0, strong, plain), cell})
			lead = spacesFor(lead)
		}
	}
}
