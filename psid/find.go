package psid

import (
	"slices"
	"strings"
)

// Find returns the boards that a name stands for. The name may be a PSID, the part
// number on a sticker, or an OEM's part or model name, with or without the vendor in front.
//
// Letter case, spaces and punctuation do not count, except for the + of HP's Pro models. A part
// number may lack its M, its leading zeros or its bracket letter, and may end with the
// board's revision. The first words of a name, such as MCX354A, stand for all boards that have them.
//
// A name may also be pasted as it stands in a line of the card's VPD, on Dell's label, or in the
// name of the vendor's firmware file.
func Find(name string) []Entry {
	name = withoutLabels(partInFileName(name))
	if found, _ := closest(name); len(found) > 0 {
		return found
	}
	if found := findDellLabel(name); len(found) > 0 {
		return found
	}
	name, revision := cutRevision(name)
	return ofRevision(findDescribed(name), revision)
}

// closest returns the boards that fit a name best, and how well they fit. A closer match
// hides the looser ones: MCX312A-XCB_A1 is one board, and MCX312A is two.
func closest(name string) (found []Entry, best closeness) {
	typed := squeeze(name)
	best = byFirstWords
	for _, board := range spellings() {
		match := board.match(typed)
		if match > best {
			best = match
			found = nil
		}
		if match == best {
			found = append(found, board.Entry)
		}
	}
	return found, best
}

// findDellLabel finds the board whose part number is inside the long number on Dell's label.
func findDellLabel(name string) []Entry {
	parts := dellLabel.FindStringSubmatch(squeeze(name))
	if parts == nil {
		return nil
	}
	found, _ := closest("Dell " + parts[1])
	return found
}

// findDescribed takes a name among words that describe the card, as in "CX354A - ConnectX-3 Pro QSFP".
func findDescribed(text string) []Entry {
	if found, _ := closest(text); len(found) > 0 {
		return found
	}
	words, chip := cutDescription(text)
	found, match := closest(strings.Join(words, " "))
	if len(found) == 0 {
		return findByTwoNames(words)
	}
	if chip == "" || match > byFirstWords { // Sellers often leave out the Pro, so a whole number counts for more.
		return found
	}
	return slices.DeleteFunc(found, func(entry Entry) bool { return entry.Chip != chip })
}

// findByTwoNames returns the boards that have both names, as in "HP 544+FLR-QSFP 764285-B21".
func findByTwoNames(words []string) []Entry {
	for at := 1; at < len(words); at++ {
		first, _ := closest(strings.Join(words[:at], " "))
		second, _ := closest(strings.Join(words[at:], " "))
		both := slices.DeleteFunc(first, func(entry Entry) bool { return !slices.Contains(second, entry) })
		if len(both) > 0 {
			return both
		}
	}
	return nil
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

// Name returns one word for which Find gives this board alone: its part number if
// that is enough, and otherwise its PSID.
func (e Entry) Name() string {
	model, _ := splitRevisions(e.partNumber())
	for _, name := range []string{model, e.partNumber()} {
		if slices.Equal(Find(name), []Entry{e}) {
			return strings.ReplaceAll(name, " ", "-") // One word needs no quotes in a command.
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
