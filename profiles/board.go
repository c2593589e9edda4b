package profiles

import (
	"cmp"
	"embed"
	"fmt"
	"strings"
	"sync"

	"fwkit/fwimage"
	"fwkit/inicfg"
)

// This file holds the built-in boards. Each is a file such as boards/dell-mcx384a.ini, with
// the vendor's settings and a comment line "; firmware VERSION" that names their release.

// Board is the configuration that a vendor gave one of its boards.
type Board struct {
	Name string
	PSID string
	// Firmware is the release that the settings were taken from.
	Firmware fwimage.Version
	Config   *inicfg.Document
}

//go:embed boards/*.ini
var boardFiles embed.FS

var boards = sync.OnceValue(func() []Board {
	var all []Board
	for _, name := range embeddedNames(boardFiles, "boards") {
		board, err := readBoard(name)
		if err != nil {
			panic(fmt.Sprintf("built-in board %s: %v", name, err))
		}
		all = append(all, board)
	}
	return all
})

func readBoard(name string) (Board, error) {
	text, err := boardFiles.ReadFile("boards/" + name + ".ini")
	if err != nil {
		return Board{}, err
	}
	config, err := inicfg.Parse(text)
	if err != nil {
		return Board{}, err
	}
	_, afterLabel, _ := strings.Cut(string(text), "\n; firmware ")
	version, _, _ := strings.Cut(afterLabel, "\n")
	firmware, err := fwimage.ParseVersion(version)
	if err != nil {
		return Board{}, err
	}
	return Board{Name: name, PSID: string(config.Value("PSID")), Firmware: firmware, Config: config}, nil
}

// Boards returns the built-in vendor boards, sorted by name.
func Boards() []Board { return append([]Board{}, boards()...) }

// LookupBoard finds a built-in board by name or PSID, in any letter case.
func LookupBoard(nameOrPSID string) (Board, bool) {
	for _, board := range boards() {
		if strings.EqualFold(nameOrPSID, board.Name) || strings.EqualFold(nameOrPSID, board.PSID) {
			return board, true
		}
	}
	return Board{}, false
}

// NearestBoard returns the built-in board that differs from config in the fewest
// clock, flash and wiring keys, and then in the fewest keys of all.
func NearestBoard(config *inicfg.Document) Board {
	var nearest Board
	var shortest distance
	for i, board := range boards() {
		d := distanceBetween(board.Config, config)
		if i == 0 || d.less(shortest) {
			nearest = board
			shortest = d
		}
	}
	return nearest
}

// distance counts the keys in which two configurations differ.
type distance struct {
	guardedKeys int // the clock, flash and wiring keys
	allKeys     int
}

func distanceBetween(a, b *inicfg.Document) distance {
	var d distance
	for _, change := range inicfg.Diff(a, b) {
		d.allKeys++
		if change.Category.Guarded() {
			d.guardedKeys++
		}
	}
	return d
}

func (d distance) less(other distance) bool {
	return cmp.Or(d.guardedKeys-other.guardedKeys, d.allKeys-other.allKeys) < 0
}
