// Command anchors writes the hashes by which the model finds its way in the siblings of a listed build.
// Run it at the top of the repository: go run ./internal/tools/anchors IMAGE
package main

import (
	"fmt"
	"os"
	"path/filepath"

	"fwkit/fwimage"
	"fwkit/internal/simulate/machine"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: go run ./internal/tools/anchors IMAGE")
		os.Exit(2)
	}
	if err := write(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "anchors:", err)
		os.Exit(1)
	}
}

func write(imagePath string) error {
	data, err := os.ReadFile(imagePath)
	if err != nil {
		return err
	}
	image, err := fwimage.Parse(data)
	if err != nil {
		return err
	}
	name, text, err := machine.LearnAnchors(image)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join("internal/simulate/machine", name), text, 0o666)
}
