package fieldmap_test

import (
	"bytes"
	"testing"

	"fwkit/internal/fieldmap"
	"fwkit/internal/testkit/simvendor"
)

// FuzzMap checks that any map which parses is written back unchanged, and can be used without a panic.
func FuzzMap(f *testing.F) {
	vendor := simvendor.New(1, 0)
	ethernet, vpi, oem := vendor.Twins()
	image := vendor.Spec(oem).Image()
	f.Add(learnFrom(vendor, ethernet, vpi).Format())
	f.Add([]byte("fwkit-map 1\nname a\nchip ConnectX-3 Pro\nbuild " + fieldmap.BuildOf(image) + `
member tx preemp 0 0xffffffff 24 2 inferred
array force_tx tx 1 0x40004 4 2 1
field gpio_mode0 1 0x40000 0xffffffff 0 32 by-value
default gpio_mode0 0x1
reference 1 A
reference 2 B
values IB do_sense false@1 true@2
group
 key do_sense
 bits 1 0x40010 0xffffffff 0 1 0x1@2
`))
	f.Fuzz(func(t *testing.T, text []byte) {
		m, err := fieldmap.Parse(text)
		if err != nil {
			return
		}
		written := m.Format()
		again, err := fieldmap.Parse(written)
		if err != nil {
			t.Fatalf("the written map cannot be read: %v", err)
		}
		if !bytes.Equal(again.Format(), written) {
			t.Fatal("the map changes when it is written and read again")
		}
		view := bind(image, m)
		view.Drift()
		_, _ = view.Merge([]fieldmap.Wish{set("do_sense", "true")}, nil) // Only a panic is a failure.
	})
}
