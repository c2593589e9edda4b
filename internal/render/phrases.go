package render

import (
	"fmt"
	"math/bits"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/compare"
	"fwkit/internal/prose"
	"fwkit/internal/source"
)

// This file words results for every output format.

const unknown = "unknown"

// sampleNote is said of an image that is made for demonstration.
const sampleNote = "a sample, with no firmware code; it cannot be burnt"

func countsPhrase(changes []inicfg.Change) string {
	added, removed, changed := compare.Count(changes)
	return fmt.Sprintf("%d added, %d removed, %d changed", added, removed, changed)
}

// caveats are the reasons not to take a side at its word.
func caveats(label string, side source.Summary) []string {
	var all []string
	if side.Damage != "" {
		all = append(all, fmt.Sprintf("%s: %s.", label, side.Damage))
	}
	if len(side.TextOnly) > 0 {
		all = append(all, fmt.Sprintf("%s has %s, which a card will ignore: %s.",
			label, prose.Plural(len(side.TextOnly), "text-only key"), prose.Some(side.TextOnly, 2)))
	}
	for _, drift := range side.Drift[:min(len(side.Drift), 5)] {
		all = append(all, fmt.Sprintf("%s has drift: %s.", label, drift))
	}
	if more := len(side.Drift) - 5; more > 0 {
		all = append(all, fmt.Sprintf("%s has drift in %d more; `fwkit verify` lists them.", label, more))
	}
	if side.StaleSize {
		all = append(all, label+" has a stale size word, as after an edit of the text alone. A card ignores such an edit.")
	}
	return all
}

func categoryTitle(category inicfg.Category, keys int) string {
	return strings.ToUpper(string(category)) + ", " + prose.Plural(keys, "key")
}

func categoryPhrase(category inicfg.Category) string {
	if category == inicfg.Other {
		return "no danger that we know of"
	}
	return "if wrong, " + category.Risk()
}

func signOf(kind inicfg.ChangeKind) span {
	switch kind {
	case inicfg.Added:
		return span{good, "+"}
	case inicfg.Removed:
		return span{danger, "-"}
	}
	return span{caution, "~"}
}

// bitsPhrase gives "bit 3" or "bits 0-2, 7".
func bitsPhrase(mask uint32) string {
	noun := "bits "
	if bits.OnesCount32(mask) == 1 {
		noun = "bit "
	}
	var runs []string
	for mask != 0 {
		low := bits.TrailingZeros32(mask)
		length := bits.TrailingZeros32(^(mask >> low))
		run := fmt.Sprint(low)
		if length > 1 {
			run += fmt.Sprint("-", low+length-1)
		}
		runs = append(runs, run)
		mask &^= uint32(uint64(1)<<(low+length) - 1)
	}
	return noun + strings.Join(runs, ", ")
}
