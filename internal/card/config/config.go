// Package config shows and changes the settings that mstconfig stores on a card. They lie
// outside the firmware image, survive a burn, and override the image's own settings.
//
// Open reads them. Card.Plan turns a Request into calls of mstconfig and changes nothing,
// and Plan.Apply makes the calls. StoredPortTypes and PortChoice serve other commands.
package config

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fwkit/internal/card"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/offer"
	"fwkit/internal/source"
	"fwkit/psid"
)

// Card is a card with its stored settings.
type Card struct {
	Device string
	// Settings is nil when SettingsErr says why mstconfig cannot be used.
	Settings    mstflint.Settings
	SettingsErr error

	access card.Access
	// adapter is zero if sysfs does not show the card.
	adapter card.Adapter
	// claimed is nil if mstflint cannot be used.
	claimed *card.Card
	// image is what the card will boot next, or nil if it cannot be read.
	image *source.Source
}

// Open claims a card, and reads its settings and its image. It is not an error that mstconfig
// fails, or that access has no Tool, because the driver can still choose the port types.
func Open(ctx context.Context, access card.Access, device string) (*Card, error) {
	c := &Card{Device: device, access: access}
	adapter, found := access.Host.Find(device)
	if found && !adapter.Ours {
		return nil, fmt.Errorf("%s is %s, and fwkit works only on ConnectX-3 and ConnectX-3 Pro cards", device, adapter.Kind)
	}
	c.adapter = adapter
	if access.Tool.Path == "" {
		c.SettingsErr = errors.New("mstflint, which includes mstconfig, is not installed")
		return c, nil
	}
	var err error
	c.claimed, err = access.Open(ctx, device)
	if err != nil {
		return nil, err
	}
	_ = c.claimed.Read(ctx, card.ToLook) // Without the image, a plan says that it is not checked.
	c.image = c.claimed.Image
	c.claimed.ReadSettings(ctx)
	c.Settings = c.withTrueSizes(c.claimed.Settings, c.claimed.Stored, c.claimed.StoredErr)
	c.SettingsErr = Explain(c.claimed.SettingsErr)
	if ctx.Err() != nil {
		c.Close()
		return nil, context.Cause(ctx)
	}
	return c, nil
}

// Explain adds the known cause to an error of mstconfig whose own words mislead.
func Explain(err error) error {
	switch {
	case err == nil:
		return nil
	case strings.Contains(err.Error(), "Unsupported device"):
		return fmt.Errorf("%w (it says this from release 4.26 on, or if the card is in flash recovery)", err)
	case strings.Contains(err.Error(), "Unsupported FW"):
		return fmt.Errorf("%w (it also says this if the card is busy)", err)
	default:
		return err
	}
}

// Close gives the card up.
func (c *Card) Close() {
	if c.claimed != nil {
		c.claimed.Close()
	}
}

// offerWith applies the firmware's rules to the card's image and the port types in stored.
func (c *Card) offerWith(stored values) offer.Card {
	var types []offer.PortType
	for _, name := range portSettings(c.Settings, linkTypeName) {
		types = append(types, portTypeOf(stored[name]))
	}
	return c.image.Offer().WithStored(types...)
}

// isEthernetOnly asks the image, or the catalog if the image cannot be read. It is false for a card
// that runs InfiniBand all the same, because of a patch or a type that was stored earlier.
func (c *Card) isEthernetOnly() bool {
	if slices.ContainsFunc(c.adapter.Ports, card.Port.IsInfiniBand) {
		return false
	}
	if c.image != nil {
		return c.image.Offer().All(func(port offer.Port) bool { return port.InfiniBand == offer.No })
	}
	board, _ := psid.Lookup(c.adapter.PSID)
	return board.Protocol == psid.Ethernet
}

// portCount assumes two ports if nothing shows it. mstconfig does not: it offers both on every card.
func (c *Card) portCount() int {
	switch {
	case c.image != nil && c.image.Offer().PortCount > 0:
		return c.image.Offer().PortCount
	case len(c.adapter.Ports) > 0:
		return len(c.adapter.Ports)
	default:
		return maxPorts
	}
}
