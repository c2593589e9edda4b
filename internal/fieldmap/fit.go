package fieldmap

import (
	"math/bits"
	"slices"
)

// This file decides whether an image confirms a map that was made for another build.

// A map from another build is confirmed by this many words that each hold this
// many significant bits of the image's own values.
const (
	tellingWords = 3
	tellingBits  = 16
)

// fit is how well one map fits an image.
type fit struct {
	*Map
	known    bool
	verdicts []Verdict
}

// fitOf holds a map against the image, and reports whether it may be used at all.
func (v *View) fitOf(m *Map) (fit, bool) {
	f := fit{Map: m, known: m.knows(v.origin), verdicts: v.statedVerdicts(m.byKey, m.remarks)}
	if f.known || f.confirmed() {
		return f, true
	}
	// What was read from one build's code may have moved while the published rows stayed.
	// Without their verdicts, nothing confirms the words of those rows.
	f.verdicts = slices.DeleteFunc(f.verdicts, func(verdict Verdict) bool { return verdict.Evidence.readFromCode() })
	return f, f.confirmed()
}

// confirmed reports whether enough of the image's own telling values stand where the
// map says, and few words disagree. A probable row may simply be wrong, so it does not
// count against the other words.
func (f fit) confirmed() bool {
	significant := map[wordID]int{}
	contradicted, wrong := map[wordID]bool{}, map[wordID]bool{}
	for _, verdict := range f.verdicts {
		if verdict.Outcome == Agrees {
			significant[verdict.word()] += bits.Len32(verdict.Value)
			continue
		}
		contradicted[verdict.word()] = true
		if verdict.Evidence != Probable {
			wrong[verdict.word()] = true
		}
	}
	telling := 0
	for word, count := range significant {
		if count >= tellingBits && !contradicted[word] {
			telling++
		}
	}
	return telling >= tellingWords && 2*len(wrong) <= telling
}

// confirmedWords returns the words in which some stated key agrees and is not zero.
func (f fit) confirmedWords() map[wordID]bool {
	words := map[wordID]bool{}
	for _, verdict := range f.verdicts {
		if verdict.Outcome == Agrees && verdict.Value != 0 {
			words[verdict.word()] = true
		}
	}
	return words
}
