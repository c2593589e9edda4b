package cmd

import "runtime/debug"

// version returns the git tag or the commit, which Go records when it builds the program.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
