// Command gen writes the sample images into a folder.
package main

import (
	"log"
	"os"
	"path/filepath"

	"fwkit/internal/testkit/samples"
)

func main() {
	for name, image := range samples.All() {
		if err := os.WriteFile(filepath.Join(os.Args[1], name), image, 0o666); err != nil {
			log.Fatal(err)
		}
	}
}
