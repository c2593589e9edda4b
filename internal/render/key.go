package render

import (
	"fmt"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/fieldmap"
	"fwkit/internal/inspect"
	"fwkit/internal/prose"
)

const keyLabelWidth = 11

func (p *Printer) keyRow(label, value string) { p.field(keyLabelWidth, label, value) }

// Key prints what is known about a key.
func (p *Printer) Key(d inspect.Key) {
	p.line(span{strong, choose(d.Section == "", "", "["+d.Section+"] ") + d.Key})
	p.keyRow("Meaning", d.Meaning)
	p.keyRow("How sure", certaintyPhrase(d.Certainty))
	p.keyRow("Category", fmt.Sprintf("%s: %s", d.Category, categoryPhrase(d.Category)))
	p.keyRow("Type", string(d.Type)+choose(d.Bits > 0, ", "+prose.Plural(d.Bits, "bit"), ""))
	if d.Most > 0 {
		p.keyRow("Range", fmt.Sprintf("%d to %d", d.Least, d.Most))
	}
	if d.Port > 0 {
		p.keyRow("Port", fmt.Sprintf("%d; the other port has %s", d.Port, d.Sibling))
	}
	p.keyPlaces(d.Places)
	for i, board := range d.Boards {
		p.keyRow(choose(i == 0, "Boards", ""), pad(board.Board, 14)+shown(board.Value))
	}
	p.keyRow("Patches", strings.Join(d.Patches, ", "))
	if d.Image != nil {
		p.Blank()
		p.line(span{strong, "In " + d.Image.Name})
		p.keyRow("Text", textValuePhrase(*d.Image))
		p.keyRow("Compiled", compiledValuePhrase(*d.Image))
	}
}

func certaintyPhrase(certainty inicfg.Certainty) string {
	switch certainty {
	case inicfg.Reported:
		return "public reports, real files or the firmware's code support it; there is no vendor manual"
	case inicfg.FromName:
		return "read from the key's name; there is no vendor manual"
	}
	return "undocumented"
}

func (p *Printer) keyPlaces(places []inspect.KeyPlace) {
	if len(places) == 0 {
		p.keyRow("Place", "unknown, so an edit is text-only; `fwkit learn` may find it in vendor images")
		return
	}
	for i, place := range places[:min(len(places), few)] {
		p.keyRow(choose(i == 0, "Place", ""), fmt.Sprintf("%s (%s)", place.Place, place.Chip))
		p.hanging(span{plain, pad("", keyLabelWidth)}, span{faint, evidencePhrase(place)})
	}
	if len(places) > few {
		p.keyRow("", fmt.Sprintf("%d more; --format json lists them", len(places)-few))
	}
	first := places[0]
	p.keyRow(choose(first.Evidence == fieldmap.Probable, "Doubt", "Note"), first.Note)
	p.keyRow("Writing", writeRulePhrase(first.Remarks))
	var names []string
	for _, named := range first.Names {
		names = append(names, fmt.Sprintf("%s = %#x", named.Name, named.Value))
	}
	p.keyRow("Values", strings.Join(names, ", "))
	if first.Default != nil {
		p.keyRow("Default", fmt.Sprintf("%#x, where the text leaves the key out", *first.Default))
	}
}

func writeRulePhrase(remarks fieldmap.Remarks) string {
	switch {
	case remarks.ReadOnly:
		return "fwkit reads and checks it, but does not change it"
	case remarks.Twin != "":
		return "only together with " + remarks.Twin
	case remarks.With != nil:
		return "only together with " + strings.Join(remarks.With, ", ")
	case remarks.Largest != 0:
		return fmt.Sprintf("values up to %d", remarks.Largest)
	}
	return ""
}

func evidencePhrase(place inspect.KeyPlace) string {
	if len(place.Others) > 0 {
		return "ambiguous: these bits may as well belong to " + prose.Some(place.Others, 2)
	}
	meanings := map[fieldmap.Evidence]string{
		fieldmap.Hardware:    "others burnt an edit of it and reported that it works",
		fieldmap.Vendor:      "named in the vendor's symbol table",
		fieldmap.Observed:    "a vendor image has the key's value there",
		fieldmap.ByValue:     "the references have the key's values there; the field may be wider",
		fieldmap.ByVariation: "among the references these bits follow no other key",
		fieldmap.Traced:      "read from the firmware's code; never tried on a card",
		fieldmap.Probable:    "it fits the firmware's code, with a doubt; never tried on a card",
		fieldmap.Inferred:    "follows from the layout; written only where an image confirms it",
	}
	return string(place.Evidence) + ": " + meanings[place.Evidence]
}

func textValuePhrase(value inspect.ImageValue) string {
	if !value.HasText {
		return "unknown: the image has no readable INI text"
	}
	return shown(value.Text) + choose(value.TextOnly, " (text-only)", "")
}

func compiledValuePhrase(value inspect.ImageValue) string {
	switch {
	case !value.Located:
		return "unknown: the key's place is not known in this image"
	case value.Drift:
		return string(value.Compiled) + ", which the card runs on; the text disagrees"
	}
	return string(value.Compiled)
}
