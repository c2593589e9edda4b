package card

import "fwkit/fwimage"

// AwaitsPowerCycle reports a card that is known to run other firmware than its flash holds.
// A burn that keeps both the version and the PSID cannot be seen from outside.
func (c *Card) AwaitsPowerCycle() bool {
	if c.QueryErr != nil {
		return false
	}
	adapter, _ := c.Host.Find(c.Device)
	running := c.Query.Running
	if running == (fwimage.Version{}) {
		running, _ = fwimage.ParseVersion(adapter.Firmware)
	}
	otherVersion := running != (fwimage.Version{}) && running != c.Query.Version
	otherBoard := adapter.PSID != "" && c.Query.PSID != "" && adapter.PSID != c.Query.PSID
	return otherVersion || otherBoard
}
