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
	dell, stock := filepath.Join(
		judge.Root(),
		"testdata",
		"dell.bin",
	), filepath.Join(
		judge.Root(),
		"testdata",
		"mcx354a.bin",
	)
	printed := string(
		judge.Must(exec.Command("fwkit", "patch", "--profile", "vpi", "--dry-run", dell, "--onto", stock).Output()),
	)
	for line := range strings.Lines(shown) {
		if !strings.Contains(printed, line) {
			t.Errorf("the patch does not print %q:\n%s", line, printed)
		}
	}
}
