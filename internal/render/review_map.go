package render

import (
	"cmp"
	"fmt"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/prose"
	"fwkit/internal/review"
	"fwkit/profiles/fieldmap"
)

// This file words the changes of a field map.

const (
	movesRemark      = "if wrong, a patch writes bits that it does not report"
	statementsRemark = "defaults, named values, write rules, builds and learnt bits"
)

// mapStatement is a line that only one of two maps has.
type mapStatement struct {
	kind inicfg.ChangeKind
	text string
}

func statementsOf(change *review.MapChange) []mapStatement {
	var statements []mapStatement
	for _, text := range change.Removed {
		statements = append(statements, mapStatement{inicfg.Removed, text})
	}
	for _, text := range change.Added {
		statements = append(statements, mapStatement{inicfg.Added, text})
	}
	return statements
}

func movesTitle(moves []review.Move) string { return "PLACES, " + prose.Plural(len(moves), "key") }

func statementsTitle(statements []mapStatement) string {
	return "OTHER LINES, " + fmt.Sprint(len(statements))
}

func kindOfMove(move review.Move) inicfg.ChangeKind {
	switch {
	case len(move.Old) == 0:
		return inicfg.Added
	case len(move.New) == 0:
		return inicfg.Removed
	}
	return inicfg.Changed
}

func movePhrase(move review.Move) string {
	switch kindOfMove(move) {
	case inicfg.Added:
		return mapPlacesPhrase(move.New)
	case inicfg.Removed:
		return mapPlacesPhrase(move.Old)
	}
	return mapPlacesPhrase(move.Old) + " -> " + mapPlacesPhrase(move.New)
}

// mapPlacesPhrase gives the word's mask too, because a place with another mask matches other images.
func mapPlacesPhrase(places []fieldmap.Place) string {
	var texts []string
	for _, place := range places {
		word := fmt.Sprintf("table %d %#x", place.Table, place.Address)
		texts = append(texts, fmt.Sprintf("%s %s, mask %08x", word, bitsPhrase(place.Bits()), place.Mask))
	}
	return cmp.Or(strings.Join(texts, "; "), "no place")
}
