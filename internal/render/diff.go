package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/compare"
	"fwkit/internal/prose"
	"fwkit/internal/source"
	"fwkit/profiles/fieldmap"
)

const (
	labelWidth = 13
	keyWidth   = 40
	// fewWords is how many compiled words of two builds are shown unasked.
	fewWords = 12
	// screenful is about how many changes fill a terminal.
	screenful = 20
)

// Diff prints a comparison: the answers first, then the changes by risk. With
// all set, nothing is folded.
func (p *Printer) Diff(r *compare.Report, all bool) {
	p.sides(r)
	p.Blank()
	p.answers(answers(r))
	p.remarks(reportCaveats(r, "A", "B"))
	p.changes(r, all)
	if !r.Differs {
		p.Blank()
		p.line(span{good, "No difference."})
	}
	if len(r.Changes) > screenful {
		p.Blank()
		p.answers(answers(r)) // they have scrolled away by now
	}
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
		row("Ports", func(s source.Summary) string { return portsPhrase(s.Traits) }),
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
	if r.A.Sample && r.B.Sample {
		all = slices.DeleteFunc(all, func(text string) bool { return strings.Contains(text, sampleNote) })
		all = append(all, "Both are samples, with no firmware code; they cannot be burnt.")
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

func (p *Printer) changes(r *compare.Report, all bool) {
	for _, category := range inicfg.Categories() {
		changes := compare.Of(r.Changes, category)
		if len(changes) == 0 {
			continue
		}
		p.heading(toneOf(category), categoryTitle(category, len(changes)), categoryPhrase(category))
		if category == inicfg.SerDes && !all {
			p.line(span{faint, "  Signal tuning: " + countsPhrase(changes) + ". --all lists them."})
			continue
		}
		p.rows(compare.Rows(changes, !all))
	}
	p.unstated(r.Unstated)
	if r.Images != nil {
		p.modelChanges(r.Images.Model)
		p.facts(r.Images.Facts)
		p.words(r.Images, all)
	}
}

func (p *Printer) unstated(differences []fieldmap.Difference) {
	if len(differences) > 0 {
		p.heading(danger, unstatedTitle(differences), unstatedRemark)
	}
	for _, d := range differences {
		p.entry(signOf(inicfg.Changed), d.Key, unstatedPhrase(d))
	}
}

func toneOf(category inicfg.Category) tone {
	if category.Guarded() {
		return danger
	}
	return strong
}

func (p *Printer) heading(t tone, title, remark string) {
	p.Blank()
	p.hanging(span{t, title + ": "}, span{plain, remark})
}

// rows prints each meaning once, under the run of keys that share it.
func (p *Printer) rows(rows []compare.Row) {
	for i, row := range rows {
		values := valuesPhrase(row.Change)
		if before, after, both := strings.Cut(values, " -> "); both && !p.fits(row.Label, values) {
			p.twoSides(row.Label, before, after)
		} else {
			p.entry(signOf(row.Kind), row.Label, values)
		}
		if i == len(rows)-1 || rows[i+1].Meaning != row.Meaning {
			p.hanging(span{plain, entryIndent + "    "}, span{faint, row.Meaning})
		}
	}
}

const entryIndent = "  "

func (p *Printer) fits(label, value string) bool {
	return len(entryIndent)+2+columns(pad(label, keyWidth))+columns(value) <= p.width
}

func (p *Printer) entry(sign span, label, value string) {
	if p.fits(label, value) {
		p.line(span{plain, entryIndent}, sign, span{plain, " " + pad(label, keyWidth) + value})
		return
	}
	p.line(span{plain, entryIndent}, sign, span{plain, " " + label})
	p.hanging(span{plain, entryIndent + "    "}, span{plain, value})
}

func (p *Printer) twoSides(label, before, after string) {
	p.entry(signOf(inicfg.Changed), label, "")
	p.hanging(span{plain, entryIndent + "       "}, span{plain, before})
	p.hanging(span{plain, entryIndent + "    -> "}, span{plain, after})
}

func (p *Printer) facts(facts []compare.Fact) {
	if len(facts) > 0 {
		p.heading(strong, "IMAGE", factsRemark)
	}
	p.factRows(facts)
}

func (p *Printer) factRows(facts []compare.Fact) {
	for _, fact := range facts {
		before, after := factSides(fact)
		if values := before + " -> " + after; p.fits(fact.Name, values) {
			p.entry(signOf(inicfg.Changed), fact.Name, values)
		} else {
			p.twoSides(fact.Name, before, after)
		}
	}
}

// words always lists unexplained bits between images with the same code: there
// they are the finding. Between two builds they are expected.
func (p *Printer) words(images *compare.Images, all bool) {
	if len(images.Words) == 0 {
		return
	}
	p.heading(strong, wordsTitle(images), wordsPhrase(images))
	shown, hidden := 0, 0
	for _, w := range images.Words {
		suspicious := images.SameCode && !w.Explained()
		if !all && !suspicious && shown >= fewWords {
			hidden++
			continue
		}
		shown++
		keys := 1
		if all {
			keys = len(w.Keys)
		}
		lead := wordPlace(w) + "  " + wordPhrase(w)
		cause := wordCause(w, keys)
		p.entry(signOf(w.Kind), lead, cause)
	}
	if hidden > 0 {
		p.line(span{faint, fmt.Sprintf("%s%d more; --all lists them.", entryIndent, hidden)})
	}
}
