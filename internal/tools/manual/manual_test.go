package manual

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"fwkit/internal/testkit/judge"
)

func TestReferenceIsCurrent(t *testing.T) {
	if !bytes.Equal(judge.Must(os.ReadFile(filepath.Join(judge.Root(), "docs", "commands.md"))), Reference()) {
		t.Error("docs/commands.md is out of date; run go generate ./...")
	}
}

func TestManPagesAndCompletions(t *testing.T) {
	dir := t.TempDir()
	if err := WriteFiles(dir); err != nil {
		t.Fatal(err)
	}
	for file, text := range map[string]string{"man/fwkit-diff.1": "fwkit diff A [B]", "man/fwkit-patch.1": "=KEY=VALUE", "completions/_fwkit": "#compdef fwkit"} {
		if !bytes.Contains(judge.Must(os.ReadFile(filepath.Join(dir, file))), []byte(text)) {
			t.Errorf("%s lacks %q", file, text)
		}
	}
}
