package psid

import (
	"fmt"
	"slices"
	"strings"
)

// Find returns the boards that a name stands for. The name may be a PSID, the part
// number on a sticker, or an OEM's part or model name, with or without the vendor in front.
//
// Letter case, spaces and punctuation do not count, except for the + of HP's Pro models. A part
// number may lack its M, its leading zeros or its bracket letter, and may end with the
// board's revision. The first words of a name, such as MCX354A, stand for all boards that have them.
func Find(name string) []Entry {
	typed := squeeze(withoutLabels(name))
	// A closer match hides the looser ones: MCX312A-XCB_A1 is one board, and MCX312A is two.
	var found []Entry
	closest := byFirstWords
	for _, board := range spellings() {
		match := board.match(typed)
		if match > closest {
			closest = match
			found = nil
		}
		if match == closest {
			found = append(found, board.Entry)
		}
	}
	return found
}

// Resolve returns the one board that Find gives for a name. It never guesses: if
// there are none or several, the error is a *NameError.
func Resolve(name string) (Entry, error) {
	found := Find(name)
	switch len(found) {
	case 0:
		return Entry{}, &NameError{Name: name}
	case 1:
		return found[0], nil
	}
	return Entry{}, &NameError{Name: name, Matches: found}
}

// NameError reports a name that does not stand for exactly one board.
type NameError struct {
	Name string
	// Matches is empty if the catalog does not have the name.
	Matches []Entry
}

func (e *NameError) Error() string {
	if len(e.Matches) > 0 {
		return fmt.Sprintf("%q matches %d boards: %s. Name one of them; the card's sticker has the whole part number",
			e.Name, len(e.Matches), describe(e.Matches))
	}
	const mostSuggestions = 6
	similar := entriesWhere(func(b board) bool { return b.contains(e.Name) })
	if len(similar) > 0 && len(similar) <= mostSuggestions {
		return fmt.Sprintf("%q is not the whole name of a board in the catalog. Did you mean %s?", e.Name, describe(similar))
	}
	return fmt.Sprintf("%q is not in the catalog of boards, which is incomplete. "+
		"Check the part number on the card's sticker, or try its PSID", e.Name)
}

// describe lists boards with what tells them apart.
func describe(entries []Entry) string {
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
		facts := slices.DeleteFunc([]string{entry.PSID, string(entry.Chip)}, func(fact string) bool {
			return fact == "" || fact == names[i]
		})
		if len(facts) > 0 {
			names[i] += " (" + strings.Join(facts, ", ") + ")"
		}
	}
	return strings.Join(names, ", ")
}

// Name returns a short name for which Find gives this board alone: its part number if
// that is enough, and otherwise its PSID.
func (e Entry) Name() string {
	model, _ := splitRevisions(e.partNumber())
	for _, name := range []string{model, e.partNumber()} {
		if slices.Equal(Find(name), []Entry{e}) {
			return name
		}
	}
	return e.PSID
}

// Search returns the board with a PSID, or else those that Find gives for query and those
// whose PSID, vendor or part number contains it. It leaves out boards whose PSID is unknown.
func Search(query string) []Entry {
	if entry, ok := Lookup(strings.TrimSpace(query)); ok {
		return []Entry{entry}
	}
	named := Find(query)
	return entriesWhere(func(b board) bool {
		return b.PSID != "" && (b.contains(query) || slices.Contains(named, b.Entry))
	})
}

func (b board) contains(query string) bool {
	return contains(b.PSID, query) || contains(b.Vendor+b.Part, query)
}

func contains(text, query string) bool {
	query = squeeze(query)
	return query != "" && strings.Contains(squeeze(text), query)
}
