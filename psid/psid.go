// Package psid is a catalog of boards by PSID, the id that ties firmware to a
// board, and of the cross-flashes that people have reported.
//
// Lookup takes a PSID and Search takes any part of a PSID or part number. The
// catalog is incomplete: an unknown PSID is an ordinary case.
package psid

import (
	_ "embed"
	"encoding/csv"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// Chip is spelled as fwimage.Chip is.
type Chip string

// Protocol says what a board's ports speak.
type Protocol string

// The protocols.
const (
	VPI      Protocol = "vpi" // InfiniBand or Ethernet
	Ethernet Protocol = "ethernet"
)

// Entry describes a board. What is unknown is zero.
type Entry struct {
	PSID           string   `json:"psid"`
	Chip           Chip     `json:"chip,omitempty"`
	Vendor         string   `json:"vendor,omitempty"`
	Part           string   `json:"part_number,omitempty"`
	Protocol       Protocol `json:"protocol,omitempty"`
	Ports          int      `json:"ports,omitempty"`
	Connector      string   `json:"connector,omitempty"`
	Speed          string   `json:"max_speed,omitempty"`
	FormFactor     string   `json:"form_factor,omitempty"`
	LatestFirmware string   `json:"latest_firmware_seen,omitempty"`
	// Twin is the PSID of an Ethernet board's VPI twin.
	Twin string `json:"vpi_twin,omitempty"`
}

// String names the board by vendor and part number, as far as they are known.
func (e Entry) String() string {
	if e.Part == "" {
		return strings.TrimSpace(e.Vendor + " board " + e.PSID)
	}
	return strings.TrimSpace(e.Vendor + " " + e.Part)
}

//go:embed boards.csv
var boardsCSV string

var entries = sync.OnceValue(func() []Entry {
	var all []Entry
	for _, r := range records(boardsCSV) {
		ports, _ := strconv.Atoi(r[5])
		all = append(all, Entry{r[0], Chip(r[1]), r[2], r[3], Protocol(r[4]), ports, r[6], r[7], r[8], r[9], r[10]})
	}
	return all
})

func records(text string) [][]string {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comment = '#'
	all, err := reader.ReadAll()
	if err != nil {
		panic("built-in catalog: " + err.Error())
	}
	return all
}

// All returns the whole catalog.
func All() []Entry { return slices.Clone(entries()) }

// Lookup finds a PSID in any letter case.
func Lookup(psid string) (Entry, bool) {
	for _, entry := range entries() {
		if strings.EqualFold(entry.PSID, psid) {
			return entry, true
		}
	}
	return Entry{}, false
}

// Search returns the board with a PSID, or else those whose PSID, vendor or part
// number contains query. Letter case, spaces and punctuation do not count.
func Search(query string) []Entry {
	if entry, ok := Lookup(strings.TrimSpace(query)); ok {
		return []Entry{entry}
	}
	return slices.DeleteFunc(All(), func(e Entry) bool { return !contains(e.PSID, query) && !contains(e.Vendor+e.Part, query) })
}

func contains(text, query string) bool {
	query = squeeze(query)
	return query != "" && strings.Contains(squeeze(text), query)
}

func squeeze(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToUpper(r)
		}
		return -1
	}, text)
}
