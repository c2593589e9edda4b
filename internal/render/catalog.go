package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fwkit/internal/prose"
	"fwkit/psid"
)

func entryPhrase(e psid.Entry) string {
	protocol := map[psid.Protocol]string{psid.VPI: "VPI", psid.Ethernet: "Ethernet"}[e.Protocol]
	facts := []string{string(e.Chip), protocol, "", e.Speed, e.FormFactor, ""}
	if e.Ports != 0 {
		facts[2] = choose(e.Connector == "", prose.Plural(e.Ports, "port"), fmt.Sprintf("%d x %s", e.Ports, e.Connector))
	}
	if e.LatestFirmware != "" {
		facts[5] = "firmware " + e.LatestFirmware + " seen"
	}
	return cmp.Or(strings.Join(slices.DeleteFunc(facts, func(s string) bool { return s == "" }), ", "), "nothing more is known")
}

// Catalog prints boards and the cross-flashes reported for them.
func (p *Printer) Catalog(entries []psid.Entry, reports []psid.CrossFlash) {
	const width = 18
	for _, entry := range entries {
		p.field(width, cmp.Or(entry.PSID, "(PSID unknown)"), entry.String())
		p.hanging(span{plain, pad("", width)}, span{faint, entryPhrase(entry)})
	}
	if len(reports) == 0 {
		return
	}
	if len(entries) > 0 {
		p.Blank()
	}
	p.line(span{strong, "Cross-flashes that others reported"})
	name := func(side string) string {
		if entry, ok := psid.Lookup(side); ok && entry.Part != "" {
			return side + ", " + entry.Part
		}
		return side
	}
	for _, report := range reports {
		p.hanging(span{plain, "  "}, span{plain, name(report.From) + " -> " + name(report.To)})
		p.hanging(span{plain, "    "}, span{choose(report.Outcome == psid.Works, good, caution), report.Report})
	}
}
