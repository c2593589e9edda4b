package cmd

import "runtime/debug"

// release is set by the release build, with -ldflags -X.
var release string

// version prefers what Go recorded from git: a tag, or the commit.
func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
