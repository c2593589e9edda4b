package inspect

import (
	"fmt"
	"slices"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/source"
	"fwkit/profiles/fieldmap"
)

// Severity says whether a finding fails an image.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// The kinds of finding that are not fwimage's.
const (
	Drift      fwimage.ProblemKind = "drift"
	TextOnly   fwimage.ProblemKind = "text-only"
	BadText    fwimage.ProblemKind = "bad-text"
	Structure  fwimage.ProblemKind = "bad-structure"
	Unreadable fwimage.ProblemKind = "unreadable"
)

// Finding is one problem of an image.
type Finding struct {
	Severity Severity `json:"severity"`
	fwimage.Problem
}

// Check returns every problem of an image, in the order of their offsets.
func Check(s *source.Source) []Finding {
	findings := []Finding{}
	for _, problem := range s.Image.Check() {
		severity := Warning
		if problem.Fatal() {
			severity = Error
		}
		findings = append(findings, Finding{severity, problem})
	}
	warn := func(kind fwimage.ProblemKind, offset int, message string) {
		findings = append(findings, Finding{Warning, fwimage.Problem{Kind: kind, Offset: offset, Message: message}})
	}
	for _, drift := range s.View.Drift() {
		warn(Drift, offsetOf(s.Image, drift.Place), drift.String())
	}
	if keys := s.TextOnlyKeys(); len(keys) > 0 {
		warn(TextOnly, sectionOffset(s.Image, fwimage.SectionFWConfiguration, 1),
			"the card will not act on these text-only keys: "+strings.Join(keys, ", "))
	}
	if s.Text != nil && s.ConfigErr != nil {
		warn(BadText, sectionOffset(s.Image, fwimage.SectionFWConfiguration, 1), fmt.Sprintf("the INI text: %v", s.ConfigErr))
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return a.Offset - b.Offset })
	return findings
}

// offsetOf returns where a word's value stands in the file.
func offsetOf(image *fwimage.Image, place fieldmap.Place) int {
	const sectionHeader, entry, valueInEntry = 16, 12, 4
	i := slices.IndexFunc(image.Tables()[place.Table-1], func(w fwimage.Word) bool { return w.Address == place.Address })
	return sectionOffset(image, fwimage.SectionConfiguration, place.Table) + sectionHeader + i*entry + valueInEntry
}

func sectionOffset(image *fwimage.Image, kind fwimage.SectionType, nth int) int {
	for _, section := range image.Sections() {
		if section.Type == kind {
			if nth--; nth == 0 {
				return section.Offset
			}
		}
	}
	return 0
}
