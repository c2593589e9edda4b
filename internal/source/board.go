package source

import (
	"fmt"

	"fwkit/profiles"
	"fwkit/psid"
)

// loadBoard finds the built-in board for a name that is not a file. notFound is the error from looking for the file.
func loadBoard(name string, notFound error) (*Source, error) {
	if board, ok := profiles.LookupBoard(name); ok {
		return OfBoard(board), nil
	}
	if entry, ok := psid.Lookup(name); ok {
		return nil, fmt.Errorf("%s is the PSID of %s, whose settings are not built in; give its image or INI file", name, entry)
	}
	return nil, fmt.Errorf("%w, and no built-in board either; `fwkit profiles` lists the boards", notFound)
}
