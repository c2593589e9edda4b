package source

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"fwkit/internal/firmware"
	"fwkit/profiles"
	"fwkit/psid"
)

// loadBoard finds the built-in board for a name that is not a file. noFile is the error from looking for the file.
func loadBoard(name string, noFile error) (*firmware.Firmware, error) {
	if board, ok := profiles.LookupBoard(name); ok {
		return OfBoard(board), nil
	}
	if looksLikePath(name) {
		return nil, fmt.Errorf("%w; check the name and the folder", noFile)
	}
	entry, err := psid.Resolve(name)
	if unclear, ok := errors.AsType[*psid.NameError](err); ok && !unclear.HasReason() {
		return nil, fmt.Errorf("%w, and no built-in board has this name; `fwkit profiles` lists the boards", noFile)
	}
	if err != nil {
		return nil, err
	}
	if board, ok := profiles.LookupBoard(entry.PSID); ok {
		return OfBoard(board), nil
	}
	return nil, fmt.Errorf("%s is the %s, whose settings are not built in; give its image or INI file, or try %s",
		name, entry, shellescape.Quote(StockPrefix+entry.Name()))
}

// looksLikePath keeps a missing file from being taken for a board, as the catalog ignores punctuation.
func looksLikePath(name string) bool {
	hasFileEnding := Stem(name) != name
	return hasFileEnding || filepath.IsAbs(name) || strings.HasPrefix(name, ".") || strings.HasSuffix(name, "/")
}

// OfBoard returns the firmware of a built-in board.
func OfBoard(board profiles.Board) *firmware.Firmware {
	return firmware.OfBoard(board.Name, board.Config, board.Firmware)
}

// Counterpart returns what to compare a lone firmware with, and says in a phrase what that is.
func (l Loader) Counterpart(f *firmware.Firmware) (other *firmware.Firmware, what string) {
	if stock := l.Vendor.ImageOf(f.PSID()); stock != nil && f.Image != nil {
		name := StockPrefix + f.PSID()
		return l.OfImage(name, stock.Image), "the vendor's image of this board, " + name
	}
	if own, ok := profiles.LookupBoard(f.PSID()); ok {
		return OfBoard(own), fmt.Sprintf("the built-in board %s, which has the same PSID", own.Name)
	}
	nearest := slices.MinFunc(profiles.Boards(), func(a, b profiles.Board) int {
		return slices.Compare(distance(OfBoard(a), f), distance(OfBoard(b), f))
	})
	return OfBoard(
			nearest,
		), fmt.Sprintf(
			"the built-in board %s, the nearest one, because none has this PSID",
			nearest.Name,
		)
}

// distance counts the clock, flash and wiring keys that differ, and then all keys.
func distance(a, b *firmware.Firmware) []int {
	differences := firmware.Diff(a, b)
	isUnguarded := func(d firmware.Difference) bool { return !d.Category.Guarded() }
	guarded := slices.DeleteFunc(slices.Clone(differences), isUnguarded)
	return []int{len(guarded), len(differences)}
}
