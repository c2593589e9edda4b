package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/finding"
	"fwkit/internal/firmware"
	"fwkit/internal/inspect"
	"fwkit/internal/prose"
	"fwkit/internal/stored"
)

const infoWidth = 17

// Info prints what an image is.
func (p *Printer) Info(d inspect.Image) {
	p.line(span{strong, d.Name})
	if d.Sample {
		p.line(span{caution, "This is " + sampleNote + "."})
	}
	p.Blank()
	p.infoOfBoard(d)
	p.Blank()
	p.infoOfFirmware(d)
	p.Blank()
	p.infoOfFile(d)
	if d.Stored == nil {
		return
	}
	p.Blank()
	if d.Stored.Status != stored.Present {
		p.infoRow("Stored settings", cmp.Or(d.Stored.Remark, "none"))
		return
	}
	p.storedTable("Stored settings", *d.Stored, d.NextBoot)
	p.settingRow("The ports will offer", d.OfferWithStored)
}

func (p *Printer) infoRow(label, value string) { p.field(infoWidth, label, value) }

func (p *Printer) infoOfBoard(d inspect.Image) {
	p.infoRow("Board", cmp.Or(d.Board, unknown))
	p.infoRow("Description", d.Description)
	p.infoRow("PSID", cmp.Or(d.PSID, "none"))
	p.infoRow("Chip", fmt.Sprintf("%s, device id %d (%#x)", d.Summary.Chip, d.DeviceID, d.DeviceID))
	p.infoRow("Ports", portsPhrase(d.Summary))
	p.infoRow("Protocols", d.Offer.String())
	p.infoRow("InfiniBand", infiniBandPhrase(d.Summary))
	p.infoRow("Ethernet", ethernetPhrase(d.Summary))
	p.infoRow("Module power", modulePowerPhrase(d.Summary))
	p.infoRow("SR-IOV", sriovPhrase(d.Offer))
	p.infoRow("Wiring", wiringPhrase(d.Wiring))
	if d.Catalog != nil {
		p.infoRow("Catalog", d.Catalog.String()+"; "+entryPhrase(*d.Catalog))
	} else {
		p.infoRow("Catalog", "this PSID is not listed")
	}
}

func (p *Printer) infoOfFirmware(d inspect.Image) {
	p.infoRow("Firmware", d.Version.String())
	p.infoRow("Release date", d.ReleaseDate)
	p.infoRow("Product version", d.ProductVersion)
	p.infoRow("ROM", romPhrase(d))
	p.identity(infoWidth, d.Identity)
	p.infoRow("VSD", cmp.Or(d.VSD, "(empty)"))
}

func (p *Printer) infoOfFile(d inspect.Image) {
	p.infoRow("Image", fmt.Sprintf("%s, %d bytes, %s", d.Format, d.Size, choose(d.Failsafe, "failsafe", "not failsafe")))
	p.infoRow("Silicon", prose.Join(d.Hardware, ", "))
	p.infoRow("MIC version", d.MICVersion)
	p.infoRow("Min FIT version", d.MinFITVersion)
	padding := choose(d.ConfigPad != 0, fmt.Sprint(", pad ", d.ConfigPad), "")
	p.infoRow("Config sectors", fmt.Sprint(d.ConfigSectors)+padding)
	p.infoRow("PRS name", d.PRSName)
	if d.AccessKey != nil {
		p.infoRow("HW access key", choose(*d.AccessKey, "enabled", "disabled"))
	}
	p.infoRow("INI text", textPhrase(d))
	p.infoRow("Edited", choose(d.Edited && d.Maker != firmware.Patched, "fwkit has changed its settings", ""))
	p.infoRow("Text-only", prose.Some(d.TextOnly, 20))
	p.infoRow("Origin", d.OriginPhrase())
}

func romPhrase(d inspect.Image) string {
	return cmp.Or(prose.Join(d.ROMs, ", "), choose(d.HasROM, "present, with no version record", "none"))
}

func (p *Printer) identity(width int, identity fwimage.Identity) {
	if g := identity.GUIDs; identity.Blank {
		p.field(width, "GUIDs", "blank (ffffffffffffffff), to be set when it is burnt")
	} else {
		p.field(width, "GUIDs", fmt.Sprintf("%s node,   %s system", g[0], g[3]))
		p.field(width, "", fmt.Sprintf("%s port 1, %s port 2", g[1], g[2]))
	}
	p.field(width, "MACs", macsPhrase(identity))
}

func macsPhrase(identity fwimage.Identity) string {
	switch {
	case !identity.HasMACs:
		return "none"
	case identity.Blank:
		return "blank"
	}
	return fmt.Sprintf("%s port 1, %s port 2", identity.MACs[0], identity.MACs[1])
}

func textPhrase(d inspect.Image) string {
	switch {
	case d.TextUnreadable:
		return "cannot be read"
	case !d.HasText:
		return "none"
	}
	return fmt.Sprintf("%s, %d located in the compiled settings", prose.Plural(d.Keys, "key"), d.Located)
}

// Verdict prints the outcome of verifying one image.
func (p *Printer) Verdict(r inspect.Report) {
	verdict := choose(r.OK, span{good, "OK"}, span{danger, "FAILED"})
	p.line(span{plain, r.Name + ": "}, verdict, span{plain, " (" + verdictDetails(r) + ")"})
	for _, problem := range r.Problems {
		lead := fmt.Sprintf("  %-7s 0x%06x  ", problem.Severity, problem.Where.Offset)
		p.hanging(span{toneOfSeverity(problem.Severity), lead}, span{plain, problem.Message})
	}
	if r.Maker != "" && !r.Sample {
		p.hanging(span{plain, "  origin  "}, span{toneOfMaker(r.Maker), r.OriginPhrase()})
	}
}

func toneOfMaker(maker firmware.Maker) tone {
	return map[firmware.Maker]tone{firmware.ByVendor: good, firmware.Edited: danger}[maker]
}

func verdictDetails(r inspect.Report) string {
	var details []string
	errors := countSeverity(r.Problems, finding.Error)
	if errors > 0 {
		details = append(details, prose.Plural(errors, "error"))
	}
	if warnings := len(r.Problems) - errors; warnings > 0 {
		details = append(details, prose.Plural(warnings, "warning"))
	}
	drifts := slices.ContainsFunc(r.Problems, func(f finding.Finding) bool { return f.Check == inspect.Drift })
	switch {
	case errors > 0 || drifts:
	case r.Located > 0:
		details = append(details, fmt.Sprintf("%d of %d keys located, all agree", r.Located, r.Keys))
	default:
		details = append(details, "no key located")
	}
	if r.Sample {
		details = append(details, "a sample")
	}
	return strings.Join(details, "; ")
}

func countSeverity(findings []finding.Finding, severity finding.Severity) int {
	count := 0
	for _, f := range findings {
		if f.Severity == severity {
			count++
		}
	}
	return count
}

func toneOfSeverity(severity finding.Severity) tone {
	return choose(severity == finding.Error, danger, caution)
}

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
