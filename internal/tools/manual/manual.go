// Package manual turns the commands' help into documents: Reference gives
// docs/commands.md, and WriteFiles the man pages and shell completions.
package manual

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"

	"fwkit/cmd"
)

//go:generate go run ./gen ../../../docs/commands.md

// Reference returns a Markdown page with every command's help.
func Reference() []byte {
	root := cmd.Tree()
	page := fmt.Appendf(nil, "# Commands\n\n<!-- Made from the commands' help by go generate ./... -->\n\n%s\n\n| Command | Job |\n|---|---|\n", root.Long)
	var sections []byte
	for _, group := range root.Groups() {
		for _, command := range root.Commands() {
			if command.GroupID != group.ID {
				continue
			}
			page = fmt.Appendf(page, "| [%s](#%[1]s) | %s |\n", command.Name(), command.Short)
			help := strings.TrimSpace(strings.Join([]string{command.UseLine(), command.Long}, "\n\n"))
			sections = fmt.Appendf(sections, "\n## %s\n\n```text\n%s\n\n%s\nExamples:\n%s\n```\n", command.Name(), help, command.Flags().FlagUsages(), command.Example)
		}
	}
	return append(page, sections...)
}

// WriteFiles writes dir/man and dir/completions.
func WriteFiles(dir string) error {
	root, man, completions := cmd.Tree(), filepath.Join(dir, "man"), filepath.Join(dir, "completions")
	root.DisableAutoGenTag = true
	return errors.Join(
		os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755),
		root.GenBashCompletionFileV2(filepath.Join(completions, "fwkit.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_fwkit")),
		root.GenFishCompletionFile(filepath.Join(completions, "fwkit.fish"), true),
		doc.GenManTree(forMan(root), &doc.GenManHeader{Source: "fwkit", Manual: "fwkit manual"}, man),
	)
}

// forMan keeps the generator from reading placeholders as Markdown, and has it
// show each flag's placeholder where it would show an empty default.
func forMan(command *cobra.Command) *cobra.Command {
	command.Use = strings.NewReplacer("[", `\[`, "]", `\]`).Replace(command.Use)
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if placeholder, _ := pflag.UnquoteUsage(flag); placeholder != "" {
			flag.DefValue = strings.ToUpper(placeholder)
		}
	})
	for _, child := range command.Commands() {
		forMan(child)
	}
	return command
}
