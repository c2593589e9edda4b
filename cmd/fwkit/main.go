// Command fwkit inspects, diffs, patches and flashes ConnectX-3 firmware.
package main

import (
	"os"
	"runtime/debug"

	"fwkit/cmd"
)

func main() {
	// A usual run is over before it needs a collection. Near the limit, which is a soft one, Go collects early.
	debug.SetGCPercent(200)
	debug.SetMemoryLimit(56 << 20)
	os.Exit(cmd.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
