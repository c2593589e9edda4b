package config

import (
	"fmt"
	"maps"
	"slices"

	"fwkit/internal/card/mstflint"
	"fwkit/internal/offer"
	"fwkit/internal/prose"
	"fwkit/internal/stored"
)

// Request is what the user wants stored. What it leaves out stays as it is.
type Request struct {
	// PortTypes has one type for all ports, or one for each.
	PortTypes []stored.PortType
	// VFs is the number of virtual functions. 0 turns SR-IOV off.
	VFs     *int
	BootROM *bool
	// Saved are the settings of a backup. The fields above override them.
	Saved mstflint.Settings
	// Reset forgets all stored settings. It goes with none of the fields above.
	Reset bool
}

// IsEmpty reports a request that changes nothing.
func (r Request) IsEmpty() bool {
	return r.PortTypes == nil && r.VFs == nil && r.BootROM == nil && r.Saved == nil && !r.Reset
}

// PortCountError reports more port types than the card has ports.
type PortCountError struct{ Types, Ports int }

func (e *PortCountError) Error() string {
	return fmt.Sprintf("%d port types were given, but the card has %s; give one type, or one for each port",
		e.Types, prose.Plural(e.Ports, "port"))
}

// typesForEachPort repeats a single type for all ports.
func (r Request) typesForEachPort(ports int) ([]stored.PortType, error) {
	switch len(r.PortTypes) {
	case 0, ports:
		return r.PortTypes, nil
	case 1:
		return slices.Repeat(r.PortTypes, ports), nil
	default:
		return nil, &PortCountError{Types: len(r.PortTypes), Ports: ports}
	}
}

// wantSaved takes those of a backup's settings that the running firmware has.
func (p *Plan) wantSaved() {
	var skipped []string
	saved := valuesOf(p.request.Saved)
	for _, name := range slices.Sorted(maps.Keys(saved)) {
		if _, shown := p.wanted[name]; shown {
			p.wanted[name] = saved[name]
		} else {
			skipped = append(skipped, name)
		}
	}
	if skipped != nil {
		p.note("The running firmware does not have these settings of the backup, so they are left out: %s.",
			prose.Some(skipped, 6))
	}
}

func (p *Plan) wantPortTypes() error {
	if p.portTypes == nil {
		return nil
	}
	names := portSettings(p.card.Settings, linkTypeName)
	if names == nil {
		return p.explainFixedPortType()
	}
	for i, name := range names {
		// The firmware also looks at the second type on a card with one port.
		p.wanted[name] = p.portTypes[min(i, len(p.portTypes)-1)].Number()
	}
	return nil
}

func (p *Plan) wantBootROM() error {
	on := p.request.BootROM
	if on == nil {
		return nil
	}
	names := portSettings(p.card.Settings, bootROMName)
	if names == nil {
		return refuse("the running firmware does not offer a setting for the boot ROM", p.planStep(offer.NoROM))
	}
	for _, name := range names {
		p.wanted[name] = 0
		if *on {
			p.wanted[name] = 1
		}
	}
	if *on && p.card.Firmware != nil && p.card.Firmware.Image.ROM() == nil {
		p.note("The card's image has no boot ROM, so there is nothing for this setting to turn on.")
	}
	return nil
}
