// Package config shows and changes the settings that mstconfig stores on a card. They lie
// outside the firmware image, survive a burn, and override the image's own settings.
//
// NewPlan turns a Request into calls of mstconfig and changes nothing, and Plan.Apply makes the calls.
// PortChoice serves other commands.
package config

import (
	"context"
	"errors"
	"slices"

	"fwkit/internal/card"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/offer"
	"fwkit/internal/stored"
	"fwkit/psid"
)

// Open claims a card, and reads its settings and its image. It is not an error that mstconfig fails, or
// that access has no Tool, because the driver can still choose the port types.
func Open(ctx context.Context, access card.Access) (*card.Session, error) {
	if access.Tool.Path == "" {
		state := access.Unread(ctx)
		state.Err = errors.New("mstflint, which includes mstconfig, is not installed")
		state.SettingsErr = state.Err
		return &card.Session{State: state}, state.Adapter.CheckOurs(state.Device)
	}
	session, err := access.Open(ctx)
	if err != nil {
		return nil, err
	}
	_ = session.Read(ctx, card.ToLook) // Without the image, a plan says that it is not checked.
	session.ReadSettings(ctx)
	if ctx.Err() != nil {
		session.Close()
		return nil, context.Cause(ctx)
	}
	return session, nil
}

// target is the card that a plan is for.
type target struct{ card.State }

// settings returns what the card will boot with, or nil if mstconfig cannot be used.
func (c target) settings() mstflint.Settings {
	return c.withTrueSizes(c.Settings, c.Stored, c.StoredErr)
}

// offerWith applies the firmware's rules to the card's image and the port types among some values.
func (c target) offerWith(wanted values) offer.Offer {
	var types []stored.PortType
	for _, name := range portSettings(c.Settings, linkTypeName) {
		types = append(types, stored.PortTypeOf(wanted[name]))
	}
	return offer.ByRules(c.Firmware).WithStored(stored.OfPortTypes(types...))
}

// isEthernetOnly asks the image, or the catalog if the image cannot be read. It is false for a card
// that runs InfiniBand all the same, because of a patch or a type that was stored earlier.
func (c target) isEthernetOnly() bool {
	if slices.ContainsFunc(c.Adapter.Ports, card.Port.IsInfiniBand) {
		return false
	}
	if c.Firmware != nil {
		return offer.ByRules(c.Firmware).All(func(port offer.Port) bool { return port.InfiniBand == offer.No })
	}
	board, _ := psid.Lookup(c.Adapter.PSID)
	return board.Protocol == psid.Ethernet
}

// portCount assumes two ports if nothing shows it. mstconfig does not: it offers both on every card.
func (c target) portCount() int {
	switch {
	case c.Firmware != nil && c.Firmware.PortCount() > 0:
		return c.Firmware.PortCount()
	case len(c.Adapter.Ports) > 0:
		return len(c.Adapter.Ports)
	default:
		return maxPorts
	}
}
