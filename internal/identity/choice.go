package identity

import (
	"fmt"

	"fwkit/fwimage"
)

// Choice is what a user asked for. Each field overrides those above it.
type Choice struct {
	From         *fwimage.Identity
	MAC          *fwimage.MAC
	GUIDsFromMAC bool
	GUID         *fwimage.GUID
}

// Complete reports a choice that needs nothing from the card. A MAC is enough, because an
// Ethernet card has no GUIDs and those of any other follow from its MAC.
func (c Choice) Complete() bool { return c.From != nil || c.MAC != nil }

// Apply returns id as the user wants it.
func (c Choice) Apply(id fwimage.Identity) (fwimage.Identity, error) {
	if c == (Choice{}) {
		return id, nil
	}
	if c.From != nil {
		id = *c.From
	}
	id.Blank = false
	if c.MAC != nil {
		id.MACs = MACsFrom(*c.MAC)
		id.HasMACs = true
		if *c.MAC == 0 || !id.MACs[0].Valid() || !id.MACs[1].Valid() {
			return id, fmt.Errorf("%s and %s cannot be the MACs of two ports: a MAC must not be zero, "+
				"and its first byte must be even", id.MACs[0], id.MACs[1])
		}
	}
	if c.GUIDsFromMAC {
		mac, own := OwnMAC(id)
		if !own {
			return id, fmt.Errorf("the MAC %s is blank or a placeholder, so GUIDs made from it would not be unique; "+
				"give the card's own MAC too", mac)
		}
		id.GUIDs = GUIDsFromMAC(mac)
	}
	if c.GUID != nil {
		if *c.GUID > fwimage.NoGUID-3 {
			return id, fmt.Errorf("the GUID %s leaves no room for the three GUIDs that follow it", *c.GUID)
		}
		id.GUIDs = GUIDsFrom(*c.GUID)
	}
	return id, nil
}
