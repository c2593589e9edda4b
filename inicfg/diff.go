package inicfg

import (
	"cmp"
	"slices"
	"strings"
)

// ChangeKind says how a key differs between two documents.
type ChangeKind string

// The kinds of change.
const (
	Added   ChangeKind = "added"
	Removed ChangeKind = "removed"
	Changed ChangeKind = "changed"
)

// Change is one key that differs. Old is empty for an added key, New for a
// removed one.
type Change struct {
	Section  string     `json:"section"`
	Key      string     `json:"key"`
	Kind     ChangeKind `json:"kind"`
	Old      Value      `json:"old"`
	New      Value      `json:"new"`
	Category Category   `json:"category"`
	// OldTextOnly and NewTextOnly say that a side has the key marked, so that
	// its card does not act on what its text says.
	OldTextOnly bool `json:"old_text_only,omitempty"`
	NewTextOnly bool `json:"new_text_only,omitempty"`
}

// Edit returns the edit that makes this change.
func (c Change) Edit() Edit {
	return Edit{Section: c.Section, Key: c.Key, Value: c.New, Unset: c.Kind == Removed}
}

// Diff compares two documents by key and value: order, spacing, comments and
// the spelling of a value do not count. The changes come by category, the
// most dangerous first, and then by key.
func Diff(from, to *Document) []Change {
	changes := []Change{}
	record := func(s Setting, kind ChangeKind, before, after Value) {
		// The strings are copied, so that a change does not keep both texts in memory.
		changes = append(changes, Change{
			Section: strings.Clone(s.Section), Key: strings.Clone(s.Key), Kind: kind,
			Old: Value(strings.Clone(string(before))), New: Value(strings.Clone(string(after))),
			Category:    Describe(s.Section, s.Key).Category,
			OldTextOnly: from.TextOnly(s.Key), NewTextOnly: to.TextOnly(s.Key),
		})
	}
	for _, before := range from.Settings() {
		after, kept := to.LookupIn(before.Section, before.Key)
		if !kept {
			record(before, Removed, before.Value, "")
		} else if !Equal(before.Key, before.Value, after.Value) {
			record(before, Changed, before.Value, after.Value)
		}
	}
	for _, after := range to.Settings() {
		if _, ok := from.LookupIn(after.Section, after.Key); !ok {
			record(after, Added, "", after.Value)
		}
	}
	byRisk := Categories()
	slices.SortFunc(changes, func(a, b Change) int {
		riskOrder := slices.Index(byRisk, a.Category) - slices.Index(byRisk, b.Category)
		return cmp.Or(riskOrder, cmp.Compare(a.Key, b.Key), cmp.Compare(a.Section, b.Section))
	})
	return changes
}
