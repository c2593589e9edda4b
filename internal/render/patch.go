package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/compare"
	"fwkit/internal/fieldmap"
	"fwkit/internal/finding"
	"fwkit/internal/offer"
	"fwkit/internal/prose"
	"fwkit/profiles"
)

// Patched prints the patches, what became of each key, and what that rests on.
func (p *Printer) Patched(patches []profiles.Patch, result *profiles.Result) {
	const width = 10
	for _, patch := range patches {
		p.field(width, "Patch", choose(patch.Purpose == "", patch.Name, patch.Name+": "+patch.Purpose))
		p.field(width, "Evidence", patch.Evidence)
		p.field(width, "Advice", patch.Advice)
		p.Blank()
	}
	for _, group := range keyGroups(result.Config != nil) {
		p.keyGroup(group, result.Keys)
	}
	if len(result.Obstacles) > 0 {
		p.Obstacles("In the way", result.Obstacles)
	}
	p.patchRemarks(result)
}

// keyGroup is the keys with one effect, under a heading.
type keyGroup struct {
	effect profiles.Effect
	along  bool
	tone   tone
	remark string
	// newOnly leaves out the old values, which only an INI text gives.
	newOnly bool
}

func keyGroups(hasText bool) []keyGroup {
	if !hasText {
		return []keyGroup{
			{effect: profiles.Compiled, tone: good, remark: "in the settings that the card runs on", newOnly: true},
			{effect: profiles.Unchanged, tone: strong, remark: "the input had these already", newOnly: true},
		}
	}
	return []keyGroup{
		{effect: profiles.Compiled, tone: good, remark: "in the text and in the settings that the card runs on"},
		{
			effect: profiles.Compiled, along: true, tone: caution,
			remark: "compiled too, because the references cannot tell them from the keys above",
		},
		{effect: profiles.Unchanged, tone: strong, remark: "the input had these already"},
		{effect: profiles.TextOnly, tone: danger, remark: "only in the INI text, which the card never reads"},
	}
}

func (p *Printer) keyGroup(group keyGroup, all []profiles.KeyResult) {
	keys := slices.DeleteFunc(slices.Clone(all), func(key profiles.KeyResult) bool {
		return key.Effect != group.effect || key.Along != group.along
	})
	if len(keys) == 0 {
		return
	}
	if group.newOnly {
		for i := range keys {
			keys[i].Old = keys[i].New
		}
	}
	name := choose(group.along, "came along", string(group.effect))
	p.hanging(span{group.tone, name + ", " + prose.Plural(len(keys), "key") + ": "}, span{plain, group.remark})
	p.keyResults(keys)
	p.Blank()
}

// keyResults gives each reason once, above the keys that it is about.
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
			p.hanging(span{plain, "    " + pad(key.Key, keyWidth)}, span{plain, keyValues(key)})
		}
	}
}

func keyValues(key profiles.KeyResult) string {
	switch {
	case key.Old == key.New:
		return shown(key.New)
	case key.Held:
		return shown(key.New) + " (compiled in already)"
	}
	return shown(key.Old) + " -> " + shown(key.New)
}

func (p *Printer) patchRemarks(result *profiles.Result) {
	p.bullets(span{caution, "The result assumes:"}, result.Assumptions)
	p.bullets(span{strong, "Notes:"}, result.Notes)
}

// bullets prints a list under a title, unless it is empty.
func (p *Printer) bullets(title span, items []string) {
	if len(items) == 0 {
		return
	}
	p.line(title)
	for _, item := range items {
		p.hanging(span{plain, "  - "}, span{plain, item})
	}
	p.Blank()
}

// Offer prints what the ports offer before and after a patch, and what else changes for them.
func (p *Printer) Offer(change *profiles.Offer) {
	before, after := change.Before, change.After
	if before.String() == after.String() {
		p.hanging(span{strong, "Ports: "}, span{plain, after.String() + ", as before"})
	}
	p.offerChange("Ports", before.String(), after.String())
	p.offerChange("Ethernet speeds", ethernetSpeedsOf(before), ethernetSpeedsOf(after))
	p.offerChange("Module power", before.Describe(offer.Port.Power), after.Describe(offer.Port.Power))
	p.offerChange("SR-IOV", cmp.Or(sriovPhrase(before), unknown), cmp.Or(sriovPhrase(after), unknown))
	if change.FromFirmware {
		const source = "The image's own code was asked, in a model of the card."
		p.hanging(span{}, span{faint, strings.Join(slices.Insert(change.Caveats, 0, source), " ")})
	}
}

func (p *Printer) offerChange(label, before, after string) {
	if before != after {
		p.hanging(span{strong, label + ": "}, span{plain, before + " -> " + after})
	}
}

func ethernetSpeedsOf(card offer.Offer) string {
	return card.Describe(func(port offer.Port) string { return cmp.Or(ethernetSpeedsPhrase(port), "none known") })
}

// NextSteps prints what to do next, with each command on a line of its own.
func (p *Printer) NextSteps(steps []finding.Step) {
	lead := span{strong, "Next: "}
	for _, step := range steps {
		p.hanging(lead, span{plain, step.Text})
		if !step.Command.IsZero() {
			p.line(span{plain, "        "}, span{strong, step.Command.String()})
		}
		lead = span{plain, "      "}
	}
}

// Obstacles lists keys, each with the reason why it keeps a patch from being compiled.
func (p *Printer) Obstacles(title string, obstacles []fieldmap.Obstacle) {
	p.line(span{danger, title + ":"})
	for i, obstacle := range obstacles {
		p.line(span{plain, "  " + obstacle.Key})
		isLastWithReason := i == len(obstacles)-1 || obstacles[i+1].Reason != obstacle.Reason
		if isLastWithReason {
			p.hanging(span{plain, "      "}, span{faint, obstacle.Reason})
		}
	}
	p.Blank()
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
	p.entries(factSection(edits).entries)
	p.Blank()
}

// Written says what became of an output file.
func (p *Printer) Written(path string, written, sample bool) {
	p.line(span{plain, choose(written, "Wrote ", "Not written: ")}, span{strong, path})
	if sample {
		p.line(span{caution, "It is " + sampleNote + "."})
	}
}
