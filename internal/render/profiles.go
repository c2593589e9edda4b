package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/offer"
	"fwkit/internal/prose"
	"fwkit/internal/source"
	"fwkit/profiles"
)

// Profiles lists the built-in boards and patches.
func (p *Printer) Profiles(boards []source.Summary, patches []profiles.Patch) {
	const width = 23
	p.line(span{strong, "Vendor boards"}, span{plain, ", to compare with: fwkit diff IMAGE NAME"})
	for _, board := range boards {
		protocols := choose(board.InfiniBand, "VPI", "Ethernet")
		p.field(width, "  "+board.Name, fmt.Sprintf("%s, %s, %s", board.PSID, portsPhrase(board), protocols))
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
	p.field(labelWidth, "Ports", portsPhrase(board))
	p.field(labelWidth, "InfiniBand", infiniBandPhrase(board))
	p.field(labelWidth, "Ethernet", ethernetPhrase(board))
	p.field(labelWidth, "Settings", fmt.Sprintf("%s, from firmware %s; `fwkit ini %s` prints them",
		prose.Plural(keys, "key"), board.Firmware, board.Name))
}

// PatchProfile prints a patch's description and settings.
func (p *Printer) PatchProfile(patch profiles.Patch) {
	const width = 10
	p.field(width, "Patch", patch.Name)
	p.field(width, "Purpose", patch.Purpose)
	p.field(width, "Suits", suitsPhrase(patch))
	p.field(width, "Promises", strings.Join(prose.Words(patch.Promises), ", "))
	p.field(width, "Evidence", patch.Evidence)
	p.field(width, "Advice", patch.Advice)
	p.Blank()
	for _, s := range patch.Settings {
		remark := choose(slices.Contains(patch.DefaultWillDo, s.Key), "  (or the vendor's default)", "")
		p.line(span{plain, fmt.Sprintf("  [%s] %s = %s", s.Section, s.Key, s.Value)}, span{faint, remark})
	}
	if slices.Contains(patch.Promises, offer.InfiniBand) {
		p.Blank()
		p.Paragraph("It also gives InfiniBand the board's own Ethernet lane polarity. " +
			"On a board without the tuning for FDR, it stops at QDR.")
	}
}

func suitsPhrase(patch profiles.Patch) string {
	switch {
	case patch.Base != "":
		return "only the stock image of " + strings.ToUpper(patch.Base)
	case len(patch.Connectors) > 0:
		return "boards with " + strings.Join(patch.Connectors, " or ") + " ports"
	}
	return "any board"
}

func shown(value inicfg.Value) string { return cmp.Or(string(value), "(not set)") }
