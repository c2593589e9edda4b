package cmd

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"fwkit/inicfg"
	"fwkit/profiles"
)

func completeFlag(command *cobra.Command, flag string, complete cobra.CompletionFunc) {
	if err := command.RegisterFlagCompletionFunc(flag, complete); err != nil {
		panic(err) // The flag's name is mistyped.
	}
}

// completeWith completes from names, which are listed only when a shell asks.
func completeWith(directive cobra.ShellCompDirective, names ...func() []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		var all []string
		for _, list := range names {
			all = append(all, list()...)
		}
		return slices.DeleteFunc(all, func(name string) bool { return !strings.HasPrefix(name, typed) }), directive
	}
}

// completeList completes the last name of a list with commas.
func completeList(names []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		earlier := typed[:strings.LastIndex(typed, ",")+1]
		var lists []string
		for _, name := range names {
			if list := earlier + name; strings.HasPrefix(list, typed) {
				lists = append(lists, list)
			}
		}
		return lists, cobra.ShellCompDirectiveNoFileComp
	}
}

// completeSources offers boards and files. A shell adds the files itself only
// when no board matches.
func completeSources(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	names, directive := completeWith(cobra.ShellCompDirectiveDefault, boardNames)(command, args, typed)
	if len(names) > 0 {
		files, _ := filepath.Glob(typed + "*")
		names = append(names, files...)
	}
	return names, directive
}

func boardNames() (names []string) {
	for _, board := range profiles.Boards() {
		names = append(names, board.Name)
	}
	return names
}

func patchNames() (names []string) {
	for _, patch := range profiles.Patches() {
		names = append(names, patch.Name)
	}
	return names
}

// assignments lists each known key as "KEY=".
func assignments() []string {
	keys := inicfg.KnownKeys()
	for i := range keys {
		keys[i] += "="
	}
	return keys
}
