package compare

import (
	"fwkit/inicfg"
)

// This file shortens a list of changes. If phy_type_port1 and phy_type_port2 change in the
// same way, they are folded into one row with the label phy_type_port{1,2}.

// Row is a change as people read it: the same change on both ports is one row.
type Row struct {
	inicfg.Change
	// Label is the key, with both port numbers in a folded row.
	Label   string
	Meaning string
}

// Rows turns changes into rows, and folds pairs of ports if fold is set.
func Rows(changes []inicfg.Change, fold bool) []Row {
	byKey := make(map[keyID]inicfg.Change, len(changes))
	for _, change := range changes {
		byKey[keyID{change.Section, change.Key}] = change
	}
	var rows []Row
	for _, change := range changes {
		info := inicfg.Describe(change.Section, change.Key)
		row := Row{Change: change, Label: change.Key, Meaning: info.Meaning}
		sibling, siblingChanged := byKey[keyID{change.Section, info.Sibling}]
		if fold && siblingChanged && sameChange(change, sibling) {
			if info.Port == 2 {
				continue // The row of port 1 stands for both.
			}
			row.Label = bothPorts(change.Key, sibling.Key)
		}
		rows = append(rows, row)
	}
	return rows
}

func sameChange(a, b inicfg.Change) bool {
	sameValues := inicfg.Equal(a.Key, a.Old, b.Old) && inicfg.Equal(a.Key, a.New, b.New)
	sameMarks := a.OldTextOnly == b.OldTextOnly && a.NewTextOnly == b.NewTextOnly
	return a.Kind == b.Kind && sameValues && sameMarks
}

// bothPorts writes phy_type_port1 and phy_type_port2 as phy_type_port{1,2}.
func bothPorts(first, second string) string {
	for i := range min(len(first), len(second)) {
		if first[i] != second[i] {
			ports := "{" + first[i:i+1] + "," + second[i:i+1] + "}"
			return first[:i] + ports + first[i+1:]
		}
	}
	return first
}
