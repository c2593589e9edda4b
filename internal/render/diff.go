package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fwkit/internal/compare"
	"fwkit/internal/finding"
	"fwkit/internal/firmware"
	"fwkit/internal/prose"
	"fwkit/internal/source"
)

const (
	labelWidth       = 13
	keyWidth         = 40
	decidingKeyWidth = 28
)

// Diff prints the changes by risk, and ends with the answers, so that those are on the last screen.
// With all set, nothing is folded.
func (p *Printer) Diff(r *compare.Report, all bool, next []finding.Step) {
	sections := diffSections(r, !all)
	p.sections(sections, all)
	notes := reportCaveats(r, "A", "B")
	if len(sections) > 0 {
		p.Blank()
	}
	p.remarks(notes)
	if len(notes) > 0 {
		p.Blank()
	}
	p.sides(r)
	p.Blank()
	p.answers(answers(r))
	// Beside few changes, this would only repeat them.
	if len(r.Changes) > 2*len(r.Deciding) {
		label := "Decided by"
		for _, change := range r.Deciding {
			p.field(labelWidth, label, pad(change.Key, decidingKeyWidth)+shown(change.Old)+" -> "+shown(change.New))
			label = ""
		}
	}
	if !r.Differs {
		p.Blank()
		p.hanging(span{}, span{good, agreementPhrase(r)})
	}
	if len(next) > 0 {
		p.Blank()
		p.NextSteps(next)
	}
}

func agreementPhrase(r *compare.Report) string {
	if r.Whole {
		return "No difference."
	}
	return "The text and the bits with a known place agree. The rest was not compared."
}

func (p *Printer) answers(all []answer) {
	for _, a := range all {
		p.hanging(span{strong, pad(a.question, labelWidth)}, a.span)
	}
}

func sideRows(r *compare.Report) [][3]string {
	row := func(label string, value func(source.Summary) string) [3]string {
		return [3]string{label, cmp.Or(value(r.A), unknown), cmp.Or(value(r.B), unknown)}
	}
	rows := [][3]string{
		row("Board", func(s source.Summary) string { return s.Board }),
		row("PSID", func(s source.Summary) string { return s.PSID }),
	}
	if r.A.Firmware+r.B.Firmware != "" {
		rows = append(rows, row("Firmware", func(s source.Summary) string { return s.Firmware }))
	}
	return append(rows,
		row("Ports", portsPhrase),
		row("InfiniBand", infiniBandPhrase),
		row("Ethernet", func(s source.Summary) string { return comparedEthernetPhrase(r, s) }))
}

func (p *Printer) sides(r *compare.Report) {
	width := (min(p.width, usualWidth) - labelWidth) / 2
	a, b := "A: "+r.A.Name, "B: "+r.B.Name
	if max(columns(a), columns(b)) < width {
		p.line(span{plain, pad("", labelWidth)}, span{strong, pad(a, width)}, span{strong, b})
	} else {
		p.line(span{strong, a})
		p.line(span{strong, b})
		p.line(span{plain, pad("", labelWidth)}, span{strong, pad("A", width)}, span{strong, "B"})
	}
	for _, row := range sideRows(r) {
		left, right := wrap(row[1], width-1), wrap(row[2], width)
		for i := range max(len(left), len(right)) {
			left = append(left, "")
			right = append(right, "")
			p.line(span{strong, pad(row[0], labelWidth)}, span{plain, pad(left[i], width)}, span{plain, right[i]})
			row[0] = ""
		}
	}
}

func reportCaveats(r *compare.Report, a, b string) []string {
	all := slices.Concat(caveats(a, r.A), caveats(b, r.B), modelNotes(r.Images, a, b))
	switch {
	case r.A.Sample && r.B.Sample:
		all = append(all, "Both are samples, with no firmware code; they cannot be burnt.")
	case r.A.Sample:
		all = append(all, a+" is "+sampleNote+".")
	case r.B.Sample:
		all = append(all, b+" is "+sampleNote+".")
	}
	if keys := slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.A.Repeated, r.B.Repeated)))); len(keys) > 0 {
		all = append(all, "A text states these keys twice, so only the compiled bits count for them: "+
			prose.Some(keys, 4)+".")
	}
	if r.A.Kind == firmware.BuiltIn && r.A.PSID != r.B.PSID && r.B.Kind == firmware.FromImage {
		all = append(all, a+" is a built-in board with another PSID, so differences are to be expected.")
	}
	if len(r.Marked) > 0 {
		all = append(all, "The texts agree, but the cards differ, because of text-only keys: "+prose.Some(r.Marked, 4)+".")
	}
	switch i := r.Images; {
	case i == nil:
	case i.Recompressed:
		all = append(all, "The same INI text is compressed differently.")
	case i.Reformatted && i.SameCode:
		all = append(all, "The texts differ in comments, order or spelling too.")
	}
	if r.Images != nil && len(r.Images.Inert) > 0 {
		all = append(all, fmt.Sprintf("Text and compiled settings disagree: no compiled bit changes with %s, "+
			"so the card will behave as before.", prose.Some(r.Images.Inert, 3)))
	}
	return all
}

func (p *Printer) remarks(notes []string) {
	for _, text := range notes {
		p.hanging(span{caution, pad("Note", labelWidth)}, span{plain, text})
	}
}

// modelNotes says in a sentence or two what the model found. a and b name the two sides.
func modelNotes(images *compare.Images, a, b string) []string {
	if images == nil || images.Model == nil {
		return nil
	}
	var notes []string
	const unanswered = "%s gives no answer about what it offers, because %s."
	if reason := images.Model.NoAnswerA; reason != "" {
		notes = append(notes, fmt.Sprintf(unanswered, a, reason))
	}
	if reason := images.Model.NoAnswerB; reason != "" {
		notes = append(notes, fmt.Sprintf(unanswered, b, reason))
	}
	var labels []string
	for _, change := range images.Model.Changes {
		labels = append(labels, change.Label())
	}
	if len(labels) > 0 {
		notes = append(notes, "The images differ in what the card offers. In a model, their own code gives "+
			"different answers for: "+prose.Some(labels, 3)+".")
	}
	if caveats := images.Model.Caveats; len(caveats) > 0 {
		notes = append(notes, "The images' own code was run in a model. "+strings.Join(caveats, " "))
	}
	return notes
}
