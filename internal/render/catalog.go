package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/prose"
	"fwkit/internal/source"
	"fwkit/profiles"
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

// Profiles lists the built-in boards and patches.
func (p *Printer) Profiles(boards []source.Summary, patches []profiles.Patch) {
	const width = 21
	p.line(span{strong, "Vendor boards"}, span{plain, ", to compare with: fwkit diff IMAGE NAME"})
	for _, board := range boards {
		p.field(width, "  "+board.Name, fmt.Sprintf("%s, %s, %s", board.PSID, portsPhrase(board.Traits), choose(board.InfiniBand, "VPI", "Ethernet")))
	}
	p.Blank()
	p.line(span{strong, "Curated patches"}, span{plain, ", to apply: fwkit patch IMAGE --profile NAME"})
	for _, patch := range patches {
		p.field(width, "  "+patch.Name, patch.Purpose)
	}
	p.Blank()
	p.line(span{faint, "`fwkit profiles NAME` shows one in full."})
}

// Board prints a built-in board.
func (p *Printer) Board(board source.Summary, keys int) {
	p.field(labelWidth, "Board", board.Board)
	p.field(labelWidth, "PSID", board.PSID)
	p.field(labelWidth, "Chip", string(board.Chip))
	p.field(labelWidth, "Ports", portsPhrase(board.Traits))
	p.field(labelWidth, "InfiniBand", infiniBandPhrase(board))
	p.field(labelWidth, "Ethernet", ethernetPhrase(board.Traits))
	p.field(labelWidth, "Settings", fmt.Sprintf("%s, from firmware %s; `fwkit ini %s` prints them", prose.Plural(keys, "key"), board.Firmware, board.Name))
}

// PatchProfile prints a patch's description and settings.
func (p *Printer) PatchProfile(patch profiles.Patch) {
	const width = 10
	p.field(width, "Patch", patch.Name)
	p.field(width, "Purpose", patch.Purpose)
	p.field(width, "Suits", choose(len(patch.Connectors) == 0, "any board", "boards with "+strings.Join(patch.Connectors, " or ")+" ports"))
	p.field(width, "Evidence", patch.Evidence)
	p.field(width, "Advice", patch.Advice)
	p.Blank()
	for _, s := range patch.Settings {
		remark := choose(slices.Contains(patch.DefaultWillDo, s.Key), "  (or the vendor's default)", "")
		p.line(span{plain, fmt.Sprintf("  [%s] %s = %s", s.Section, s.Key, s.Value)}, span{faint, remark})
	}
}

func shown(value inicfg.Value) string { return cmp.Or(string(value), "(not set)") }
