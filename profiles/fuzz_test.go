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

func FuzzPatch(f *testing.F) {
	f.Add([]byte("[PATCH]\nformat = 1\ninclude = ib\ndefault_will_do = do_sense\n[IB]\ndo_sense = true\n"))
	f.Add([]byte("[ADAPTER]\ngpio_mode0 = 0x10\n[IB]\nport1_802_3ap_kr4_enable = 1\n"))
	image := judge.Must(fwimage.Parse(samples.All()["dell.bin"]))
	f.Fuzz(func(t *testing.T, text []byte) {
		patch, err := profiles.ParsePatch("fuzz", text)
		if err != nil {
			return
		}
		request := profiles.Request{Patches: []profiles.Patch{patch}, Allow: inicfg.Categories()}
		once, err := profiles.Apply(image, request)
		if err != nil {
			return
		}
		twice, err := profiles.Apply(once.Image, request)
		if err != nil || !bytes.Equal(twice.Image.Bytes(), once.Image.Bytes()) {
			t.Fatalf("applying it twice changes the image, or gives %v", err)
		}
	})
}
