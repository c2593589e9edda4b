package psid

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

// Outcome sums up a report.
type Outcome string

// The outcomes.
const (
	Works    Outcome = "works"
	Partly   Outcome = "partly"
	Unstated Outcome = "unstated"
)

// CrossFlash is a public report of one board's firmware burnt onto another. From
// and To are PSIDs, or part numbers where the report gives no PSID.
type CrossFlash struct {
	From    string  `json:"from"`
	To      string  `json:"to"`
	Outcome Outcome `json:"outcome"`
	Report  string  `json:"report"`
}

//go:embed crossflashes.csv
var crossFlashesCSV string

var crossFlashes = sync.OnceValue(func() []CrossFlash {
	var all []CrossFlash
	for _, r := range records(crossFlashesCSV) {
		all = append(all, CrossFlash{r[0], r[1], Outcome(r[2]), r[3]})
	}
	return all
})

// CrossFlashes returns the reports from or to the boards that Search finds for
// query, and those that name a part number like it.
func CrossFlashes(query string) []CrossFlash {
	boards := Search(query)
	matches := func(side string) bool {
		return contains(side, query) || slices.ContainsFunc(boards, func(e Entry) bool { return names(side, e.PSID) })
	}
	return slices.DeleteFunc(slices.Clone(crossFlashes()), func(c CrossFlash) bool { return !matches(c.From) && !matches(c.To) })
}

// Reported returns the report on burning one PSID's firmware onto another's board.
func Reported(from, to string) (CrossFlash, bool) {
	for _, report := range crossFlashes() {
		if names(report.From, from) && names(report.To, to) {
			return report, true
		}
	}
	return CrossFlash{}, false
}

// names reports whether one side of a report stands for the board with a PSID.
func names(side, psid string) bool {
	entry, _ := Lookup(psid)
	return strings.EqualFold(side, psid) || contains(entry.Vendor+entry.Part, side)
}
