package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fwkit/internal/prose"
	"fwkit/psid"
)

// Catalog prints boards and the cross-flashes reported for them.
func (p *Printer) Catalog(entries []psid.Entry, reports []psid.CrossFlash) {
	const width = 18
	for _, entry := range entries {
		p.field(width, cmp.Or(entry.PSID, "(PSID unknown)"), entry.String())
		p.hanging(span{plain, pad("", width)}, span{faint, entryPhrase(entry)})
		if entry.Note != "" {
			p.hanging(span{plain, pad("", width)}, span{faint, entry.Note})
		}
		if entry.Inferred != "" {
			p.hanging(span{plain, pad("", width)}, span{caution, "Inferred, not seen: " + entry.Inferred + "."})
		}
	}
	if len(reports) == 0 {
		return
	}
	if len(entries) > 0 {
		p.Blank()
	}
	p.line(span{strong, "Cross-flashes that others reported"})
	for _, report := range reports {
		pair := withPartNumber(report.From) + " -> " + withPartNumber(report.To)
		p.hanging(span{plain, "  "}, span{plain, pair})
		p.hanging(span{plain, "    "}, span{choose(report.Outcome == psid.Works, good, caution), report.Report})
	}
}

// BoardChoices prints the word to type for each of the boards that one name stands for.
func (p *Printer) BoardChoices(entries []psid.Entry) {
	const width = 21
	p.Blank()
	p.Paragraph(fmt.Sprintf("This name fits %d boards. Check the card's sticker, and type one of these:", len(entries)))
	for _, entry := range entries {
		p.hanging(span{strong, pad("  "+entry.Name()+" ", width)}, span{plain, entry.Traits()})
	}
}

// withPartNumber adds the part number to a PSID, and leaves any other name as it is.
func withPartNumber(name string) string {
	entry, _ := psid.Lookup(name)
	if entry.Part == "" {
		return name
	}
	return name + ", " + entry.Part
}

// entryPhrase lists what the catalog knows of a board.
func entryPhrase(entry psid.Entry) string {
	protocols := map[psid.Protocol]string{psid.VPI: "VPI", psid.Ethernet: "Ethernet"}
	facts := []string{
		string(entry.Chip), protocols[entry.Protocol], entryPortsPhrase(entry), entry.Speed, entry.FormFactor,
	}
	if entry.LatestFirmware != "" {
		facts = append(facts, "firmware "+entry.LatestFirmware+" seen")
	}
	if entry.Subsystem != "" {
		facts = append(facts, "subsystem "+strings.ReplaceAll(entry.Subsystem, " ", " or "))
	}
	known := slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })
	return cmp.Or(strings.Join(known, ", "), "nothing more is known")
}

func entryPortsPhrase(entry psid.Entry) string {
	switch {
	case entry.Ports == 0:
		return ""
	case entry.Connector == "":
		return prose.Plural(entry.Ports, "port")
	}
	return fmt.Sprintf("%d x %s", entry.Ports, entry.Connector)
}
