package render

import (
	"fmt"

	"fwkit/profiles"
)

// Patched prints what became of each key, grouped by effect.
func (p *Printer) Patched(patches []profiles.Patch, result *profiles.Result) {
	const width = 10
	for _, patch := range patches {
		p.field(width, "Patch", choose(patch.Purpose == "", patch.Name, patch.Name+": "+patch.Purpose))
		p.field(width, "Evidence", patch.Evidence)
		p.field(width, "Advice", patch.Advice)
		p.Blank()
	}
	for _, group := range []struct {
		effect profiles.Effect
		tone   tone
		remark string
	}{
		{profiles.Compiled, good, "in the text and in the settings that the card runs on"},
		{profiles.Unchanged, strong, "the input had these already"},
		{profiles.TextOnly, danger, "in the INI text alone, which the card never reads"},
	} {
		if n := result.Count(group.effect); n > 0 {
			p.hanging(span{group.tone, fmt.Sprintf("%s, %s: ", group.effect, Plural(n, "key"))}, span{plain, group.remark})
			p.keyResults(result.Keys, group.effect)
			p.Blank()
		}
	}
}

func (p *Printer) keyResults(keys []profiles.KeyResult, effect profiles.Effect) {
	var reasons []string
	byReason := map[string][]profiles.KeyResult{}
	for _, key := range keys {
		if key.Effect != effect {
			continue
		}
		if byReason[key.Reason] == nil {
			reasons = append(reasons, key.Reason)
		}
		byReason[key.Reason] = append(byReason[key.Reason], key)
	}
	for _, reason := range reasons {
		if reason != "" {
			p.hanging(span{plain, "  "}, span{faint, reason + ":"})
		}
		for _, key := range byReason[reason] {
			values := choose(key.Old == key.New, shown(key.New), shown(key.Old)+" -> "+shown(key.New))
			p.hanging(span{plain, "    " + pad(key.Key, keyWidth)}, span{plain, values})
		}
	}
}

// Written says what became of the output file.
func (p *Printer) Written(path string, written, sample bool) {
	p.line(span{plain, choose(written, "Wrote ", "Not written: ")}, span{strong, path})
	if sample {
		p.line(span{caution, "It is " + SampleNote + "."})
	}
}
