package cmd_test

import (
	"io"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"fwkit/cmd"
)

func TestEveryHelpNamesAGuideThatExists(t *testing.T) {
	for commands := []*cobra.Command{cmd.Tree()}; len(commands) > 0; commands = commands[1:] {
		command := commands[0]
		commands = append(commands, command.Commands()...)

		lastLine := command.Long[strings.LastIndex(command.Long, "\n")+1:]
		topic, named := strings.CutPrefix(lastLine, "Guide: fwkit help ")
		if !named || cmd.Run([]string{"help", topic}, nil, io.Discard, io.Discard) != 0 {
			t.Errorf("the help of %s ends with %q, which shows no guide", command.CommandPath(), lastLine)
		}
	}
}
