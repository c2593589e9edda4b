// Package psid is a catalog of boards, and of the cross-flashes that people have
// reported. A PSID is the id that ties firmware to a board.
//
// Lookup takes a PSID. Find and Resolve take whatever is printed on a card, and Search
// takes any part of a name. The catalog is incomplete: an unknown board is an ordinary case.
package psid

import (
	_ "embed"
	"encoding/csv"
	"strconv"
	"strings"
	"sync"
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

// Entry describes a board. What is unknown is zero. Only Find and Resolve return
// boards whose PSID is unknown.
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

// board is a row of the catalog.
type board struct {
	Entry
	otherNames []string
}

//go:embed boards.csv
var boardsCSV string

var boards = sync.OnceValue(func() []board {
	rows := records(boardsCSV)
	all := make([]board, len(rows))
	for i, row := range rows {
		all[i] = boardOf(row)
	}
	return all
})

func boardOf(row []string) board {
	ports, _ := strconv.Atoi(row[5]) // An empty cell gives 0, which means unknown.
	entry := Entry{
		PSID:           row[0],
		Chip:           Chip(row[1]),
		Vendor:         row[2],
		Part:           row[3],
		Protocol:       Protocol(row[4]),
		Ports:          ports,
		Connector:      row[6],
		Speed:          row[7],
		FormFactor:     row[8],
		LatestFirmware: row[9],
		Twin:           row[10],
	}
	if row[11] == "" {
		return board{Entry: entry}
	}
	return board{Entry: entry, otherNames: strings.Split(row[11], "|")}
}

func records(text string) [][]string {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comment = '#'
	all, err := reader.ReadAll()
	if err != nil {
		panic("built-in catalog: " + err.Error())
	}
	return all
}

// entriesWhere returns the boards that pass a test, in the catalog's order.
func entriesWhere(test func(board) bool) []Entry {
	entries := []Entry{}
	for _, b := range boards() {
		if test(b) {
			entries = append(entries, b.Entry)
		}
	}
	return entries
}

// All returns every board whose PSID is known.
func All() []Entry {
	return entriesWhere(func(b board) bool { return b.PSID != "" })
}

// Lookup finds a PSID in any letter case.
func Lookup(psid string) (Entry, bool) {
	for _, b := range boards() {
		if b.PSID != "" && strings.EqualFold(b.PSID, psid) {
			return b.Entry, true
		}
	}
	return Entry{}, false
}
