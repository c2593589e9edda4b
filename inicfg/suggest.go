package inicfg

import (
	"math/bits"
	"strings"

	"github.com/agnivade/levenshtein"
)

// spelling is a key in the form in which Suggest compares it.
type spelling struct {
	key        string
	lower      string
	characters uint64 // It has a bit for each character that occurs.
}

func spellingOf(key string) spelling {
	s := spelling{key: key, lower: strings.ToLower(key)}
	for _, character := range s.lower {
		s.characters |= 1 << (character % 64)
	}
	return s
}

// fewestEdits is a quick lower bound of the edit distance: an edit adds at most one character.
func (s spelling) fewestEdits(other spelling) int {
	onlyHere := bits.OnesCount64(s.characters &^ other.characters)
	onlyThere := bits.OnesCount64(other.characters &^ s.characters)
	longer := len(s.lower) - len(other.lower)
	return max(onlyHere, onlyThere, longer, -longer)
}

// Suggest returns the known key that an unknown one is probably a typo of.
func Suggest(key string) (string, bool) {
	typed := spellingOf(key)
	best := ""
	allowedEdits := min(4, 1+len(key)/5)
	for _, known := range knowledge().spellings() {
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
