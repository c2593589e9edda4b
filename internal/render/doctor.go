package render

import (
	"cmp"
	"fmt"
	"strings"

	"fwkit/internal/card"
	"fwkit/internal/card/doctor"
	"fwkit/internal/compare"
)

// Adapters lists the machine's adapters.
func (p *Printer) Adapters(adapters []card.Adapter) {
	const width = 14
	if len(adapters) == 0 {
		p.Paragraph("No adapter shows in sysfs, which only Linux has. -d takes any name that mstflint does.")
	}
	for _, a := range adapters {
		title := a.Kind + choose(a.Name != "" && a.Address != "", " ("+a.Name+")", "")
		if !a.Ours {
			p.hanging(span{faint, pad(cmp.Or(a.Address, a.Name), width)}, span{faint, title + ": not ours, never touched"})
			continue
		}
		p.line(span{strong, pad(a.Address, width)}, span{strong, title}, span{danger, choose(a.Recovery, ", in flash recovery; see `fwkit doctor`", "")})
		if !a.Recovery {
			p.field(width, "", choose(a.PSID == "", "PSID unknown; run as root, with mstflint installed", a.PSID+", "+cmp.Or(a.Board, "not in the catalog")))
			p.field(width, "", choose(a.Firmware == "", "", "firmware "+a.Firmware))
		}
		for _, port := range a.Ports {
			p.field(width, "", fmt.Sprintf("port %d: %s, %s, %s%s", port.Number, port.LinkLayer, port.State, port.Physical, choose(port.Physical == "LinkUp", ", "+port.Rate, "")))
		}
	}
}

// Diagnosis prints the doctor's findings.
func (p *Printer) Diagnosis(r doctor.Report) {
	p.Paragraph(fmt.Sprintf("mstflint %s; %s", cmp.Or(r.Release, "not found"), cmp.Or(strings.Join(r.Devices, ", "), "no card")))
	for _, f := range r.Findings {
		p.Blank()
		p.line(choose(f.Problem, span{danger, "problem "}, span{caution, "note "}), span{strong, f.Name}, span{plain, choose(f.Device == "", "", " on "+f.Device)})
		p.hanging(span{plain, "  "}, span{plain, f.Cause})
		if len(f.Suspects) > 0 {
			p.line(span{faint, "    " + pad("key", keyWidth) + "board -> firmware"})
		}
		for _, row := range compare.Rows(f.Suspects, true) {
			p.line(span{plain, "    " + pad(row.Label, keyWidth) + shown(row.Old) + " -> " + shown(row.New)})
		}
		p.Steps("  ", f.Fix)
	}
	if r.OK {
		p.Blank()
		p.line(span{good, "No problem found."})
	}
}
