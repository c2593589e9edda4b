package flash

import (
	"fmt"

	"fwkit/fwimage"
	"fwkit/internal/card"
	"fwkit/internal/card/gate"
	"fwkit/internal/identity"
)

// chooseIdentity keeps the card's identity, but for what the user asked for and
// what the card lacks. It tells v whatever it decides.
func chooseIdentity(c *card.Card, order Order, v *gate.Verdict) (fwimage.Identity, error) {
	own, known := c.Identity()
	id, err := order.Identity.Apply(own)
	if err != nil {
		return id, err
	}
	id.Blank = false
	if !known && !order.Identity.Complete() {
		v.Add(gate.Unreadable, "the card's GUIDs and MACs cannot be read: "+c.QueryErr.Error(),
			"It would lose them. Restore a backup, or give --recover with the --guid and --mac on its sticker.")
		return id, nil
	}
	if noMAC := ^fwimage.MAC(0); !id.HasMACs || id.MACs == [2]fwimage.MAC{noMAC, noMAC} {
		id.MACs, id.HasMACs = [2]fwimage.MAC{identity.MACOfGUID(id.GUIDs[1]), identity.MACOfGUID(id.GUIDs[2])}, true
		v.Note("The card has no MACs, so they follow its port GUIDs: %s and %s.", id.MACs[0], id.MACs[1])
	}
	if !id.MACs[0].Valid() || !id.MACs[1].Valid() {
		v.Add(gate.BadMAC, fmt.Sprintf("the MACs %s and %s are no unicast addresses", id.MACs[0], id.MACs[1]), "mstflint would refuse them. Give the sticker's with --mac.")
		return id, nil
	}
	if c.Image != nil && identity.Damaged(c.Image.Image) && id == own {
		v.Note("The card's GUID section is damaged, so check its node GUID %s and MAC %s against the sticker. --guid and --mac set them.", id.GUIDs[0], id.MACs[0])
	}
	if order.restore {
		return id, nil
	}
	if identity.Unset(id) && order.Image.Traits().InfiniBand {
		id.GUIDs = identity.GUIDsFromMAC(id.MACs[0])
		v.Note("The card's GUIDs are all ff, which would collide on an InfiniBand fabric, so they are derived from its MAC: node GUID %s.", id.GUIDs[0])
	}
	if identity.Placeholder(id) {
		v.Note("The card has placeholder GUIDs or MACs, which other cards may share. Give those on its sticker with --guid and --mac, or an earlier backup's with --identity-from.%s", earlierIdentity(c))
	}
	inFile := order.Image.Image.Identity()
	if !inFile.Blank && inFile != id && (!identity.PlaceholderGUIDs(inFile) && !identity.Unset(inFile) || differsInOwnMAC(inFile, id)) {
		v.Note("The image has an identity of its own (node GUID %s, MAC %s), which is not used: the card keeps %s and %s. --identity-from IMAGE takes the image's.",
			inFile.GUIDs[0], inFile.MACs[0], id.GUIDs[0], id.MACs[0])
	}
	return id, nil
}

func differsInOwnMAC(id, other fwimage.Identity) bool {
	mac, own := identity.OwnMAC(id)
	return own && mac != other.MACs[0]
}

// earlierIdentity offers a backup from the same slot. It may be another card's.
func earlierIdentity(c *card.Card) string {
	slot := c.Host.Canonical(c.Device)
	for _, b := range c.Store.All() {
		if mac, own := identity.OwnMAC(b.Identity); own && b.Device == slot {
			return fmt.Sprintf(" A card at this address had the MAC %s in %s.", mac, b.Path)
		}
	}
	return ""
}
