package profiles_test

import (
	"fmt"
	"log"
	"os"

	"fwkit/fwimage"
	"fwkit/profiles"
)

func Example() {
	data, err := os.ReadFile("../testdata/dell.bin")
	if err != nil {
		log.Fatal(err)
	}
	image, err := fwimage.Parse(data)
	if err != nil {
		log.Fatal(err)
	}
	for _, name := range []string{"56gbe", "vpi"} {
		patch, _ := profiles.LookupPatch(name)
		result, err := profiles.Apply(image, profiles.Request{Patches: []profiles.Patch{patch}})
		if err != nil {
			log.Fatal(err)
		}
		// result.Image.Bytes() is the file to burn.
		fmt.Printf("%s: %d compiled, %d text-only\n", name, result.Count(profiles.Compiled), result.Count(profiles.TextOnly))
	}
	// Output:
	// 56gbe: 8 compiled, 0 text-only
	// vpi: 0 compiled, 16 text-only
}
