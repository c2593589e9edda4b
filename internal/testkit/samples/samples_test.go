package samples

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/testkit/judge"
)

func TestSamplesAreCurrentAndFitNoChip(t *testing.T) {
	for name, want := range All() {
		if !bytes.Equal(judge.Must(os.ReadFile(filepath.Join(judge.Root(), "testdata", name))), want) {
			t.Errorf("testdata/%s is out of date; run go generate ./...", name)
		}
		hardware := judge.Must(fwimage.Parse(want)).Info().Hardware
		if len(hardware) != 1 || hardware[0].Chip() != fwimage.UnknownChip {
			t.Errorf("%s lists %v", name, hardware)
		}
	}
}

func TestMstflintVerifiesTheSamples(t *testing.T) {
	for name, image := range All() {
		if out, code := judge.Mstflint(t, image, "v"); code != 0 || strings.Contains(out, "wrong CRC") {
			t.Errorf("%s:\n%s", name, out)
		}
	}
}
