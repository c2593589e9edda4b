package backup

import (
	"strings"
	"testing"

	"github.com/moby/sys/mountinfo"

	"fwkit/internal/testkit/judge"
)

func TestWhichSystemsKeepRootsHomeInMemory(t *testing.T) {
	const overlay = "1 0 0:1 / / rw - overlay overlay rw,lowerdir=/l,upperdir=/run/live/rw,workdir=/w\n"
	for name, c := range map[string]struct {
		mounts string
		want   bool
	}{
		"a disk":            {"1 0 8:1 / / rw - ext4 /dev/sda1 rw\n2 1 0:2 / /ro rw - tmpfs tmpfs rw\n", false},
		"a root in memory":  {"1 0 0:1 / / rw - tmpfs tmpfs rw\n", true},
		"a home on a disk":  {"1 0 0:1 / / rw - tmpfs tmpfs rw\n2 1 8:1 / /root rw - ext4 /dev/sda1 rw\n", false},
		"a live stick":      {overlay + "2 1 0:2 / /run rw - tmpfs tmpfs rw\n", true},
		"a persistent one":  {overlay + "2 1 0:2 / /run rw - tmpfs tmpfs rw\n3 2 8:1 / /run/live rw - ext4 sdb3 rw\n", false},
		"a container":       {overlay, false},
		"Ubuntu's live one": {"1 0 0:1 / / rw - overlay /cow rw,lowerdir=/l,upperdir=/cow/upper\n", true},
	} {
		mounts := judge.Must(mountinfo.GetMountsFromReader(strings.NewReader(c.mounts), nil))
		if got := isInMemoryAmong(mounts, "/root/.local"); got != c.want {
			t.Errorf("%s: %v", name, got)
		}
	}
}
