package render

import (
	"fmt"
	"slices"

	"fwkit/internal/build/references"
	"fwkit/internal/fieldmap"
	"fwkit/internal/prose"
)

// few is how many of a kind a report shows unless all are asked for.
const few = 6

// shownOf returns how many of n items to show.
func shownOf(n int, all bool) int { return choose(all, n, min(n, few)) }

func (p *Printer) countHidden(n int, all bool) {
	if hidden := n - shownOf(n, all); hidden > 0 {
		p.line(span{faint, fmt.Sprintf("  %d more; --all lists them.", hidden)})
	}
}

// Study prints what was learnt from one build.
func (p *Printer) Study(s references.Study, all bool) {
	title := fmt.Sprintf("%s, firmware %s", s.Chip, s.Firmware)
	details := fmt.Sprintf(", build %.12s, %s", s.Build, prose.Plural(len(s.Images), "image"))
	p.line(span{strong, title}, span{plain, details})
	p.coverage(s, all)
	p.learntPlaces(s.Fields, all)
	p.ambiguousGroups(s.Groups, all)
	if len(s.Unexplained) > 0 {
		p.heading(caution, "UNEXPLAINED", "bits that vary and follow no single key; they are never written")
		p.hanging(span{plain, "  "}, span{plain, placesPhrase(s.Unexplained, len(s.Unexplained))})
	}
}

func (p *Printer) coverage(s references.Study, all bool) {
	c := s.Coverage
	p.field(labelWidth, "Located", fmt.Sprintf("%d of %d settings%s", c.Located, c.Keys, learntCounts(s.Fields)))
	if c.Grouped > 0 {
		p.field(labelWidth, "Ambiguous", prose.Plural(c.Grouped, "key")+", in "+prose.Plural(len(s.Groups), "group"))
	}
	if len(c.Idle) > 0 {
		p.field(labelWidth, "No effect", "no bit varies with "+prose.Some(c.Idle, shownOf(len(c.Idle), all)))
	}
	if c.Constant > 0 {
		p.field(labelWidth, "Unknown", prose.Plural(c.Constant, "key")+" never vary; images of other boards would show more")
	}
	p.field(labelWidth, "Self-test", selfTestPhrase(s.SelfTest))
}

func (p *Printer) learntPlaces(fields []fieldmap.Field, all bool) {
	learnt := slices.DeleteFunc(slices.Clone(fields), func(f fieldmap.Field) bool {
		return f.Evidence != fieldmap.ByValue && f.Evidence != fieldmap.ByVariation
	})
	if len(learnt) == 0 {
		return
	}
	p.heading(good, "LEARNT", prose.Plural(len(learnt), "place"))
	for _, field := range learnt[:shownOf(len(learnt), all)] {
		p.line(span{plain, "  " + pad(field.Key, 34) + pad(field.String(), 30)}, span{faint, string(field.Evidence)})
	}
	p.countHidden(len(learnt), all)
}

func (p *Printer) ambiguousGroups(groups []fieldmap.Group, all bool) {
	if len(groups) == 0 {
		return
	}
	p.heading(caution, "AMBIGUOUS", "bits that any key of a group could own")
	for _, group := range groups[:shownOf(len(groups), all)] {
		p.hanging(span{plain, "  - "}, span{plain, prose.Some(group.Keys, shownOf(len(group.Keys), all))})
		p.hanging(span{faint, "    at: "}, span{faint, placesPhrase(group.Places, choose(all, len(group.Places), 2))})
		p.hanging(span{faint, "    to settle: "}, span{faint, group.Settle})
	}
	p.countHidden(len(groups), all)
}

func placesPhrase(places []fieldmap.Place, limit int) string {
	text := prose.Join(places[:min(limit, len(places))], "; ")
	if len(places) > limit {
		text += fmt.Sprintf("; %d more", len(places)-limit)
	}
	return text
}

// learntCounts says how many of the located keys were not known before.
func learntCounts(fields []fieldmap.Field) string {
	counts := map[fieldmap.Evidence]int{}
	seen := map[string]bool{}
	for _, field := range fields {
		if !seen[field.Key] {
			counts[field.Evidence]++
		}
		seen[field.Key] = true
	}
	if counts[fieldmap.ByValue]+counts[fieldmap.ByVariation] == 0 {
		return ""
	}
	return fmt.Sprintf("; %d learnt by value and %d by variation", counts[fieldmap.ByValue], counts[fieldmap.ByVariation])
}

func selfTestPhrase(trials []references.Trial) string {
	if len(trials) == 0 {
		return "needs a second image"
	}
	var sum fieldmap.Prediction
	var missed []string
	for _, trial := range trials {
		sum.Right += trial.Right
		sum.Wrong += trial.Wrong
		sum.Unknown += trial.Unknown
		if trial.Wrong > 0 {
			missed = append(missed, trial.Image)
		}
	}
	text := fmt.Sprintf("each image, predicted from others: %d bits right, %d wrong, %d not decided",
		sum.Right, sum.Wrong, sum.Unknown)
	if missed != nil {
		text += ". The wrong ones are in " + prose.Some(missed, 3) +
			": some bits depend on several keys, or an image was edited"
	}
	return text
}
