package inicfg_test

import (
	"fmt"
	"log"

	"fwkit/inicfg"
)

func Example() {
	before, err := inicfg.Parse([]byte("[IB]\ndo_sense = 0 ; as shipped\nport_swap_en = true\n"))
	if err != nil {
		log.Fatal(err)
	}
	after, err := before.Apply([]inicfg.Edit{
		{Section: "IB", Key: "do_sense", Value: "false"},
		{Section: "IB", Key: "port_swap_en", Value: "false"},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, change := range inicfg.Diff(before, after) {
		fmt.Printf("%s: %s -> %s; if wrong, %s\n", change.Key, change.Old, change.New, change.Category.Risk())
	}
	// Output: port_swap_en: true -> false; if wrong, the ports may not link
}
