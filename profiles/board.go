package profiles

import (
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
