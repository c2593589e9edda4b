// Command try makes an emulated card, for trying fwkit without a real one. See package chip.
//
//	try create DIR IMAGE [RELEASE]   make a card that holds IMAGE, with mstflint 4.21 or 4.31
//	try power-cycle DIR              let the card boot what its flash holds
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"fwkit/fwimage"
	"fwkit/internal/testkit/chip"
)

var errUsage = errors.New("usage: try create DIR IMAGE [4.21|4.31], or try power-cycle DIR")

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string) error {
	switch {
	case len(args) == 3 && args[0] == "create":
		return create(args[1], args[2], chip.Debian12)
	case len(args) == 4 && args[0] == "create" && slices.Contains(chip.Releases(), chip.Release(args[3])):
		return create(args[1], args[2], chip.Release(args[3]))
	case len(args) == 2 && args[0] == "power-cycle":
		return powerCycle(args[1])
	}
	return errUsage
}

func create(dir, imagePath string, release chip.Release) error {
	image, err := fwimage.Open(imagePath)
	if err != nil {
		return err
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return fmt.Errorf("%s is not empty; name a new folder", dir)
	}
	_, err = chip.Create(dir, release, image.Bytes())
	return err
}

func powerCycle(dir string) error {
	if _, err := os.Stat(filepath.Join(dir, "flash")); err != nil {
		return fmt.Errorf("%s holds no card: %w", dir, err)
	}
	chip.Chip{Dir: dir}.PowerCycle()
	return nil
}
