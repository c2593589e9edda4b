package psid

import (
	"slices"
	"strings"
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

// essential squeezes a name, and drops the M or the zeros that stickers may leave off its start.
func essential(name string) string {
	return strings.TrimLeft(strings.TrimPrefix(squeeze(name), "M"), "0")
}

// withoutLabels drops the words that stand before a number on a sticker, as in "P/N: MCX354A-FCBT".
func withoutLabels(name string) string {
	labels := []string{"PN", "DPN", "FRU", "PSID", "MODEL", "PART", "NO"}
	words := strings.FieldsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || r == ':' })
	words = slices.DeleteFunc(words, func(word string) bool { return slices.Contains(labels, squeeze(word)) })
	return strings.Join(words, " ")
}

// withoutVendor returns a squeezed name without this board's vendor in front of it.
func (b board) withoutVendor(typed string) string {
	if typed == squeeze(b.PSID) {
		return typed // HP's PSIDs start with its name.
	}
	vendors := []string{squeeze(b.Vendor)}
	switch b.Vendor {
	case "HP":
		vendors = []string{"HPE", "HP"}
	case "Mellanox":
		vendors = append(vendors, "NVIDIA")
	}
	for _, vendor := range vendors {
		if rest, ok := strings.CutPrefix(typed, vendor); ok {
			return rest
		}
	}
	return typed
}

// partNumber returns Part without the remark in parentheses.
func (e Entry) partNumber() string {
	number, _, _ := strings.Cut(e.Part, " (")
	return number
}

// names returns what the board is called, apart from its PSID.
func (b board) names() []string {
	if b.Part == "" {
		return b.otherNames
	}
	return append([]string{b.partNumber(), b.Part}, b.otherNames...)
}

func (b board) hasName(typed string) bool {
	if b.PSID != "" && typed == squeeze(b.PSID) {
		return true
	}
	return slices.ContainsFunc(b.names(), func(name string) bool { return essential(name) == essential(typed) })
}

// hasSticker reports whether typed is the board's model, perhaps followed by a bracket letter
// and by one of the board's revisions.
func (b board) hasSticker(typed string) bool {
	model, revisions := splitRevisions(b.partNumber())
	rest, sameModel := strings.CutPrefix(essential(typed), essential(model))
	if model == "" || !sameModel {
		return false
	}
	if rest != "" && strings.ContainsRune(bracketLetters, rune(rest[0])) {
		rest = rest[1:]
	}
	return rest == "" || covers(revisions, strings.TrimPrefix(rest, "REV"))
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

// hasFirstWords reports whether one of the board's names starts with typed, and a word ends there.
func (b board) hasFirstWords(typed string) bool {
	for _, name := range b.names() {
		for at, r := range name {
			// A + belongs to the word before it, and the other separators are squeezed out.
			if strings.ContainsRune("-+ ", r) && essential(name[:at+1]) == essential(typed) {
				return true
			}
		}
	}
	return false
}
