// Command fwkit inspects, diffs, patches and flashes ConnectX-3 firmware.
package main

import (
	"os"
	"runtime/debug"

	"fwkit/cmd"
)

// softMemoryLimit makes Go free large buffers early. It is no hard limit.
const softMemoryLimit = 64 << 20

func main() {
	debug.SetMemoryLimit(softMemoryLimit)
	os.Exit(cmd.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
