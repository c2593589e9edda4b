package psid

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// bracketLetters end the part number on a sticker: a tall bracket, a short one, or none.
const bracketLetters = "TSN"

const retailVendor = "Mellanox"

// startsVaguely matches names whose first words fit boards of any kind.
var startsVaguely = regexp.MustCompile(`^(ConnectX|PCIe|IBM|\d+GbE|0\d\d-)`)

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
	// needsVendor is set if the board carries a retail part number, which alone means the retail board.
	needsVendor bool
}

var spellings = sync.OnceValue(func() []spelling {
	var all []spelling
	for _, b := range boards {
		all = append(all, spellingOf(b))
	}
	for i, s := range all {
		all[i].needsVendor = s.Vendor != retailVendor && slices.ContainsFunc(all, func(other spelling) bool {
			return other.Vendor == retailVendor && other.hasSticker(s.model)
		})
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
	for id := range strings.FieldsSeq(b.Subsystem) {
		s.names = append(s.names, essential(id))
	}
	for _, name := range append([]string{b.partNumber(), b.Part}, b.otherNames...) {
		s.names = append(s.names, essential(name))
		if startsVaguely.MatchString(name) {
			continue
		}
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
	case "Dell EMC":
		return []string{"DELLEMC", "DELL", "EMC"}
	case "Dell EMC Isilon":
		return []string{"DELLEMCISILON", "EMCISILON", "ISILON", "DELLEMC", "EMC"}
	case retailVendor:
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
	bare := s.withoutVendor(typed)
	name := trimStart(bare)
	switch {
	case name == "":
		return noMatch
	case typed == s.psid, bare == s.psid:
		return byWholeName
	case s.needsVendor && bare == typed:
		return noMatch
	case slices.Contains(s.names, name):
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
