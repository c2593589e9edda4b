package doctor

import (
	"context"

	"fwkit/fwimage"
	"fwkit/internal/advise"
	"fwkit/internal/card"
	"fwkit/internal/finding"
	"fwkit/internal/offer"
	"fwkit/psid"
)

// Device is an adapter with what the catalog knows of it.
type Device struct {
	card.Adapter
	// LaterFirmware is the latest known version, if the card has an older one.
	LaterFirmware string `json:"later_firmware_version,omitempty"`
	// LatestFirmware is that version in any case, or "" if none is known.
	LatestFirmware string `json:"latest_firmware_version,omitempty"`
	// Next is what the user may want to do with the card.
	Next []finding.Step `json:"next,omitempty"`
}

// Inventory is the outcome of Devices.
type Inventory struct {
	Devices []Device `json:"devices"`
	// CanList is false on a system that does not list its PCI devices in sysfs.
	CanList bool `json:"-"`
}

// Devices lists the machine's adapters.
func Devices(ctx context.Context, access card.Access) Inventory {
	inventory := Inventory{Devices: []Device{}, CanList: access.Host.ShowsPCI()}
	for _, adapter := range access.Host.Adapters() {
		isRunning := adapter.Ours && !adapter.Recovery
		if isRunning && adapter.PSID == "" {
			askMstflint(ctx, access, &adapter)
		}
		if entry, known := psid.Lookup(adapter.PSID); known {
			adapter.Board = entry.String()
		}
		device := Device{Adapter: adapter}
		if isRunning {
			device.addUpdate(access.For(adapter.Address))
		}
		inventory.Devices = append(inventory.Devices, device)
	}
	return inventory
}

// askMstflint fills in the PSID and the version, which sysfs shows only through the driver.
func askMstflint(ctx context.Context, access card.Access, adapter *card.Adapter) {
	c, err := access.For(adapter.Address).Open(ctx)
	if err != nil {
		return
	}
	defer c.Close()
	if c.QueryErr == nil {
		adapter.PSID = c.Query.PSID
		adapter.Firmware = c.Query.Version.String()
	}
}

func (d *Device) addUpdate(access card.Access) {
	c := advise.OfState(card.State{Target: access.Target, Host: access.Host, Adapter: d.Adapter})
	c.Stock = access.Loader
	latest, isBehind := advise.Update(c)
	if latest != (fwimage.Version{}) {
		d.LatestFirmware = latest.String()
	}
	if isBehind {
		d.LaterFirmware = latest.String()
		d.Next = []finding.Step{advise.Hint(c, offer.Latest)}
	}
}
