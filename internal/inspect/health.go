package inspect

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/fieldmap"
	"fwkit/internal/finding"
	"fwkit/internal/firmware"
)

// The checks of an image, beside those that are named by a fwimage.ProblemKind.
const (
	Drift      finding.Check = "drift"
	TextOnly   finding.Check = "text-only"
	BadText    finding.Check = "bad-text"
	Structure  finding.Check = "bad-structure"
	Unreadable finding.Check = "unreadable"
)

// Problems is what is wrong with an image, in the order of the offsets.
type Problems []finding.Finding

// MarshalJSON gives the fields that verify and info have promised.
func (all Problems) MarshalJSON() ([]byte, error) {
	type problem struct {
		Severity finding.Severity `json:"severity"`
		Kind     finding.Check    `json:"kind"`
		Offset   int              `json:"offset"`
		Message  string           `json:"message"`
	}
	list := make([]problem, len(all))
	for i, f := range all {
		list[i] = problem{Severity: f.Severity, Kind: f.Check, Offset: f.Where.Offset, Message: f.Message}
	}
	return json.Marshal(list)
}

func (all *Problems) add(severity finding.Severity, check finding.Check, offset int, message string) {
	where := finding.Where{Offset: offset}
	*all = append(*all, finding.Finding{Check: check, Severity: severity, Where: where, Message: message})
}

// Check returns every problem of an image.
func Check(s *firmware.Firmware) Problems {
	var problems Problems
	for _, problem := range s.Image.Check() {
		severity := finding.Warning
		if problem.Fatal() {
			severity = finding.Error
		}
		problems.add(severity, finding.Check(problem.Kind), problem.Offset, problem.Message)
	}
	for _, drift := range s.View.Drift() {
		offset, _ := s.Image.ValueOffset(drift.Table, drift.Address)
		problems.add(finding.Warning, Drift, offset, driftMessage(drift))
	}
	problems.checkText(s)
	slices.SortStableFunc(problems, func(a, b finding.Finding) int { return cmp.Compare(a.Where.Offset, b.Where.Offset) })
	return problems
}

func driftMessage(drift fieldmap.Drift) string {
	if drift.MayHaveMoved || drift.Evidence == fieldmap.Traced {
		return drift.String() + ". If this is the vendor's own file, please send us the output of `fwkit report`"
	}
	return drift.String()
}

func (all *Problems) checkText(s *firmware.Firmware) {
	offset := textOffset(s.Image)
	if keys := s.TextOnlyKeys(); len(keys) > 0 {
		all.add(finding.Warning, TextOnly, offset, "the card will not act on these text-only keys: "+strings.Join(keys, ", "))
	}
	if s.Text != nil && s.ConfigErr != nil {
		all.add(finding.Warning, BadText, offset, fmt.Sprintf("the INI text: %v", s.ConfigErr))
	}
	if keys := s.RepeatedKeys(); len(keys) > 0 {
		all.add(finding.Warning, BadText, offset,
			"the INI text states these keys twice, with two values: "+strings.Join(keys, ", "))
	}
	if s.WasStale() && !s.Image.Has(fwimage.StaleSize) {
		all.add(finding.Warning, finding.Check(fwimage.StaleSize), offset,
			"it was made from an image with a stale size word, as a tool that edits only the INI text leaves it")
	}
}

func textOffset(image *fwimage.Image) int {
	for _, section := range image.Sections() {
		if section.Type == fwimage.SectionFWConfiguration {
			return section.Offset
		}
	}
	return 0
}
