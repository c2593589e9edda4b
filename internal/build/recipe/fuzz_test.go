package recipe_test

import (
	"io/fs"
	"testing"

	"fwkit/internal/build/recipe"
)

// A recipe that can be built must be one that a review recognises, with its output inside the tree.
func FuzzParse(f *testing.F) {
	f.Add([]byte(everyKey))
	f.Add([]byte("```\n" + header + "base=a\noutput=../b"))
	f.Fuzz(func(t *testing.T, text []byte) {
		parsed, err := recipe.Parse("fw/card.ini", text)
		if err != nil {
			return
		}
		if !recipe.Is(text) || !fs.ValidPath(parsed.OutputPath()) {
			t.Errorf("recognised: %t; output: %q", recipe.Is(text), parsed.OutputPath())
		}
	})
}
