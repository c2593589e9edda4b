package cmd

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"

	"fwkit/docs"
	"fwkit/internal/render"
)

// listTopic is the topic that lists the others.
const listTopic = "guides"

// checkHelpTopics lets `fwkit help` show the pages of the manual beside the commands' help, and refuse other words.
// The pages are read only when help runs.
func checkHelpTopics(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"}) // It was added just now.
	help.Use = "help [COMMAND|TOPIC]"
	help.Short = "Show a command's help, or a guide: try \"fwkit help guides\""
	help.Long = "Shows the help of a command, or a page of the manual.\n\"fwkit help guides\" lists the pages."
	help.Example = "  fwkit help flash\n  fwkit help install"
	help.Args = func(_ *cobra.Command, words []string) error { return checkHelpWords(root, words) }

	showCommand := help.Run
	help.Run = nil
	help.RunE = func(command *cobra.Command, words []string) error {
		if len(words) == 0 || isCommand(root, words[0]) {
			showCommand(command, words)
			return nil
		}
		return showTopic(render.New(command.OutOrStdout()), manualPages(root), words[0])
	}

	completeCommands := help.ValidArgsFunction
	help.ValidArgsFunction = func(c *cobra.Command, words []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(words) > 0 && !isCommand(root, words[0]) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		choices, directive := completeCommands(c, words, typed)
		for _, page := range helpTopics(root) {
			if len(words) == 0 && strings.HasPrefix(page.Topic, typed) {
				choices = append(choices, cobra.CompletionWithDesc(page.Topic, page.Title))
			}
		}
		return choices, directive
	}
}

func isCommand(root *cobra.Command, name string) bool {
	return slices.ContainsFunc(root.Commands(), func(c *cobra.Command) bool {
		return c.Name() == name || c.HasAlias(name)
	})
}

// manualPages returns the embedded pages. A page's topic is its file's name, with "-guide" if a command has that name.
func manualPages(root *cobra.Command) []render.Page {
	var pages []render.Page
	for _, pattern := range []string{"guides/*.md", "*.md"} {
		files, _ := fs.Glob(docs.Pages, pattern) // The pattern is valid.
		for _, file := range files {
			text, _ := docs.Pages.ReadFile(file) // An embedded file can always be read.
			topic := strings.TrimSuffix(path.Base(file), ".md")
			if topic == listTopic || isCommand(root, topic) {
				topic += "-guide"
			}
			firstLine, _, _ := strings.Cut(string(text), "\n")
			title := strings.Trim(firstLine, "# \r")
			pages = append(pages, render.Page{Topic: topic, Title: title, Path: file, Markdown: text})
		}
	}
	return pages
}

// helpTopics returns all that help takes beside the commands.
func helpTopics(root *cobra.Command) []render.Page {
	return append(manualPages(root), render.Page{Topic: listTopic, Title: "List the guides"})
}

func showTopic(out *render.Printer, pages []render.Page, topic string) error {
	if i := slices.IndexFunc(pages, func(page render.Page) bool { return page.Topic == topic }); i >= 0 {
		out.Guide(pages[i], pages)
	} else {
		out.GuideList(pages)
	}
	if err := out.Err(); err != nil {
		return fmt.Errorf("the output could not be written: %w", err)
	}
	return nil
}

func checkHelpWords(root *cobra.Command, words []string) error {
	if len(words) == 0 || isCommand(root, words[0]) {
		return nil
	}
	word := words[0]
	topics := helpTopics(root)
	if slices.ContainsFunc(topics, func(page render.Page) bool { return page.Topic == word }) {
		if len(words) > 1 {
			return fmt.Errorf("`fwkit help` shows one topic at a time; remove %q", words[1])
		}
		return nil
	}
	return errors.New(unknownTopicSentence(root, topics, word))
}

func unknownTopicSentence(root *cobra.Command, topics []render.Page, word string) string {
	const allowedEdits = 2
	root.SuggestionsMinimumDistance = allowedEdits
	commands := root.SuggestionsFor(word)
	// People paste a page's path too, such as docs/plan.md.
	name := strings.TrimSuffix(path.Base(strings.ToLower(word)), ".md")
	var similar []string
	for _, page := range topics {
		isPart := len(name) > allowedEdits && strings.Contains(page.Topic, name)
		if isPart || levenshtein.ComputeDistance(name, page.Topic) <= allowedEdits {
			similar = append(similar, page.Topic)
		}
	}
	switch {
	case word == "" || len(commands)+len(similar) == 0:
		return fmt.Sprintf("there is no command or topic %q; `fwkit help guides` lists the topics", word)
	case len(similar) == 0:
		return unknownCommandSentence(root, word)
	}
	choices := strings.Join(append(commands, similar...), " or ")
	return fmt.Sprintf("there is no command or topic %q; did you mean %s?", word, choices)
}
