package linediff_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"fwkit/internal/linediff"
	"fwkit/internal/testkit/judge"
)

// patched has patch(1) apply our diff of two texts to the first, and returns the result.
func patched(t *testing.T, from, to []byte) ([]byte, error) {
	path := filepath.Join(t.TempDir(), "a b.ini")
	if err := os.WriteFile(path, from, 0o600); err != nil {
		return nil, err
	}
	command := exec.Command(judge.Program(t, "patch"), "--binary", "--fuzz=0", "-p0")
	command.Dir = filepath.Dir(path)
	command.Stdin = bytes.NewReader(judge.Must(linediff.Unified("a b.ini", "new", from, to)))
	if output, err := command.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, output)
	}
	return os.ReadFile(path)
}

func TestPatchAppliesOurLineDiffs(t *testing.T) {
	judge.Program(t, "patch")
	text := rapid.StringMatching(`((a|b|c|x\r|)\n){0,30}a?`)
	judge.Property(t, 150, func(r *rapid.T) {
		from := []byte(text.Draw(r, "from"))
		to := []byte(text.Draw(r, "to"))
		if got, err := patched(t, from, to); err != nil || !bytes.Equal(got, to) {
			r.Fatalf("got %q: %v", got, err)
		}
	})
}

func TestPatchAppliesLongDiffs(t *testing.T) {
	for name, pair := range textPairs() {
		from, to := buildTexts(2500, pair)
		to = append(to, "an unfinished line"...)
		if got, err := patched(t, from, to); err != nil || !bytes.Equal(got, to) {
			t.Errorf("%s: patch gave another text: %v", name, err)
		}
	}
}

func TestALongDiffShowsOnlyWhatMoved(t *testing.T) {
	from, _ := buildTexts(5000, textPairs()["every line"])
	lines := slices.Collect(bytes.Lines(from))
	to := bytes.Join(slices.Concat(lines[:10], lines[20:4000], lines[10:20], lines[4000:]), nil)
	diff := string(judge.Must(linediff.Unified("a", "b", from, to)))
	removed := strings.Count(diff, "\n-key")
	added := strings.Count(diff, "\n+key")
	if removed != 10 || added != 10 {
		t.Errorf("%d lines removed and %d added, want 10 of each", removed, added)
	}
}
