package review_test

import (
	"slices"
	"strings"
	"testing"

	"fwkit/internal/review"
)

const smallMap = `fwkit-map 2
name site
chip ConnectX-3 Pro
field gpio_mode0 1 0x1fba4 0xffffffff 0 32 observed
field port_swap_en 1 0x70000 0x000000ff 0 1 observed
default port_swap_en 0
end
`

func TestAChangedMapIsAConcern(t *testing.T) {
	r := newRepo(t)
	moved := func(report *review.Report) (keys []string) {
		for _, move := range report.Files[0].Map.Moves {
			keys = append(keys, move.Key)
		}
		return keys
	}
	r.writeText("places.txt", smallMap)
	if keys := moved(r.reviewEdits("places.txt added dangerous map")); !slices.Equal(keys, []string{"port_swap_en"}) {
		t.Errorf("beside the built-in maps, a new one moves %q", keys)
	}

	r.writeText("places.txt", "\ufeff# ours\r\n"+strings.ReplaceAll(smallMap, "\n", "  \r\n"))
	r.reviewEdits("places.txt modified cosmetic")

	otherDefault := strings.Replace(smallMap, "default port_swap_en 0", "default port_swap_en 1", 1)
	r.writeText("places.txt", otherDefault)
	change := r.reviewEdits("places.txt modified dangerous map").Files[0].Map
	if len(change.Moves) > 0 || !slices.Equal(change.Added, []string{"default port_swap_en 0x1"}) {
		t.Errorf("another default gives %+v", change)
	}

	r.writeText("places.txt", strings.Replace(otherDefault, "0x1fba4", "0x1fba8", 1))
	change = r.reviewEdits("places.txt modified dangerous map").Files[0].Map
	if len(change.Moves) != 1 || change.Moves[0].Old[0].Address != 0x1fba4 || change.Moves[0].New[0].Address != 0x1fba8 {
		t.Errorf("another address gives %+v", change)
	}

	r.writeText("places.txt", strings.TrimSuffix(smallMap, "end\n"))
	r.reviewEdits("places.txt modified unreadable unreadable")
}
