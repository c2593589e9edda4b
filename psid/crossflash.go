package psid

import (
	"slices"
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

// CrossFlashes returns the reports from or to the boards that Search or Find give for
// query, and those that name a part number like it.
func CrossFlashes(query string) []CrossFlash {
	wanted := slices.Concat(Search(query), Find(query))
	isWanted := func(entry Entry) bool { return slices.Contains(wanted, entry) }
	matches := func(side string) bool {
		return contains(side, query) || slices.ContainsFunc(Find(side), isWanted)
	}
	reports := []CrossFlash{}
	for _, report := range crossFlashes {
		if matches(report.From) || matches(report.To) {
			reports = append(reports, report)
		}
	}
	return reports
}

// Reported returns the report on burning one PSID's firmware onto another's board.
func Reported(from, to string) (CrossFlash, bool) {
	for _, report := range crossFlashes {
		if standsFor(report.From, from) && standsFor(report.To, to) {
			return report, true
		}
	}
	return CrossFlash{}, false
}

// standsFor reports whether one side of a report means the board with a PSID.
func standsFor(side, psid string) bool {
	entry, known := Lookup(psid)
	return known && slices.Contains(Find(side), entry)
}
