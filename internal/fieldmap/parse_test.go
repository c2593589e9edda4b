package fieldmap_test

import (
	"strings"
	"testing"

	"fwkit/internal/fieldmap"
)

func TestMapIsReadWithAnyLineEnd(t *testing.T) {
	lines := []string{"fwkit-map 1", "# A comment.", "name m", "chip ConnectX-3 Pro", "field a 1 0x10 0xff 0 8 observed"}
	for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
		m, err := fieldmap.Parse([]byte(strings.Join(lines, lineEnd)))
		if err != nil || len(m.Fields()) != 1 {
			t.Errorf("with %q, the error is %v", lineEnd, err)
		}
	}
}
