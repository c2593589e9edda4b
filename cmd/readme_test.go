//go:build unix

package cmd_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"fwkit/internal/testkit/judge"
)

func TestReadmeShowsWhatItsPatchPrints(t *testing.T) {
	readme := readPage(filepath.Join(judge.Root(), "README.md"))
	shown := regexp.MustCompile("(?s)```text\n(.*?)```").FindStringSubmatch(readme)[1]
	sample := filepath.Join(judge.Root(), "testdata", "ethernet.bin")
	printed := string(judge.Must(exec.Command("fwkit", "patch", "--profile", "vpi", "--dry-run", sample).Output()))
	for line := range strings.Lines(shown) {
		if !strings.Contains(printed, line) {
			t.Errorf("the patch does not print %q:\n%s", line, printed)
		}
	}
}
