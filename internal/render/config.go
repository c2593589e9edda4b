package render

import (
	"fmt"
	"maps"
	"slices"

	"fwkit/internal/card/config"
)

const settingWidth = 28

// StoredSettings prints what mstconfig has stored on a card: first the settings that fwkit
// can change, in everyday words, and then the others as mstconfig shows them.
func (p *Printer) StoredSettings(report config.Report) {
	p.line(span{strong, "Settings of " + report.Device + " for the next boot"})
	others := maps.Clone(report.Settings)
	for _, label := range config.Labels() {
		if value, shown := report.Settings.Number(label.Name); shown {
			p.settingRow(label.Text, config.Meaning(label.Name, value))
			delete(others, label.Name)
		}
	}
	_, hasPortTypes := report.Settings["LINK_TYPE_P1"]
	if !hasPortTypes {
		p.settingRow("Port type", "not a setting of this firmware")
	} else if report.Offer != nil {
		p.settingRow("The ports will offer", report.Offer.String())
	}
	if len(others) == 0 {
		return
	}
	p.Blank()
	p.line(span{strong, "Other settings of mstconfig"})
	for _, name := range slices.Sorted(maps.Keys(others)) {
		p.settingRow(name, others[name])
	}
}

func (p *Printer) settingRow(label, value string) {
	p.hanging(span{plain, "  " + pad(label, settingWidth)}, span{plain, value})
}

// ConfigPlan prints the changes that are about to be stored.
func (p *Printer) ConfigPlan(report config.Report) {
	p.line(span{strong, "Changes on " + report.Device})
	if report.Resets {
		p.hanging(span{plain, "  "}, span{plain, "All stored settings are reset, also those that mstconfig does not show."})
	}
	for _, change := range report.Changes {
		before := config.Meaning(change.Name, change.Old)
		after := config.Meaning(change.Name, change.New)
		p.settingRow(settingLabel(change.Name), before+" -> "+after)
	}
	if report.Offer != nil {
		p.settingRow("The ports will offer", report.Offer.String())
	}
	p.Notes(report.Notes)
	p.Blank()
}

func settingLabel(name string) string {
	for _, label := range config.Labels() {
		if label.Name == name {
			return label.Text
		}
	}
	return name
}

// ConfigOutcome prints how a change of the stored settings ended, and what to do next.
func (p *Printer) ConfigOutcome(report config.Report) {
	switch report.State {
	case config.UpToDate:
		p.Paragraph("The card has these settings already, and is left alone.")
		p.Notes(report.Notes)
	case config.Stored:
		p.line(span{good, "The settings are stored, and read back as wanted."})
	case config.Partial:
		for _, change := range report.Changes {
			value, shown := report.Settings.Number(change.Name)
			status := choose(shown && value == change.New, "stored", "not stored")
			p.settingRow(settingLabel(change.Name), fmt.Sprintf("%s: %s", config.Meaning(change.Name, change.New), status))
		}
		p.Notes(report.Notes)
	}
	p.Steps("", report.Next)
}
