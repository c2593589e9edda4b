package cmd

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// flagGroupsAnnotation holds a line for each group of a command: its heading, a tab, and its flags.
const flagGroupsAnnotation = "fwkit-flag-groups"

// groupFlags lists flags under a heading, such as "Change settings", in the help and in docs/commands.md.
// Groups and their flags appear in the order given. Flags that are in no group come last.
func groupFlags(command *cobra.Command, heading string, names ...string) {
	if command.Annotations == nil {
		command.Annotations = map[string]string{}
	}
	command.Annotations[flagGroupsAnnotation] += heading + "\t" + strings.Join(names, " ") + "\n"
	command.SetUsageFunc(printGroupedUsage)
}

// printGroupedUsage is cobra's usage text with a heading for each group of flags.
func printGroupedUsage(command *cobra.Command) error {
	var usage strings.Builder
	fmt.Fprintf(&usage, "Usage:\n  %s\n\nExamples:\n%s\n", command.UseLine(), command.Example)

	var grouped []string
	for line := range strings.Lines(command.Annotations[flagGroupsAnnotation]) {
		heading, list, _ := strings.Cut(line, "\t")
		names := strings.Fields(list)
		usage.WriteString(flagSection(command, heading, names))
		grouped = append(grouped, names...)
	}
	var others []string
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if !slices.Contains(grouped, flag.Name) {
			others = append(others, flag.Name)
		}
	})
	usage.WriteString(flagSection(command, "Other flags", others))

	_, err := io.WriteString(command.OutOrStderr(), usage.String())
	return err
}

func flagSection(command *cobra.Command, heading string, names []string) string {
	section := pflag.NewFlagSet(heading, pflag.ContinueOnError)
	section.SortFlags = false
	for _, name := range names {
		flag := command.Flag(name)
		if flag == nil {
			panic("groupFlags was given the unknown flag --" + name)
		}
		section.AddFlag(flag)
	}
	if !section.HasAvailableFlags() {
		return ""
	}
	return fmt.Sprintf("\n%s:\n%s", heading, section.FlagUsages())
}
