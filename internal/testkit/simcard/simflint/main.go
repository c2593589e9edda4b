// Command simflint stands in for mstflint, for trying fwkit without a card.
// `simflint create DIR IMAGE` makes a card; see package simcard.
package main

import (
	"log"
	"os"

	"fwkit/internal/testkit/simcard"
)

func main() {
	if len(os.Args) != 4 || os.Args[1] != "create" {
		simcard.Mstflint()
		return
	}
	image, err := os.ReadFile(os.Args[3])
	if err != nil {
		log.Fatal(err)
	}
	simcard.Create(os.Args[2], image)
}
