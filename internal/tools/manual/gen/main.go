// Command gen writes the generated pages into the folder that it is given.
package main

import (
	"log"
	"os"
	"path/filepath"

	"fwkit/internal/tools/manual"
)

func main() {
	for name, page := range manual.Pages() {
		if err := os.WriteFile(filepath.Join(os.Args[1], name), page, 0o666); err != nil {
			log.Fatal(err)
		}
	}
}
