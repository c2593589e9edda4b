package review

import (
	"slices"
	"strings"
)

// checkLetterCase finds a changed file whose name differs only in letter case from that of firmware, or of a
// recipe's input. On macOS and Windows a checkout has only one of the two, and it may be either.
func (r *reviewer) checkLetterCase() {
	spellings := map[string][]string{}
	for _, blob := range r.comparison.New.Below(".") {
		lower := strings.ToLower(blob.Path)
		spellings[lower] = append(spellings[lower], blob.Path)
	}
	decidesCard := map[string]bool{}
	for lower, names := range spellings {
		if len(names) > 1 && slices.ContainsFunc(names, func(name string) bool { return r.changed[name] }) {
			decidesCard[lower] = slices.ContainsFunc(names, r.decidesCard)
		}
	}
	for _, change := range r.comparison.Changes {
		name := change.New.Path
		lower := strings.ToLower(name)
		if !decidesCard[lower] {
			continue
		}
		twin := spellings[lower][0]
		if twin == name {
			twin = spellings[lower][1]
		}
		if r.comparison.Selects(name) || r.comparison.Selects(twin) {
			r.noteUnchecked(change, "On macOS and Windows, this and "+twin+" are one file, so a checkout may have "+
				"the content of either. Rename one of them.")
		}
	}
}

func (r *reviewer) decidesCard(name string) bool {
	return r.catalog.isInput[name] || slices.ContainsFunc(r.load(entryAt(r.comparison.New, name)), side.isOurs)
}
