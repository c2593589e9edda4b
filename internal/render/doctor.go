package render

import (
	"cmp"
	"fmt"
	"strings"

	"fwkit/internal/card"
	"fwkit/internal/compare"
	"fwkit/internal/doctor"
	"fwkit/internal/finding"
	"fwkit/internal/prose"
)

// addressWidth fits a PCI address.
const addressWidth = 14

// Devices lists the machine's adapters.
func (p *Printer) Devices(inventory doctor.Inventory) {
	switch {
	case len(inventory.Devices) > 0:
	case inventory.CanList:
		p.Paragraph("This machine has no Mellanox card and no other RDMA device. If one should be there, " +
			"check that it sits well in its slot, and run `fwkit doctor`.")
	default:
		p.Paragraph("fwkit cannot list cards here, because this system does not list its PCI devices in /sys. " +
			"Give -d the name that mstflint takes for your card.")
	}
	for _, device := range inventory.Devices {
		p.device(device)
	}
}

func (p *Printer) device(d doctor.Device) {
	title := d.Kind
	if d.Name != "" && d.Address != "" {
		title += " (" + d.Name + ")"
	}
	name := pad(cmp.Or(d.Address, d.Name), addressWidth)
	switch {
	case !d.Ours:
		p.hanging(span{faint, name}, span{faint, title + ": fwkit leaves it alone"})
		return
	case d.Recovery:
		p.line(span{strong, name}, span{strong, title}, span{danger, ", in flash recovery; run `fwkit doctor`"})
		return
	}
	p.line(span{strong, name}, span{strong, title})
	detail := func(text string) { p.field(addressWidth, "", text) }
	if d.PSID == "" {
		detail("The PSID is unknown; `fwkit doctor` says why.")
	} else {
		detail(d.PSID + ", " + cmp.Or(d.Board, "not in the catalog"))
	}
	if d.LaterFirmware != "" {
		detail(fmt.Sprintf("firmware %s; the latest known is %s", d.Firmware, d.LaterFirmware))
	} else if d.Firmware != "" {
		detail("firmware " + d.Firmware)
	}
	for _, port := range d.Ports {
		detail(portState(port))
	}
	p.Steps("  ", d.Next)
}

func portState(port card.Port) string {
	state := fmt.Sprintf("port %d: %s, %s, %s", port.Number, port.LinkLayer, port.State, port.Physical)
	if port.HasLink() {
		state += ", " + port.Rate
	}
	return state
}

// Diagnosis prints the doctor's findings.
func (p *Printer) Diagnosis(r doctor.Report) {
	cards := cmp.Or(strings.Join(r.Devices, ", "), "none")
	p.Paragraph(fmt.Sprintf("Release of mstflint: %s. Cards: %s.", cmp.Or(r.Release, "unknown"), cards))
	for _, f := range r.Findings {
		p.Blank()
		p.doctorFinding(f)
	}
	if !r.OK {
		return
	}
	p.Blank()
	if len(r.Findings) == 0 {
		p.line(span{good, "No problem found."})
	} else {
		p.line(span{good, "Nothing is broken. See the " + prose.Plural(len(r.Findings), "note") + " above."})
	}
}

func (p *Printer) doctorFinding(f finding.Finding) {
	kind := span{caution, "note "}
	if f.Severity == finding.Error {
		kind = span{danger, "problem "}
	}
	where := ""
	if f.Where.Device != "" {
		where = " on " + f.Where.Device
	}
	p.line(kind, span{strong, string(f.Check)}, span{plain, where})
	p.hanging(span{plain, "  "}, span{plain, f.Message})
	if len(f.Keys) > 0 {
		p.line(span{faint, "    " + pad("key", keyWidth) + "board -> firmware"})
	}
	for _, row := range compare.Rows(f.Keys, true) {
		p.line(span{plain, "    " + pad(row.Label, keyWidth) + shown(row.Old) + " -> " + shown(row.New)})
	}
	p.Steps("  ", f.Next)
}
