package fieldmap_test

import (
	"fmt"
	"log"
	"os"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/profiles/fieldmap"
)

func Example() {
	data, err := os.ReadFile("../../testdata/dell.bin")
	if err != nil {
		log.Fatal(err)
	}
	image, err := fwimage.Parse(data)
	if err != nil {
		log.Fatal(err)
	}
	text, _ := image.INI()
	config, _ := inicfg.Parse(text)
	if reading, ok := fieldmap.Bind(image, config).Read("gpio_mode0"); ok {
		fmt.Printf("%#x at %s (%s)\n", reading.Value, reading.Place, reading.Evidence)
	}
	// Output: 0x580401e at table 1, 0x1fba4, bits 0-31 (observed)
}
