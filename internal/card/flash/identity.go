package flash

import (
	"fmt"
	"slices"

	"fwkit/fwimage"
	"fwkit/internal/card"
	"fwkit/internal/card/backup"
	"fwkit/internal/identity"
	"fwkit/internal/offer"
)

// chooseIdentity keeps the card's identity, except for what the user has asked for and what the
// card lacks. The notes tell the user what it has decided. The gate judges the result.
func chooseIdentity(c *card.Session, request Request) (id fwimage.Identity, notes []string, err error) {
	notes = []string{}
	own, known := c.Identity()
	if known && request.KeepsImage {
		return own, notes, nil
	}
	if !known {
		own.GUIDs = identity.NoGUIDs()
	}
	id, err = request.Identity.Apply(own)
	if err != nil {
		return id, nil, err
	}
	id.Blank = false
	if !known && !request.Identity.Complete() {
		return id, notes, nil
	}

	const blankMAC = ^fwimage.MAC(0)
	if !id.HasMACs || id.MACs == [2]fwimage.MAC{blankMAC, blankMAC} {
		id.MACs = [2]fwimage.MAC{identity.MACOfGUID(id.GUIDs[1]), identity.MACOfGUID(id.GUIDs[2])}
		id.HasMACs = true
		notes = append(notes, fmt.Sprintf("The card has no MACs, so they follow its port GUIDs: %s and %s.",
			id.MACs[0], id.MACs[1]))
	}
	if other, taken := otherCardWith(c, id); taken {
		notes = append(notes, fmt.Sprintf("The MAC %s was read from a card at another address, %s. If that is "+
			"another card, the two would share one identity.",
			id.MACs[0], other.Device))
	}
	if request.restore != nil || !id.MACs[0].Valid() {
		return id, notes, nil
	}

	if identity.Unset(id) && offer.ByRules(request.Image).Any(offer.Port.OffersInfiniBand) {
		id.GUIDs = identity.GUIDsFromMAC(id.MACs[0])
		notes = append(notes, fmt.Sprintf("The card has no GUIDs, and InfiniBand needs them. "+
			"They are derived from its MAC, so the node GUID will be %s.", id.GUIDs[0]))
	}
	if identity.Placeholder(id) {
		notes = append(notes, placeholderNote(c))
	}
	if inFile := request.Image.Image.Identity(); !request.MadeFromCard && isOfAnotherCard(inFile, id) && inFile != own {
		notes = append(notes, fmt.Sprintf("The image has an identity of its own (GUID %s, MAC %s), which is not used. "+
			"The card will have the GUID %s and the MAC %s. To use the image's, add --identity-from IMAGE.",
			inFile.GUIDs[0], inFile.MACs[0], id.GUIDs[0], id.MACs[0]))
	}
	return id, notes, nil
}

// otherCardWith looks for a backup that has the MAC which the card is to get, and that does not
// seem to be this card's. A card may have changed its slot, so this proves nothing.
func otherCardWith(c *card.Session, planned fwimage.Identity) (backup.Backup, bool) {
	current, _ := c.Identity()
	mac, isOwn := identity.OwnMAC(planned)
	if !isOwn || mac == current.MACs[0] {
		return backup.Backup{}, false
	}
	for _, b := range slices.Backward(c.Store.Read().Backups) {
		if b.Identity.MACs[0] == mac {
			return b, b.Device != c.Address()
		}
	}
	return backup.Backup{}, false
}

// isOfAnotherCard reports a file with real GUIDs or a real MAC that the card will not get.
func isOfAnotherCard(inFile, planned fwimage.Identity) bool {
	if inFile.Blank {
		return false
	}
	hasRealGUIDs := !identity.PlaceholderGUIDs(inFile) && !identity.Unset(inFile)
	mac, hasRealMAC := identity.OwnMAC(inFile)
	return (hasRealGUIDs && inFile.GUIDs != planned.GUIDs) || (hasRealMAC && mac != planned.MACs[0])
}

// placeholderNote points to a backup from the same slot, though that may be another card's.
func placeholderNote(c *card.Session) string {
	const note = "The card has placeholder GUIDs or MACs, which other cards may share. Give those on its sticker " +
		"with --guid and --mac, or take them from an earlier backup with --identity-from."
	address := c.Address()
	for _, b := range c.Store.Read().Backups {
		if mac, own := identity.OwnMAC(b.Identity); own && b.Device == address {
			return fmt.Sprintf("%s A card at this address had the MAC %s in %s.", note, mac, b.Path)
		}
	}
	return note
}
