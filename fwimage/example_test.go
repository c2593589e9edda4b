package fwimage_test

import (
	"fmt"
	"log"

	"fwkit/fwimage"
	"fwkit/internal/testkit/testimage"
)

func Example() {
	data := testimage.Default().Build() // or the content of a .bin file
	image, err := fwimage.Parse(data)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(image.Info().Chip(), image.Info().Version, fwimage.ROMVersions(image.ROM()))

	edited, err := image.WithROM(nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(image.Size()-edited.Size(), "bytes smaller, with", len(edited.Check()), "problems")
	// Output:
	// ConnectX-3 Pro 2.42.5000 [PXE 3.4.752]
	// 532 bytes smaller, with 0 problems
}
