package profiles_test

import (
	"fmt"
	"log"

	"fwkit/fwimage"
	"fwkit/profiles"
	"fwkit/profiles/fieldmap"
)

// This example lets an Ethernet-only board offer InfiniBand too.
func Example() {
	image, err := fwimage.Open("../testdata/ethernet.bin")
	if err != nil {
		log.Fatal(err)
	}
	patch, found := profiles.LookupPatch("vpi")
	if !found {
		log.Fatal("there is no patch called vpi")
	}
	result, err := profiles.Apply(image, profiles.Request{Patches: []profiles.Patch{patch}})
	if err != nil {
		log.Fatal(err)
	}
	// A text-only key has no effect on a card, so always check for them.
	fmt.Println("compiled keys:", result.Count(profiles.Compiled))
	fmt.Println("text-only keys:", result.Count(profiles.TextOnly))
	// Even a patch that is compiled may not do its job on some boards.
	fmt.Println("unmet promises:", len(result.Unmet))

	// result.Image.Bytes() is the file to burn. This reads a setting back from it.
	patched := fieldmap.Open(result.Image)
	if classCode, located := patched.View.Read("hca_header_class_code"); located {
		fmt.Printf("PCI class code: %#06x\n", classCode.Value)
	}
	// Output:
	// compiled keys: 16
	// text-only keys: 0
	// unmet promises: 0
	// PCI class code: 0x028000
}
