package review

import (
	"slices"
	"strings"

	"fwkit/internal/compare"
)

// stringPool holds one copy of each string.
type stringPool map[string]string

// pooled returns a copy of a text that does not keep the file alive from which it was cut.
func pooled[T ~string](pool stringPool, text T) T {
	kept, ok := pool[string(text)]
	if !ok {
		kept = strings.Clone(string(text))
		pool[kept] = kept
	}
	return T(kept)
}

// compact makes a comparison small, because a report may hold thousands, each with hundreds of keys.
func (pool stringPool) compact(diff *compare.Report) {
	if diff == nil {
		return
	}
	diff.Circuit = nil // Only the question whether two boards are the same needs it, and a review does not ask that.
	diff.Changes = slices.Clone(diff.Changes)
	for i := range diff.Changes {
		change := &diff.Changes[i]
		change.Section = pooled(pool, change.Section)
		change.Key = pooled(pool, change.Key)
		change.Old = pooled(pool, change.Old)
		change.New = pooled(pool, change.New)
	}
	for _, text := range []*string{&diff.A.PSID, &diff.A.Board, &diff.B.PSID, &diff.B.Board} {
		*text = pooled(pool, *text)
	}
}
