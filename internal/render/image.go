package render

import (
	"cmp"
	"fmt"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/inspect"
	"fwkit/internal/prose"
)

// Info prints what an image is.
func (p *Printer) Info(d inspect.Image) {
	const width = 17
	row := func(label, value string) { p.field(width, label, value) }
	p.line(span{strong, d.Name})
	if d.Sample {
		p.line(span{caution, "This is " + sampleNote + "."})
	}
	p.Blank()
	row("Board", cmp.Or(d.Board, unknown))
	row("Description", d.Description)
	row("PSID", cmp.Or(d.PSID, "none"))
	row("Chip", fmt.Sprintf("%s, device id %d (%#x)", d.Summary.Chip, d.DeviceID, d.DeviceID))
	row("Ports", portsPhrase(d.Traits))
	row("InfiniBand", infiniBandPhrase(d.Summary))
	row("Ethernet", ethernetPhrase(d.Traits))
	if d.Catalog != nil {
		row("Catalog", d.Catalog.String()+"; "+entryPhrase(*d.Catalog))
	} else {
		row("Catalog", "this PSID is not listed")
	}
	p.Blank()
	row("Firmware", d.Version.String())
	row("Release date", d.ReleaseDate)
	row("Product version", d.ProductVersion)
	row("ROM", romPhrase(d))
	p.identity(width, d.Identity)
	row("VSD", cmp.Or(d.VSD, "(empty)"))
	p.Blank()
	row("Image", fmt.Sprintf("%s, %d bytes, %s", d.Format, d.Size, choose(d.Failsafe, "failsafe", "not failsafe")))
	row("Silicon", prose.Join(d.Hardware, ", "))
	row("MIC version", d.MICVersion)
	row("Min FIT version", d.MinFITVersion)
	row("Config sectors", fmt.Sprint(d.ConfigSectors)+choose(d.ConfigPad != 0, fmt.Sprint(", pad ", d.ConfigPad), ""))
	row("PRS name", d.PRSName)
	if d.AccessKey != nil {
		row("HW access key", choose(*d.AccessKey, "enabled", "disabled"))
	}
	row("INI text", choose(d.HasText, locatedPhrase(d.Keys, d.Located), "none"))
	row("Text-only", prose.Some(d.TextOnly, 20))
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

func locatedPhrase(keys, located int) string {
	return fmt.Sprintf("%s, %d located in the compiled settings", prose.Plural(keys, "key"), located)
}

// Verdict prints the outcome of verifying one image.
func (p *Printer) Verdict(r inspect.Report) {
	errors, drifts := 0, false
	for _, finding := range r.Problems {
		if finding.Severity == inspect.Error {
			errors++
		}
		drifts = drifts || finding.Kind == inspect.Drift
	}
	verdict := span{good, "OK"}
	if !r.OK {
		verdict = span{danger, "FAILED"}
	}
	var details []string
	if errors > 0 {
		details = append(details, prose.Plural(errors, "error"))
	}
	if warnings := len(r.Problems) - errors; warnings > 0 {
		details = append(details, prose.Plural(warnings, "warning"))
	}
	if errors == 0 && !drifts {
		details = append(details, choose(r.Located > 0, fmt.Sprintf("%d of %d keys located, all agree", r.Located, r.Keys), "no key located"))
	}
	if r.Sample {
		details = append(details, "a sample")
	}
	p.line(span{plain, r.Name + ": "}, verdict, span{plain, " (" + strings.Join(details, "; ") + ")"})
	for _, finding := range r.Problems {
		lead := fmt.Sprintf("  %-7s 0x%06x  ", finding.Severity, finding.Offset)
		p.hanging(span{choose(finding.Severity == inspect.Error, danger, caution), lead}, span{plain, finding.Message})
	}
}

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
