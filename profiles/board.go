package profiles

import (
	"embed"
	"errors"
	"fmt"
	"strings"
	"sync"

	"fwkit/fwimage"
	"fwkit/inicfg"
)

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
		text, _ := boardFiles.ReadFile("boards/" + name + ".ini")
		config, err := inicfg.Parse(text)
		_, rest, _ := strings.Cut(string(text), "\n; firmware ")
		version, _, _ := strings.Cut(rest, "\n")
		firmware, versionErr := fwimage.ParseVersion(version)
		if err = errors.Join(err, versionErr); err != nil {
			panic(fmt.Sprintf("built-in board %s: %v", name, err))
		}
		all = append(all, Board{Name: name, PSID: string(config.Value("PSID")), Firmware: firmware, Config: config})
	}
	return all
})

// Boards returns the built-in vendor boards, by name.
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
	var fewestGuarded, fewest int
	for i, board := range boards() {
		changes := inicfg.Diff(board.Config, config)
		guarded := 0
		for _, change := range changes {
			if change.Category.Guarded() {
				guarded++
			}
		}
		if i == 0 || guarded < fewestGuarded || (guarded == fewestGuarded && len(changes) < fewest) {
			nearest, fewestGuarded, fewest = board, guarded, len(changes)
		}
	}
	return nearest
}
