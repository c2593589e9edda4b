package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/fieldmap"
	"fwkit/internal/prose"
	"fwkit/internal/review"
)

// This file builds the sections of a reviewed file, beside those of its comparison.

// fewMapLines is how many of a map's changes are listed unless all are asked for.
const fewMapLines = 20

func fileSections(file review.File, fold bool) []section {
	var sections []section
	if showsDiff(file) {
		sections = diffSections(file.Diff, fold)
	}
	sections = append(sections, propertySection(file))
	if file.Map != nil {
		sections = append(sections, moveSection(file.Map.Moves), statementSection(file.Map))
	}
	return withEntries(sections...)
}

func propertySection(file review.File) section {
	s := section{tone: strong, title: "PATCH", remark: "what the patch says about itself", subject: "Key", isOpen: true}
	if file.Kind == review.Recipe {
		s.title, s.remark = "RECIPE", "the lines that change"
	}
	for _, change := range file.Properties {
		e := keyEntry(change)
		e.isExpected = true
		s.entries = append(s.entries, e)
	}
	return s
}

func moveSection(moves []review.Move) section {
	s := section{
		tone: danger, title: "PLACES, " + prose.Plural(len(moves), "key"),
		remark:  "if wrong, a patch writes bits that it does not report",
		subject: "Key", topic: "place", rank: rankFirstCategory, isOpen: len(moves) <= fewMapLines,
	}
	for i, move := range moves {
		e := changed(move.Key, mapPlacesPhrase(move.Old), mapPlacesPhrase(move.New))
		e.isDetail = i >= fewMapLines
		if len(move.Old) == 0 {
			e.kind = inicfg.Added
		} else if len(move.New) == 0 {
			e.kind = inicfg.Removed
		}
		s.entries = append(s.entries, e)
	}
	return s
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

// statementSection has the lines that only one of two maps has.
func statementSection(change *review.MapChange) section {
	s := section{
		tone: strong, title: fmt.Sprint("OTHER LINES, ", len(change.Removed)+len(change.Added)),
		remark: "defaults, named values, write rules, builds and learnt bits", subject: "Line",
	}
	for i, statement := range slices.Concat(change.Removed, change.Added) {
		e := entry{kind: inicfg.Removed, label: statement, isDetail: i >= fewMapLines, isExpected: true}
		if i >= len(change.Removed) {
			e.kind = inicfg.Added
		}
		s.entries = append(s.entries, e)
	}
	return s
}
