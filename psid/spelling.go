package psid

import (
	"slices"
	"strings"
	"sync"
	"unicode"
)

// bracketLetters end the part number on a sticker: a tall bracket, a short one, or none.
const bracketLetters = "TSN"

// squeeze drops what people type in different ways. The + stays, because HP's 544+FLR has
// another chip than its 544FLR.
func squeeze(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '+' {
			return unicode.ToUpper(r)
		}
		return -1
	}, text)
}

// trimStart drops the M or the zeros that stickers may leave off the start of a squeezed name.
func trimStart(name string) string { return strings.TrimLeft(strings.TrimPrefix(name, "M"), "0") }

func essential(name string) string { return trimStart(squeeze(name)) }

// withoutLabels drops the words that stand before a number on a sticker, as in "P/N: MCX354A-FCBT".
func withoutLabels(name string) string {
	labels := []string{"PN", "DPN", "FRU", "PSID", "MODEL", "PART", "NO"}
	words := strings.FieldsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || r == ':' })
	words = slices.DeleteFunc(words, func(word string) bool { return slices.Contains(labels, squeeze(word)) })
	return strings.Join(words, " ")
}

// partNumber returns Part without the remark in parentheses.
func (e Entry) partNumber() string {
	number, _, _ := strings.Cut(e.Part, " (")
	return number
}

// spelling holds what a board is called, in the forms that a typed name is compared with.
type spelling struct {
	Entry
	psid       string
	vendors    []string
	names      []string
	firstWords []string
	model      string
	revisions  string
}

var spellings = sync.OnceValue(func() []spelling {
	var all []spelling
	for _, b := range boards {
		all = append(all, spellingOf(b))
	}
	return all
})

func spellingOf(b board) spelling {
	model, revisions := splitRevisions(b.partNumber())
	s := spelling{
		Entry:     b.Entry,
		psid:      squeeze(b.PSID),
		vendors:   vendorNames(b.Vendor),
		model:     essential(model),
		revisions: revisions,
	}
	for _, name := range append([]string{b.partNumber(), b.Part}, b.otherNames...) {
		s.names = append(s.names, essential(name))
		for at, r := range name {
			// A + belongs to the word before it, and the other separators are squeezed out.
			if strings.ContainsRune("-+ ", r) {
				s.firstWords = append(s.firstWords, essential(name[:at+1]))
			}
		}
	}
	return s
}

func vendorNames(vendor string) []string {
	switch vendor {
	case "HP":
		return []string{"HPE", "HP"}
	case "Mellanox":
		return []string{"MELLANOX", "NVIDIA"}
	}
	return []string{squeeze(vendor)}
}

// closeness says how well a name fits a board.
type closeness int

const (
	noMatch closeness = iota
	byFirstWords
	bySticker
	byWholeName
)

// match compares a squeezed name with the board's.
func (s spelling) match(typed string) closeness {
	name := trimStart(s.withoutVendor(typed))
	switch {
	case name == "":
		return noMatch
	case typed == s.psid, slices.Contains(s.names, name):
		return byWholeName
	case s.hasSticker(name):
		return bySticker
	case slices.Contains(s.firstWords, name):
		return byFirstWords
	}
	return noMatch
}

func (s spelling) withoutVendor(typed string) string {
	for _, vendor := range s.vendors {
		if rest, ok := strings.CutPrefix(typed, vendor); ok {
			return rest
		}
	}
	return typed
}

// hasSticker reports whether a name is the board's model, perhaps followed by a bracket letter
// and by one of the board's revisions.
func (s spelling) hasSticker(name string) bool {
	rest, sameModel := strings.CutPrefix(name, s.model)
	if s.model == "" || !sameModel {
		return false
	}
	if rest != "" && strings.ContainsRune(bracketLetters, rune(rest[0])) {
		rest = rest[1:]
	}
	return rest == "" || covers(s.revisions, strings.TrimPrefix(rest, "REV"))
}

// splitRevisions splits MCX354A-FCB_A2-A5 into MCX354A-FCB and A2-A5.
func splitRevisions(partNumber string) (model, revisions string) {
	at := strings.LastIndex(partNumber, "_")
	if at < 0 {
		return partNumber, ""
	}
	return partNumber[:at], partNumber[at+1:]
}

// covers reports whether revisions, such as A1, A2-A5 or Ax, include one revision.
func covers(revisions, revision string) bool {
	if len(revision) != len("A1") || revisions == "" {
		return false
	}
	if strings.HasSuffix(revisions, "x") {
		return revision[0] == revisions[0]
	}
	first, last, isRange := strings.Cut(revisions, "-")
	if !isRange {
		return revision == first
	}
	return first <= revision && revision <= last
}
