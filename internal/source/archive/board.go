package archive

import (
	"slices"

	"fwkit/psid"
)

// membersNamed returns the members that a PSID or a board's name stands for, or all if name is empty.
// It is an error if the name fits several boards.
func membersNamed(members []Member, name string) ([]Member, error) {
	if name == "" {
		return members, nil
	}
	if found := WithPSID(members, name); len(found) > 0 || len(psid.Find(name)) == 0 {
		return found, nil
	}
	board, err := psid.Resolve(name)
	switch {
	case err != nil:
		return nil, err
	case board.PSID != "":
		return WithPSID(members, board.PSID), nil
	}
	return slices.DeleteFunc(slices.Clone(members), func(m Member) bool { return m.Part != board.Part }), nil
}
