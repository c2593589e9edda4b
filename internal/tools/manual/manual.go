// Package manual generates documents. Pages gives the command reference and the glossary, and
// WriteFiles writes the man pages and shell completions.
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

//go:generate go run ./gen ../../../docs

// Pages returns the generated pages of docs/, by file name.
func Pages() map[string][]byte {
	return map[string][]byte{"commands.md": referencePage(), "glossary.md": glossaryPage()}
}

const referenceTitle = "# Commands\n\n<!-- Made from the commands' help by go generate ./... -->\n\n"

// referencePage returns a Markdown page with every command's help.
func referencePage() []byte {
	root := cmd.Tree()
	var table, sections strings.Builder
	for _, group := range root.Groups() {
		for _, command := range root.Commands() {
			if command.GroupID == group.ID {
				fmt.Fprintf(&table, "| [%s](#%[1]s) | %s |\n", command.Name(), command.Short)
				writeHelp(&sections, command)
			}
		}
	}
	return []byte(referenceTitle + root.Long + "\n\n| Command | Job |\n|---|---|\n" + table.String() + sections.String())
}

// writeHelp writes the help of a command and of the commands below it.
func writeHelp(page *strings.Builder, command *cobra.Command) {
	name := strings.TrimPrefix(command.CommandPath(), "fwkit ")
	help := strings.TrimSpace(command.Long + "\n\n" + command.UsageString())
	fmt.Fprintf(page, "\n## %s\n\n```text\n%s\n```\n", name, help)
	for _, child := range command.Commands() {
		writeHelp(page, child)
	}
}

// WriteFiles writes dir/man and dir/completions.
func WriteFiles(dir string) error {
	man := filepath.Join(dir, "man")
	completions := filepath.Join(dir, "completions")
	if err := errors.Join(os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755)); err != nil {
		return err
	}
	root := cmd.Tree()
	root.DisableAutoGenTag = true
	return errors.Join(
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
