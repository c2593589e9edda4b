package render

import (
	"fmt"
	"slices"

	"fwkit/fwimage"
	"fwkit/internal/compare"
	"fwkit/internal/prose"
	"fwkit/profiles"
	"fwkit/profiles/fieldmap"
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
		along  bool
		tone   tone
		remark string
	}{
		{profiles.Compiled, false, good, "in the text and in the settings that the card runs on"},
		{profiles.Compiled, true, caution, "compiled too, as the references do not tell them apart"},
		{profiles.Unchanged, false, strong, "the input had these already"},
		{profiles.TextOnly, false, danger, "in the INI text alone, which the card never reads"},
	} {
		keys := slices.DeleteFunc(slices.Clone(result.Keys), func(k profiles.KeyResult) bool {
			return k.Effect != group.effect || k.Along != group.along
		})
		if len(keys) > 0 {
			title := fmt.Sprintf("%s, %s: ", choose(group.along, "came along", string(group.effect)), prose.Plural(len(keys), "key"))
			p.hanging(span{group.tone, title}, span{plain, group.remark})
			p.keyResults(keys)
			p.Blank()
		}
	}
	if len(result.Obstacles) > 0 {
		p.Obstacles("In the way", result.Obstacles)
	}
	if len(result.Assumptions) > 0 {
		p.line(span{caution, "The result assumes:"})
		for _, assumption := range result.Assumptions {
			p.hanging(span{plain, "  - "}, span{plain, assumption})
		}
		p.Blank()
	}
}

// Obstacles lists keys, each with why it keeps a patch from being compiled.
func (p *Printer) Obstacles(title string, obstacles []fieldmap.Obstacle) {
	p.line(span{danger, title + ":"})
	for i, obstacle := range obstacles {
		p.line(span{plain, "  " + obstacle.Key})
		if i == len(obstacles)-1 || obstacles[i+1].Reason != obstacle.Reason {
			p.hanging(span{plain, "      "}, span{faint, obstacle.Reason})
		}
	}
	p.Blank()
}

func (p *Printer) keyResults(keys []profiles.KeyResult) {
	var reasons []string
	byReason := map[string][]profiles.KeyResult{}
	for _, key := range keys {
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

// Repairs lists what a repair put right.
func (p *Printer) Repairs(repairs []fwimage.Problem) {
	p.line(span{strong, choose(len(repairs) == 0, "Nothing needed repair.", "Repaired:")})
	for _, repair := range repairs {
		p.hanging(span{plain, fmt.Sprintf("  0x%06x  ", repair.Offset)}, span{plain, repair.Message})
	}
	p.Blank()
}

// Edits lists the changes to an image beside its settings.
func (p *Printer) Edits(edits []compare.Fact) {
	p.line(span{strong, choose(len(edits) == 0, "The input had what you asked for already.", "Changed in the file:")})
	p.factRows(edits)
	p.Blank()
}

// Written says what became of the output file.
func (p *Printer) Written(path string, written, sample bool) {
	p.line(span{plain, choose(written, "Wrote ", "Not written: ")}, span{strong, path})
	if sample {
		p.line(span{caution, "It is " + sampleNote + "."})
	}
}
