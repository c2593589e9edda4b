package fieldmap_test

import (
	"fmt"
	"log"

	"fwkit/fwimage"
	"fwkit/profiles/fieldmap"
)

// This example reads a value that the card runs on, and checks the text against it.
func Example() {
	image, err := fwimage.Open("../../testdata/ethernet.bin")
	if err != nil {
		log.Fatal(err)
	}
	layers := fieldmap.Open(image)

	reading, located := layers.View.Read("hca_header_class_code")
	if !located {
		log.Fatal("the place of the class code is not known in this image")
	}
	fmt.Printf("%#06x at %s (%s)\n", reading.Value, reading.Place, reading.Evidence)
	fmt.Println("keys that disagree with the text:", len(layers.View.Drift()))
	// Output:
	// 0x020000 at table 1, 0x1fd08, bits 8-31 (traced)
	// keys that disagree with the text: 0
}

// This example learns a map from one image. Use untouched images from the vendor, all of
// one release: the more boards there are, the more keys are found.
func ExampleLearn() {
	image, err := fwimage.Open("../../testdata/ethernet.bin")
	if err != nil {
		log.Fatal(err)
	}
	reference, err := fieldmap.NewReference(image)
	if err != nil {
		log.Fatal(err)
	}
	learnt, err := fieldmap.Learn([]*fieldmap.Reference{reference})
	if err != nil {
		log.Fatal(err)
	}
	// learnt.Format() is the map as a file, which fieldmap.Parse reads back.
	for _, field := range learnt.Fields() {
		if field.Key == "gpio_mode0" {
			fmt.Printf("%s is at %s (%s)\n", field.Key, field.Place, field.Evidence)
		}
	}
	// Output: gpio_mode0 is at table 1, 0x1fba4, bits 0-31 (by-value)
}
