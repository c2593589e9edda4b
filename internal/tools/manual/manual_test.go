package manual

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"fwkit/internal/testkit/judge"
)

func TestPagesAreCurrent(t *testing.T) {
	for name, page := range Pages() {
		if !bytes.Equal(judge.Must(os.ReadFile(filepath.Join(judge.Root(), "docs", name))), page) {
			t.Errorf("docs/%s is out of date; run go generate ./...", name)
		}
	}
}

func TestManPagesAndCompletions(t *testing.T) {
	dir := t.TempDir()
	if err := WriteFiles(dir); err != nil {
		t.Fatal(err)
	}
	for file, text := range map[string]string{
		"man/fwkit-diff.1":   "fwkit diff A [B]",
		"man/fwkit-patch.1":  "=KEY=VALUE",
		"completions/_fwkit": "#compdef fwkit",
	} {
		if !bytes.Contains(judge.Must(os.ReadFile(filepath.Join(dir, file))), []byte(text)) {
			t.Errorf("%s lacks %q", file, text)
		}
	}
}
