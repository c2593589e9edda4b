// Package config shows and changes the settings that are stored on a card. They lie
// outside the firmware image, survive a burn, and override the image's own settings.
//
// NewPlan and PlanRestore work out the records that are wanted, and the way to write them. They change
// nothing. Plan.Apply does.
package config

import (
	"context"
	"errors"
	"slices"

	"fwkit/internal/card"
	"fwkit/internal/offer"
	"fwkit/internal/stored"
	"fwkit/psid"
)

// Open claims a card, and reads its settings and its image. It is not an error that mstconfig fails, or
// that access has no Tool, because the driver can still choose the port types.
func Open(ctx context.Context, access card.Access, purpose card.Purpose) (*card.Session, error) {
	if access.Tool.Path == "" {
		state := access.Unread(ctx)
		state.Err = errors.New("mstflint, which includes mstconfig, is not installed")
		state.MstconfigErr = state.Err
		state.Stored = stored.Unreadable(state.Err)
		return &card.Session{State: state}, state.Adapter.CheckOurs(state.Device)
	}
	session, err := access.Open(ctx)
	if err != nil {
		return nil, err
	}
	_ = session.Read(ctx, purpose) // Without the image, a plan says that it is not checked.
	session.ReadSettings(ctx)
	if ctx.Err() != nil {
		session.Close()
		return nil, context.Cause(ctx)
	}
	return session, nil
}

// target is the card that a plan is for.
type target struct{ card.State }

// isEthernetOnly asks the image, or the catalog if the image cannot be read.
func (c target) isEthernetOnly() bool {
	if c.Firmware != nil {
		return offer.ByRules(c.Firmware).All(func(port offer.Port) bool { return port.InfiniBand == offer.No })
	}
	board, _ := psid.Lookup(c.Adapter.PSID)
	return board.Protocol == psid.Ethernet && !slices.ContainsFunc(c.Adapter.Ports, card.Port.IsInfiniBand)
}

// portCount assumes two ports if nothing shows it. mstconfig does not: it offers both on every card.
func (c target) portCount() int {
	switch {
	case c.Firmware != nil && c.Firmware.PortCount() > 0:
		return c.Firmware.PortCount()
	case len(c.Adapter.Ports) > 0:
		return len(c.Adapter.Ports)
	default:
		return stored.MaxPorts
	}
}
