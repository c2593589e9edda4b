package cmd

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"fwkit/internal/render"
)

func runHelp(words ...string) (code int, output string) {
	var out strings.Builder
	code = Run(words, strings.NewReader(""), &out, &out)
	return code, out.String()
}

func treeWithHelp() *cobra.Command {
	root := Tree()
	checkHelpTopics(root)
	root.InitDefaultCompletionCmd()
	return root
}

func TestHelpTakesCommandsAndTopics(t *testing.T) {
	for _, c := range []struct {
		line string
		code int
		want string
	}{
		{"help", exitDone, "fwkit help guides"},
		{"help plan", exitDone, "Usage:\n  fwkit plan"},
		{"help completion bash", exitDone, "fwkit completion bash"},
		{"help plan-guide", exitDone, "Goals: plan and apply\n====="},
		{"help guides", exitDone, "Recover a card\n"},
		{"help instal", exitFailed, "did you mean install?"},
		{"help docs/plan.md", exitFailed, "did you mean plan-guide?"},
		{"help banana", exitFailed, "`fwkit help guides` lists the topics"},
		{"help install now", exitFailed, `remove "now"`},
		{"__complete help pla", exitDone, "\nplan-guide\tGoals"},
		{"__complete help gui", exitDone, "guides\t"},
	} {
		if code, output := runHelp(strings.Fields(c.line)...); code != c.code || !strings.Contains(output, c.want) {
			t.Errorf("fwkit %s: exit %d with %q, want exit %d with %q", c.line, code, output, c.code, c.want)
		}
	}
}

func TestEveryPageReadsAt80Columns(t *testing.T) {
	seen := map[string]bool{}
	for _, page := range manualPages(treeWithHelp()) {
		if seen[page.Topic] {
			t.Errorf("two pages have the topic %s; rename %s", page.Topic, page.Path)
		}
		seen[page.Topic] = true
		code, output := runHelp("help", page.Topic)
		if code != exitDone || !strings.HasPrefix(string(page.Markdown), "# ") {
			t.Errorf("%s: exit %d, or it does not start with a title", page.Path, code)
		}
		for line := range strings.SplitSeq(output, "\n") {
			isCode := strings.HasPrefix(line, "    ") &&
				strings.Contains(string(page.Markdown), strings.TrimSpace(line)+"\n")
			if !isCode && (len([]rune(line)) > 80 || strings.Contains(line, "|---") || strings.Contains(line, ".md)")) {
				t.Errorf("%s: this line is too wide, or still Markdown: %s", page.Path, line)
			}
		}
	}
}

func TestMarkdownOnATerminal(t *testing.T) {
	long := strings.Repeat("word ", 15) + "end"
	for source, want := range map[string]string{
		"## A *b*\n\n<!-- c -->\n\nd\\_e\n`f\\_`":    "A b\n---\n\nd_e `f\\_`\n",
		"[a](../plan.md#x), [b](#y), [c](../z.md)":   "a (fwkit help plan-guide), b, c\n",
		"3. " + long + "\n   - a\n4. b":              "3. " + long[:74] + "\n   end\n   - a\n4. b\n",
		"```sh\n" + long + "\n```":                   "    " + long + "\n",
		"| A | B |\n|---|---|\n| `a\\|b` | 1. c |":   "A      B\n-----  ----\n`a|b`  1. c\n",
		"| A | B |\n|---|---|\n| " + long + " | b |": "A: " + long[:74] + "\nend\n    B: b\n",
	} {
		var out strings.Builder
		page := render.Page{Path: "guides/demo.md", Markdown: []byte(source)}
		render.New(&out).Guide(page, []render.Page{page, {Topic: "plan-guide", Path: "plan.md"}})
		if out.String() != want {
			t.Errorf("%q: got %q, want %q", source, out.String(), want)
		}
	}
}

// goStrings returns the strings of a Go file, with those that + joins as one.
func goStrings(source []byte) string {
	var tokens scanner.Scanner
	tokens.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, 0)
	var all strings.Builder
	for {
		switch _, kind, literal := tokens.Scan(); kind {
		case token.EOF:
			return all.String()
		case token.STRING:
			value, _ := strconv.Unquote(literal)
			all.WriteString(value)
		case token.ADD:
		default:
			all.WriteString(";")
		}
	}
}

func TestEveryMentionedTopicExists(t *testing.T) {
	// A word in capitals, such as TOPIC, is a placeholder.
	mention := regexp.MustCompile(`fwkit\s+help\s+([a-z0-9](?:[\w./-]*\w)?)`)
	root := treeWithHelp()
	check := func(where, text string) {
		for _, found := range mention.FindAllStringSubmatch(text, -1) {
			if err := checkHelpWords(root, found[1:]); err != nil {
				t.Errorf("%s: %v", where, err)
			}
		}
	}
	for commands := []*cobra.Command{root}; len(commands) > 0; commands = commands[1:] {
		command := commands[0]
		commands = append(commands, command.Commands()...)
		check(command.CommandPath(), command.Short+";"+command.Long+";"+command.UsageString())
	}
	repository := os.DirFS("..")
	err := fs.WalkDir(repository, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if file == ".git" && entry.IsDir() || file == "dist" {
			return fs.SkipDir
		}
		ending := path.Ext(file)
		if entry.IsDir() || ending != ".go" && ending != ".md" && ending != ".ini" {
			return nil
		}
		source, err := fs.ReadFile(repository, file)
		if ending == ".go" {
			check(file, goStrings(source))
		} else {
			check(file, string(source))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
