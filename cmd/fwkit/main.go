// Command fwkit inspects, diffs, patches and flashes ConnectX-3 firmware.
package main

import (
	"os"

	"fwkit/cmd"
)

func main() { os.Exit(cmd.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
