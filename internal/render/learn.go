package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/build/references"
	"fwkit/internal/inspect"
	"fwkit/internal/prose"
	"fwkit/profiles/fieldmap"
)

// few is how many of a kind a report shows unless all are asked for.
const few = 6

// Study prints what was learnt from one build.
func (p *Printer) Study(s references.Study, all bool) {
	limit := func(n int) int { return choose(all, n, min(n, few)) }
	more := func(n int) {
		if n > limit(n) {
			p.line(span{faint, fmt.Sprintf("  %d more; --all lists them.", n-limit(n))})
		}
	}
	p.line(span{strong, fmt.Sprintf("%s, firmware %s", s.Chip, s.Firmware)}, span{plain, fmt.Sprintf(", build %.12s, %s", s.Build, prose.Plural(len(s.Images), "image"))})
	c := s.Coverage
	p.field(labelWidth, "Located", fmt.Sprintf("%d of %d settings%s", c.Located, c.Keys, evidenceCounts(s.Fields)))
	p.field(labelWidth, "Ambiguous", choose(c.Grouped > 0, fmt.Sprintf("%s, in %s", prose.Plural(c.Grouped, "key"), prose.Plural(len(s.Groups), "group")), ""))
	p.field(labelWidth, "No effect", choose(len(c.Idle) > 0, "no bit varies with "+prose.Some(c.Idle, limit(len(c.Idle))), ""))
	p.field(labelWidth, "Unknown", choose(c.Constant > 0, prose.Plural(c.Constant, "key")+" never vary; images of other boards would show more", ""))
	p.field(labelWidth, "Self-test", selfTestPhrase(s.SelfTest))

	learnt := slices.DeleteFunc(slices.Clone(s.Fields), func(f fieldmap.Field) bool {
		return f.Evidence != fieldmap.ByValue && f.Evidence != fieldmap.ByVariation
	})
	if len(learnt) > 0 {
		p.heading(good, "LEARNT", prose.Plural(len(learnt), "place"))
		for _, field := range learnt[:limit(len(learnt))] {
			p.line(span{plain, "  " + pad(field.Key, 34) + pad(field.String(), 30)}, span{faint, string(field.Evidence)})
		}
		more(len(learnt))
	}
	if len(s.Groups) > 0 {
		p.heading(caution, "AMBIGUOUS", "bits that any key of a group could own")
		for _, group := range s.Groups[:limit(len(s.Groups))] {
			p.hanging(span{plain, "  - "}, span{plain, prose.Some(group.Keys, limit(len(group.Keys)))})
			p.hanging(span{faint, "    at: "}, span{faint, placesPhrase(group.Places, choose(all, len(group.Places), 2))})
			p.hanging(span{faint, "    to settle: "}, span{faint, group.Settle})
		}
		more(len(s.Groups))
	}
	if len(s.Unexplained) > 0 {
		p.heading(caution, "UNEXPLAINED", "bits that vary and follow no single key; they are never written")
		p.hanging(span{plain, "  "}, span{plain, placesPhrase(s.Unexplained, len(s.Unexplained))})
	}
}

func placesPhrase(places []fieldmap.Place, limit int) string {
	texts := make([]string, 0, limit+1)
	for _, place := range places[:min(limit, len(places))] {
		texts = append(texts, place.String())
	}
	if len(places) > limit {
		texts = append(texts, fmt.Sprintf("%d more", len(places)-limit))
	}
	return strings.Join(texts, "; ")
}

func evidenceCounts(fields []fieldmap.Field) string {
	counts, seen := map[string]int{}, map[string]bool{}
	for _, field := range fields {
		if !seen[field.Key] {
			counts[cmp.Or(map[fieldmap.Evidence]string{fieldmap.ByValue: "by value", fieldmap.ByVariation: "by variation"}[field.Evidence], "known before")]++
		}
		seen[field.Key] = true
	}
	var parts []string
	for _, kind := range []string{"known before", "by value", "by variation"} {
		if counts[kind] > 0 {
			parts = append(parts, fmt.Sprint(counts[kind], " ", kind))
		}
	}
	return choose(parts == nil, "", ": "+strings.Join(parts, ", "))
}

func selfTestPhrase(trials []references.Trial) string {
	if len(trials) == 0 {
		return "needs a second image"
	}
	var sum fieldmap.Prediction
	var missed []string
	for _, trial := range trials {
		sum.Right, sum.Wrong, sum.Unknown = sum.Right+trial.Right, sum.Wrong+trial.Wrong, sum.Unknown+trial.Unknown
		if trial.Wrong > 0 {
			missed = append(missed, trial.Image)
		}
	}
	text := fmt.Sprintf("each image, predicted from others: %d bits right, %d wrong, %d not decided", sum.Right, sum.Wrong, sum.Unknown)
	if missed != nil {
		text += ". The wrong ones are in " + prose.Some(missed, 3) + ": some bits depend on several keys, or an image was edited"
	}
	return text
}

// Key prints what is known about a key.
func (p *Printer) Key(d inspect.Key) {
	const width = 11
	p.line(span{strong, choose(d.Section == "", "", "["+d.Section+"] ") + d.Key})
	p.field(width, "Meaning", d.Meaning)
	p.field(width, "How sure", map[inicfg.Certainty]string{
		inicfg.Reported:     "public reports or real files bear it out; there is no vendor manual",
		inicfg.FromName:     "read from the key's name; there is no vendor manual",
		inicfg.Undocumented: "undocumented",
	}[d.Certainty])
	p.field(width, "Category", fmt.Sprintf("%s: %s", d.Category, categoryPhrase(d.Category)))
	p.field(width, "Type", string(d.Type)+choose(d.Bits > 0, ", "+prose.Plural(d.Bits, "bit"), ""))
	p.field(width, "Port", choose(d.Port > 0, fmt.Sprintf("%d; the other port has %s", d.Port, d.Sibling), ""))
	if len(d.Places) == 0 {
		p.field(width, "Place", "unknown, so an edit is text-only; `fwkit learn` may find it in vendor images")
	}
	for i, place := range d.Places[:min(len(d.Places), few)] {
		p.field(width, choose(i == 0, "Place", ""), fmt.Sprintf("%s (%s)", place.Place, place.Chip))
		p.hanging(span{plain, pad("", width)}, span{faint, evidencePhrase(place)})
	}
	p.field(width, "", choose(len(d.Places) > few, fmt.Sprintf("%d more; --format json lists them", len(d.Places)-few), ""))
	for i, board := range d.Boards {
		p.hanging(span{strong, pad(choose(i == 0, "Boards", ""), width)}, span{plain, pad(board.Board, 14) + shown(board.Value)})
	}
	p.field(width, "Patches", strings.Join(d.Patches, ", "))
}

func evidencePhrase(place inspect.KeyPlace) string {
	if len(place.Others) > 0 {
		return "ambiguous: these bits may as well belong to " + prose.Some(place.Others, 2)
	}
	return string(place.Evidence) + ": " + map[fieldmap.Evidence]string{
		fieldmap.Hardware:    "others burnt an edit of it and reported that it works",
		fieldmap.Vendor:      "named in the vendor's symbol table",
		fieldmap.Observed:    "a vendor image's value stands there",
		fieldmap.ByValue:     "the references' values stand there; the field may be wider",
		fieldmap.ByVariation: "among the references these bits follow no other key",
		fieldmap.Inferred:    "follows from the layout; written only where an image confirms it",
	}[place.Evidence]
}
