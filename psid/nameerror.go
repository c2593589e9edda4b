package psid

import (
	"fmt"
	"slices"
	"strings"
)

// NameError reports a name that does not stand for exactly one board.
type NameError struct {
	Name string
	// Matches is empty if the catalog does not have the name.
	Matches []Entry
}

func (e *NameError) Error() string {
	if reason := e.reason(); reason != "" {
		return reason
	}
	const mostSuggestions = 6
	similar := entriesWhere(func(b board) bool { return b.contains(e.Name) })
	if len(similar) > 0 && len(similar) <= mostSuggestions {
		return fmt.Sprintf("%q is not the whole name of a board in the catalog. Did you mean %s?",
			e.Name, describe(similar))
	}
	return fmt.Sprintf("%q is not in the catalog of boards, which is incomplete. "+
		"Check the part number on the card's sticker, or try its PSID", e.Name)
}

// HasReason reports whether the name was understood, so that the message says more than "unknown":
// it fits several boards, or a card that is too old or too new.
func (e *NameError) HasReason() bool { return e.reason() != "" }

func (e *NameError) reason() string {
	if len(e.Matches) > 0 {
		return fmt.Sprintf("%q matches %d boards: %s. Name one of them; the card's sticker has the whole part number",
			e.Name, len(e.Matches), describe(e.Matches))
	}
	if chip := laterChipOf(e.Name); chip != "" {
		return fmt.Sprintf("%q is a %s, and fwkit is only for the ConnectX-3 and ConnectX-3 Pro. "+
			"Use the vendor's mlxup or mstflint for this card", e.Name, chip)
	}
	name, revision := cutRevision(withoutLabels(partInFileName(e.Name)))
	if later := findDescribed(name); len(later) > 0 && len(ofRevision(later, revision)) == 0 {
		return fmt.Sprintf("%q is an older revision than the catalog's %s, and may need other firmware. "+
			"Try the card's PSID", e.Name, later[0].Part)
	}
	return ""
}

// describe lists boards with what tells them apart.
func describe(entries []Entry) string {
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
		if traits := entry.Traits(); traits != "" {
			names[i] += " (" + traits + ")"
		}
	}
	return strings.Join(names, ", ")
}

// Traits lists what, beside its Name, tells a board from others like it.
func (e Entry) Traits() string {
	traits := []string{e.PSID, string(e.Chip), "", e.Speed, e.revisionPhrase()}
	if e.Ports != 0 && e.Connector != "" {
		traits[2] = fmt.Sprintf("%d x %s", e.Ports, e.Connector)
	}
	name := e.Name()
	traits = slices.DeleteFunc(traits, func(trait string) bool { return trait == "" || trait == name })
	return strings.Join(traits, ", ")
}
