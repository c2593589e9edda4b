package keys

import (
	"math/bits"
	"strings"
	"sync"

	"fwkit/inicfg"

	"github.com/agnivade/levenshtein"
)

// outline is a key in the form in which Suggest compares it.
type outline struct {
	key        string
	lower      string
	characters uint64 // It has a bit for each character that occurs.
}

func outlineOf(key string) outline {
	s := outline{key: key, lower: strings.ToLower(key)}
	for _, character := range s.lower {
		s.characters |= 1 << (character % 64)
	}
	return s
}

// fewestEdits is a quick lower bound of the edit distance: an edit adds at most one character.
func (s outline) fewestEdits(other outline) int {
	onlyHere := bits.OnesCount64(s.characters &^ other.characters)
	onlyThere := bits.OnesCount64(other.characters &^ s.characters)
	longer := len(s.lower) - len(other.lower)
	return max(onlyHere, onlyThere, longer, -longer)
}

// Suggest returns the known key that an unknown one is probably a typo of.
func Suggest(key string) (string, bool) {
	typed := outlineOf(key)
	best := ""
	allowedEdits := min(4, 1+len(key)/5)
	for _, known := range knownOutlines() {
		if typed.fewestEdits(known) > allowedEdits {
			continue
		}
		if edits := levenshtein.ComputeDistance(typed.lower, known.lower); edits <= allowedEdits {
			best = known.key
			allowedEdits = edits - 1
		}
	}
	return best, best != ""
}

var knownOutlines = sync.OnceValue(func() []outline {
	var outlines []outline
	for _, key := range inicfg.KnownKeys() {
		outlines = append(outlines, outlineOf(key))
	}
	return outlines
})
