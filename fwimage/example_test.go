package fwimage_test

import (
	"errors"
	"fmt"
	"log"

	"fwkit/fwimage"
)

// Read what an image is for.
func Example() {
	image, err := fwimage.Open("../testdata/dell.bin")
	if err != nil {
		log.Fatal(err)
	}
	if err := image.Damage(); err != nil {
		log.Fatal(err)
	}
	info := image.Info()
	fmt.Println(info.Chip(), info.PSID, info.Version)
	// Output: ConnectX-3 Pro DEL1110001023 2.30.4212
}

// An edit returns a new image. Save it with os.WriteFile(name, edited.Bytes(), 0o666).
func ExampleImage_WithVSD() {
	image, err := fwimage.Open("../testdata/dell.bin")
	if err != nil {
		log.Fatal(err)
	}
	edited, err := image.WithVSD("rack 3")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s, with %d problems\n", edited.Info().VSD, len(edited.Check()))
	// Output: rack 3, with 0 problems
}

// Tell a damaged image from a file of another kind.
func ExampleErrDamaged() {
	for _, content := range []string{"MTFW", "hello"} {
		_, err := fwimage.Parse([]byte(content))
		switch {
		case errors.Is(err, fwimage.ErrDamaged):
			fmt.Println("Download it again.")
		case errors.Is(err, fwimage.ErrForeign):
			fmt.Println("Choose another file.")
		}
	}
	// Output:
	// Download it again.
	// Choose another file.
}
