package profiles_test

import (
	"bytes"
	"testing"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/samples"
	"fwkit/profiles"
)

// FuzzPatch checks that no patch file causes a panic, and that applying one twice changes nothing more.
func FuzzPatch(f *testing.F) {
	f.Add([]byte("[PATCH]\nformat = 1\ninclude = ib\ndefault_will_do = do_sense\n[IB]\ndo_sense = true\n"))
	f.Add([]byte("[ADAPTER]\ngpio_mode0 = 0x10\n[IB]\nport1_802_3ap_kr4_enable = 1\n"))
	image := judge.Must(fwimage.Parse(samples.All()["dell.bin"]))
	f.Fuzz(func(t *testing.T, text []byte) {
		patch, err := profiles.ParsePatch("fuzz", text, nil)
		if err != nil {
			return
		}
		request := profiles.Request{Patches: []profiles.Patch{patch}, Allow: inicfg.Categories()}
		once, err := profiles.Apply(image, request)
		if err != nil {
			return
		}
		twice, err := profiles.Apply(once.Image, request)
		if err != nil {
			t.Fatalf("the patch cannot be applied a second time: %v", err)
		}
		if !bytes.Equal(twice.Image.Bytes(), once.Image.Bytes()) {
			t.Fatal("applying the patch a second time changes the image")
		}
	})
}
