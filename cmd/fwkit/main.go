// Command fwkit inspects, diffs, patches and flashes ConnectX-3 firmware.
package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"fwkit/cmd"
)

func main() {
	// Put the first collection off to 8 MB: most commands are done by then.
	usual := debug.SetGCPercent(200)
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usual)

	os.Exit(cmd.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
