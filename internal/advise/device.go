package advise

import (
	"slices"

	"fwkit/fwimage"
	"fwkit/internal/card"
	"fwkit/internal/card/config"
)

// OfAdapter describes a card from what sysfs shows of it.
func OfAdapter(host card.Host, adapter card.Adapter) Card {
	version, _ := fwimage.ParseVersion(adapter.Firmware) // Without a driver there is none.
	c := OfPSID(adapter.PSID, fwimage.ChipOf(adapter.DeviceID), version)
	c.Host = host
	c.Device = adapter.Address
	c.Ports = adapter.Ports
	return c
}

// OfCard describes a card whose image and settings have been read.
func OfCard(read *card.Card) Card {
	c := OfFirmware(read.Image, read.Oldest())
	c.Host = read.Host
	c.Device = read.Device
	adapter, _ := read.Host.Find(read.Device)
	c.AwaitsPowerCycle = read.AwaitsPowerCycle()
	if c.AwaitsPowerCycle {
		return c // The ports and the settings are those of the earlier firmware.
	}
	c.Ports = adapter.Ports
	c.Settings = read.Settings
	c.SettingsErr = config.Explain(read.SettingsErr)
	return c
}

// In looks for a named card in a machine, so that its commands can have its address. If exactly one
// card runs that firmware's PSID, what sysfs shows of it is added. Nothing is read from the card.
func (c Card) In(host card.Host) Card {
	c.Host = host
	matching := slices.DeleteFunc(host.Adapters(), func(adapter card.Adapter) bool {
		return !adapter.Ours || adapter.PSID == "" || adapter.PSID != c.PSID
	})
	if len(matching) != 1 {
		return c
	}
	shown := OfAdapter(host, matching[0])
	if c.Image == nil {
		return shown
	}
	c.Device = shown.Device
	return c
}
