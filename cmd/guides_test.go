package cmd_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"fwkit/cmd"
	"fwkit/internal/testkit/judge"
)

func TestEveryHelpNamesAGuideThatExists(t *testing.T) {
	for commands := []*cobra.Command{cmd.Tree()}; len(commands) > 0; commands = commands[1:] {
		command := commands[0]
		commands = append(commands, command.Commands()...)

		lastLine := command.Long[strings.LastIndex(command.Long, "\n")+1:]
		guide, named := strings.CutPrefix(lastLine, "Guide: ")
		if !named {
			t.Errorf("the help of %s does not end with a line that starts with \"Guide: \"", command.CommandPath())
			continue
		}
		page, _, _ := strings.Cut(guide, "#")
		if _, err := os.Stat(filepath.Join(judge.Root(), page)); err != nil {
			t.Errorf("the guide of %s is missing: %v", command.CommandPath(), err)
		}
	}
}
