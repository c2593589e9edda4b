package source

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"fwkit/profiles"
	"fwkit/psid"
)

// loadBoard finds the built-in board for a name that is not a file. noFile is the error from looking for the file.
func loadBoard(name string, noFile error) (*Source, error) {
	if board, ok := profiles.LookupBoard(name); ok {
		return OfBoard(board), nil
	}
	if looksLikePath(name) {
		return nil, fmt.Errorf("%w; check the name and the folder", noFile)
	}
	entry, err := psid.Resolve(name)
	if unclear, ok := errors.AsType[*psid.NameError](err); ok && len(unclear.Matches) == 0 {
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
