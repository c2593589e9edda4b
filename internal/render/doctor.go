package render

import (
	"cmp"
	"fmt"
	"strings"

	"fwkit/internal/compare"
	"fwkit/internal/doctor"
	"fwkit/internal/finding"
	"fwkit/internal/prose"
	"fwkit/internal/system"
	"fwkit/psid"
)

// Devices lists the machine's adapters.
func (p *Printer) Devices(inventory doctor.Inventory) {
	switch {
	case len(inventory.Devices) > 0:
	case inventory.CanList:
		p.Paragraph("This machine has no Mellanox card and no other RDMA device. If one should be there, " +
			"check that it sits well in its slot, and run `fwkit doctor`.")
	default:
		p.Paragraph("fwkit cannot list cards on this system. " + system.Current().HowToName())
	}
	if len(inventory.Devices) == 0 {
		return
	}
	rows := [][]string{{"Device", "Board", "PSID", "Firmware", "Latest", "Ports"}}
	var next []finding.Step
	for _, d := range inventory.Devices {
		rows = append(rows, deviceRow(d))
		next = append(next, d.Next...)
	}
	p.columns(rows)
	if len(next) > 1 {
		next = []finding.Step{finding.Target{}.Suggest("To update them:", "apply", "--all", "--want", "latest").AsRoot()}
	}
	if len(next) > 0 {
		p.Blank()
		p.Steps("", next)
	}
}

func deviceRow(d doctor.Device) []string {
	name := cmp.Or(d.Address, d.Name)
	switch {
	case !d.Ours:
		return []string{
			name,
			d.Kind + choose(d.Name == name || d.Name == "", "", " ("+d.Name+")") + ": fwkit leaves it alone",
		}
	case d.Recovery:
		return []string{name, d.Kind + ", in flash recovery; run `fwkit doctor`"}
	case d.PSID == "":
		return []string{name, d.Kind + ", whose PSID is unknown; `fwkit doctor` says why"}
	}
	board := d.Kind
	if entry, _ := psid.Lookup(d.PSID); entry.Part != "" && entry.Name() != d.PSID {
		board = entry.Name()
	}
	var ports []string
	for _, port := range d.Ports {
		ports = append(ports, choose(port.IsInfiniBand(), "ib", "eth")+choose(port.HasLink(), " up", ""))
	}
	running := cmp.Or(strings.Join(ports, ", "), choose(d.IsPassedThrough(), d.Driver, "no driver"))
	return []string{name, board, d.PSID, d.Firmware, cmp.Or(d.LatestFirmware, unknown), running}
}

// columns prints rows under the first. The last cell of a row may run on, so a short row can hold a sentence.
func (p *Printer) columns(rows [][]string) {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row[:len(row)-1] {
			widths[i] = max(widths[i], len(cell)+1)
		}
	}
	for number, row := range rows {
		lead := ""
		for i, cell := range row[:len(row)-1] {
			lead += pad(cell, widths[i])
		}
		style := choose(number == 0, strong, plain)
		p.hanging(span{style, lead}, span{style, row[len(row)-1]})
	}
}

// Diagnosis prints the doctor's findings.
func (p *Printer) Diagnosis(r doctor.Report) {
	cards := cmp.Or(strings.Join(r.Devices, ", "), "none")
	p.Paragraph(fmt.Sprintf("Release of mstflint: %s. Cards: %s.", cmp.Or(r.Release, "unknown"), cards))
	if len(r.Verified) > 0 {
		p.Paragraph("The flash was read and verified on " + strings.Join(r.Verified, ", ") + ".")
	}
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
