// Command simflint stands in for mstflint, for trying fwkit without a card. Under the name
// mstconfig it stands in for that. See package simcard. It has two commands of its own:
//
//	simflint create CARDS/ADDRESS IMAGE   make a card, and show it in CARDS/sys
//	simflint power-cycle CARDS/ADDRESS    let the card boot what its flash holds
package main

import (
	"log"
	"os"
	"path/filepath"
	"strings"

	"fwkit/internal/testkit/simcard"
)

func main() {
	args := os.Args[1:]
	switch {
	case strings.HasPrefix(filepath.Base(os.Args[0]), "mstconfig"):
		simcard.Mstconfig()
	case len(args) == 3 && args[0] == "create":
		if err := create(args[1], args[2]); err != nil {
			log.Fatal(err)
		}
	case len(args) == 2 && args[0] == "power-cycle":
		simcard.Card{Dir: args[1]}.PowerCycle()
	default:
		simcard.Mstflint()
	}
}

func create(dir, imagePath string) error {
	image, err := os.ReadFile(imagePath)
	if err != nil {
		return err
	}
	dir, err = filepath.Abs(dir)
	if err != nil {
		return err
	}
	simcard.Create(dir, image).Plug(filepath.Join(filepath.Dir(dir), "sys"), filepath.Base(dir))
	return nil
}
