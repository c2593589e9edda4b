// Command fwkit inspects, diffs, patches and flashes ConnectX-3 firmware.
package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"fwkit/cmd"
)

func main() {
	delayFirstCollection()
	os.Exit(cmd.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// delayFirstCollection lets the heap grow to 8 MB, not 4, before the garbage collector first runs.
// diff and patch are done by then, which saves them about an eighth of their processor time.
func delayFirstCollection() {
	usualPercent := debug.SetGCPercent(200)
	// The first collection frees this unused object, and that brings the usual setting back.
	unused := new(*byte)
	runtime.AddCleanup(unused, func(percent int) { debug.SetGCPercent(percent) }, usualPercent)
}
