package review

import (
	"bytes"
	"iter"
	"slices"

	"fwkit/internal/review/gitrepo"
)

// pairs yields the two sides of each file, and of each image in an archive. git
// misses a rename where most bytes change, as between releases, so what is deleted
// and what is added pair up if they are of one board.
func pairs(changes []gitrepo.Change, load func(gitrepo.Blob) []side) iter.Seq2[side, side] {
	return func(yield func(before, after side) bool) {
		var deleted []side
		for _, change := range changes {
			if change.New.Path == "" {
				deleted = append(deleted, load(change.Old)...)
			}
		}
		for _, change := range changes {
			if change.New.Path == "" {
				continue
			}
			olds, news := load(change.Old), load(change.New)
			lone := len(olds) == 1 && len(news) == 1
			for _, after := range news {
				before := take(&olds, func(s side) bool { return lone || s.err != nil || after.err != nil || s.member == after.member })
				for _, pool := range []*[]side{&olds, &deleted} {
					if before.path == "" {
						before = take(pool, after.isBoardOf)
					}
				}
				if (lone || !after.isUntouched(before)) && !yield(before, after) {
					return
				}
			}
			deleted = append(deleted, olds...)
		}
		for _, before := range deleted {
			if !yield(before, side{}) {
				return
			}
		}
	}
}

// take removes and returns the first match, or else a zero side.
func take(pool *[]side, matches func(side) bool) (found side) {
	if i := slices.IndexFunc(*pool, matches); i >= 0 {
		found = (*pool)[i]
		*pool = slices.Delete(*pool, i, i+1)
	}
	return found
}

func (s side) isBoardOf(other side) bool {
	return s.err == nil && other.err == nil && s.source.Kind == other.source.Kind && s.source.PSID() != "" && s.source.PSID() == other.source.PSID()
}

// isUntouched reports an image that stays as it is in an archive that changes.
func (s side) isUntouched(before side) bool {
	return s.path == before.path && s.isBoardOf(before) && s.source.Image != nil && s.source.Dump == nil &&
		bytes.Equal(s.source.Image.Bytes(), before.source.Image.Bytes())
}
