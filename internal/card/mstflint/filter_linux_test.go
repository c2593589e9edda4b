package mstflint

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"fwkit/internal/testkit/judge"
)

func TestFilterHidesOneReadFromTheChildAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(path, make([]byte, 256), 0o600); err != nil {
		t.Fatal(err)
	}
	const script = `import os, sys
file = os.open(sys.argv[1], os.O_RDONLY)
print([len(os.pread(file, size, at)) for size, at in [(1, 0x34), (4, 0x34), (1, 0x35)]])`
	for _, c := range []struct {
		minor int
		want  string
	}{{31, "[0, 4, 1]"}, {29, "[1, 4, 1]"}} {
		var output strings.Builder
		command := exec.Command(judge.Program(t, "python3"), "-c", script, path)
		command.Stdout = &output
		if err := (Tool{}).ForConnectX3(Release{Major: 4, Minor: c.minor}).start(command); err != nil {
			t.Fatal(err)
		}
		if err := command.Wait(); err != nil || strings.TrimSpace(output.String()) != c.want {
			t.Errorf("4.%d reads %s: %v", c.minor, &output, err)
		}
	}
}
