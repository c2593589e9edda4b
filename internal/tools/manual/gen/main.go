// Command gen writes the command reference to the file that it is given.
package main

import (
	"log"
	"os"

	"fwkit/internal/tools/manual"
)

func main() {
	if err := os.WriteFile(os.Args[1], manual.Reference(), 0o666); err != nil {
		log.Fatal(err)
	}
}
