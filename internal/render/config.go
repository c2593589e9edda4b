package render

import (
	"fmt"
	"slices"

	"fwkit/internal/card/config"
	"fwkit/internal/prose"
	"fwkit/internal/stored"
)

const settingWidth = 28

// StoredSettings prints what is stored on a card, and what its ports will offer with that.
func (p *Printer) StoredSettings(report config.Report) {
	p.storedTable("Settings of "+report.Device, report.Stored, report.Settings.Values())
	if report.Offer != nil {
		p.settingRow("The ports will offer", report.Offer.String())
	}
}

// storedTable has the settings that fwkit can change, in everyday words, and of the others those that are stored.
func (p *Printer) storedTable(title string, table stored.Table, nextBoot stored.Values) {
	const column = 14
	cell := func(values stored.Values, name stored.Name, otherwise string) string {
		if values.Has(name) {
			return pad(config.Meaning(name, values[name]), column)
		}
		return pad(otherwise, column)
	}
	names := table.Stored.Names()
	for _, label := range slices.Backward(config.Labels()) {
		names = slices.DeleteFunc(names, func(name stored.Name) bool { return name == label.Name })
		if nextBoot.Has(label.Name) || table.Stored.Has(label.Name) {
			names = slices.Insert(names, 0, label.Name)
		}
	}
	p.line(span{strong, pad(title, settingWidth+2) + pad("Next boot", column) + pad("Stored", column) + "Image's default"})
	for _, name := range names {
		p.line(span{plain, "  " + pad(settingLabel(name), settingWidth) + cell(nextBoot, name, "-") +
			cell(table.Stored, name, choose(table.Stored == nil, unknown, "-")) + cell(table.Defaults, name, "-")})
	}
	if table.Unnamed > 0 {
		p.settingRow("Also stored", prose.Plural(table.Unnamed, "record")+" that fwkit has no name for")
	}
	switch {
	case table.Status == stored.Nothing:
		p.hanging(span{plain, "  "}, span{plain, "Nothing is stored."})
	case table.Remark != "":
		p.hanging(span{plain, "  "}, span{caution, "Note that " + table.Remark + "."})
	}
}

func (p *Printer) settingRow(label, value string) {
	p.hanging(span{plain, "  " + pad(label, settingWidth)}, span{plain, value})
}

// ConfigPlan prints the changes that are about to be stored.
func (p *Printer) ConfigPlan(report config.Report) {
	p.settingChanges("Changes on "+report.Device, report)
	if report.Offer != nil {
		p.settingRow("The ports will offer", report.Offer.String())
	}
	p.Notes(report.Notes)
	p.Blank()
}

func (p *Printer) settingChanges(title string, report config.Report) {
	p.line(span{strong, title})
	if report.Resets {
		p.hanging(span{plain, "  "}, span{plain, "All stored settings are forgotten."})
	}
	for _, change := range report.Changes {
		p.settingRow(settingLabel(change.Name), meaning(change.Name, change.Old)+" -> "+meaning(change.Name, change.New))
	}
}

func meaning(name stored.Name, value *int) string {
	if value == nil {
		return "the image's default"
	}
	return config.Meaning(name, *value)
}

func settingLabel(name stored.Name) string {
	for _, label := range config.Labels() {
		if label.Name == name {
			return label.Text
		}
	}
	return string(name)
}

// ConfigOutcome prints how a change of the stored settings ended, and what to do next.
func (p *Printer) ConfigOutcome(report config.Report) {
	if report.Backup != "" {
		p.line(span{plain, "The old settings are saved with " + report.Backup})
	}
	p.settingsState(report)
	p.Steps("", report.Next)
}

func (p *Printer) settingsState(report config.Report) {
	switch report.State {
	case config.UpToDate:
		p.Paragraph("The card has these settings already, and is left alone.")
		p.Notes(report.Notes)
	case config.Stored:
		p.line(span{good, "The settings are stored, and read back as wanted."})
	case config.Partial:
		now := report.Settings.Values()
		for _, change := range report.Changes {
			isStored := now.Has(change.Name) == (change.New != nil) && (change.New == nil || now[change.Name] == *change.New)
			status := choose(isStored, "stored", "not stored")
			p.settingRow(settingLabel(change.Name), fmt.Sprintf("%s: %s", meaning(change.Name, change.New), status))
		}
		p.Notes(report.Notes)
	}
}
