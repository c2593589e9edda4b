package config

import (
	"fmt"
	"slices"

	"fwkit/internal/card/backup"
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
	Saved *backup.Settings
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

func (p *Plan) wantReset() error {
	if p.request.Reset {
		p.Wanted = stored.Records{}
	}
	return nil
}

func (p *Plan) wantSaved() error {
	saved := p.request.Saved
	if saved == nil {
		return nil
	}
	if records, areWhole := saved.Records(); areWhole {
		p.Wanted = records
		return nil
	}
	// The table has the defaults mixed in, and lacks what the firmware of that time was hiding.
	// So only a value that is known to be different now is put back.
	changes := only(saved.Mstconfig.Values().Beyond(p.after()), p.after().Names()...)
	if changes.Has(stored.LinkType.OfPort(2)) {
		first := stored.LinkType.OfPort(1)
		changes[first] = p.after().With(changes)[first]
	}
	p.want(changes)
	if changes.Has(stored.SRIOVOn) || changes.Has(stored.VFs) || changes.Has(stored.LogBAR) {
		p.dropSizesThatAreDefaults()
	}
	if _, isTrapped := p.portTrap(); isTrapped {
		p.Wanted = p.Wanted.Without(stored.LinkTypes(stored.Auto).Names()...)
		p.note("The stored port types are cleared, because this firmware does not offer them by itself.")
	}
	return nil
}

// dropSizesThatAreDefaults also reaches the sizes of a card that left the factory over the limit.
// mstconfig does not store those.
func (p *Plan) dropSizesThatAreDefaults() {
	names := []stored.Name{stored.SRIOVOn, stored.VFs, stored.LogBAR}
	if len(only(p.after(), names...).Beyond(p.defaults)) == 0 {
		p.Wanted = p.Wanted.Without(names...)
	}
}

func (p *Plan) wantPortTypes() error {
	if p.portTypes == nil {
		return nil
	}
	if !p.card.Stored.Seen() && !p.before().Has(stored.LinkType.OfPort(1)) {
		return p.refuseWithOtherWays("the running firmware hides the port types from mstconfig, and " +
			p.card.Stored.Remark())
	}
	isFixed := func(types [stored.MaxPorts]stored.PortType) bool {
		return slices.ContainsFunc(types[:], stored.PortType.IsFixed)
	}
	wanted := stored.LinkTypes(p.portTypes...)
	hasNoChoice := p.card.Firmware != nil && offer.ByRules(p.card.Firmware).Configurable == offer.No
	switch {
	case isFixed(p.Wanted.PortTypes()):
		p.want(wanted)
	case hasNoChoice:
		p.note("This firmware has only one protocol, so there is no port type to store.")
	case slices.ContainsFunc(p.portTypes, stored.PortType.IsFixed):
		p.want(wanted)
	}
	return nil
}

func (p *Plan) wantBootROM() error {
	on := p.request.BootROM
	if on == nil {
		return nil
	}
	value := 0
	if *on {
		value = 1
	}
	now := p.after()
	if !now.Has(stored.BootROM.OfPort(1)) {
		return refuse("this firmware's other settings for the boot ROM are not known, and are stored with this one",
			p.planStep(offer.NoROM))
	}
	for port := 1; port <= stored.MaxPorts; port++ {
		if name := stored.BootROM.OfPort(port); now.Has(name) && now[name] != value {
			p.want(stored.Values{name: value})
		}
	}
	if *on && p.card.Firmware != nil && p.card.Firmware.Image.ROM() == nil {
		p.note("The card's image has no boot ROM, so there is nothing for this setting to turn on.")
	}
	return nil
}
