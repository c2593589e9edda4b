// Package psid is a catalog of boards, and of the cross-flashes that people have
// reported. A PSID is the id that ties firmware to a board.
//
// Lookup takes a PSID. Find and Resolve take whatever is printed on a card, and Search
// takes any part of a name. The catalog is incomplete: an unknown board is an ordinary case.
package psid

import (
	"strings"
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

// Entry describes a board. What is unknown is zero. Only Boards, Find and Resolve return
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
	// Inferred says in a few words what no source states.
	Inferred string `json:"inferred,omitempty"`
	// Subsystem holds the PCI subsystem ids seen on the board, such as 103c:18d6, separated by spaces.
	Subsystem string `json:"subsystem,omitempty"`
	// Note holds, in whole sentences, what fits no other field.
	Note string `json:"note,omitempty"`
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

//go:generate go test -run TestTablesAreCurrent -generate

// entriesWhere returns the boards that pass a test, in the catalog's order.
func entriesWhere(test func(board) bool) []Entry {
	entries := []Entry{}
	for _, b := range boards {
		if test(b) {
			entries = append(entries, b.Entry)
		}
	}
	return entries
}

// Boards returns every board, also those whose PSID is unknown.
func Boards() []Entry {
	return entriesWhere(func(board) bool { return true })
}

// All returns every board whose PSID is known.
func All() []Entry {
	return entriesWhere(func(b board) bool { return b.PSID != "" })
}

// Lookup finds a PSID in any letter case.
func Lookup(psid string) (Entry, bool) {
	for _, b := range boards {
		if b.PSID != "" && strings.EqualFold(b.PSID, psid) {
			return b.Entry, true
		}
	}
	return Entry{}, false
}
