// Package identity knows how a card's GUIDs and MACs relate, and which of them are only
// placeholders. Choice.Apply turns what a user asked for into an identity.
package identity

import (
	"errors"
	"slices"

	"fwkit/fwimage"
)

// A port's GUID is its MAC with two bytes put between the maker's prefix and the serial number.
const (
	serialBits  = 24
	serialMask  = 1<<serialBits - 1
	middleBits  = 16
	usualMiddle = 0x0300 // on cards of Mellanox and Dell
	hpMiddle    = 0xffff
)

// hpMiddlePrefixes start the MACs of cards that are known to have hpMiddle in their GUIDs.
var hpMiddlePrefixes = []fwimage.GUID{
	0x9cdc71, 0x24be05, 0xc4346b, 0xb88303, // HP
	0x0cc47a, // Supermicro
}

// GUIDsFrom numbers the node, both ports and the system image from one GUID, as mstflint does.
func GUIDsFrom(node fwimage.GUID) [4]fwimage.GUID {
	return [4]fwimage.GUID{node, node + 1, node + 2, node + 3}
}

// MACsFrom numbers both ports from the first one's MAC.
func MACsFrom(first fwimage.MAC) [2]fwimage.MAC { return [2]fwimage.MAC{first, first + 1} }

// GUIDsFromMAC returns the GUIDs that the card's maker gives a card whose port 1 has this MAC.
func GUIDsFromMAC(mac fwimage.MAC) [4]fwimage.GUID {
	prefix := fwimage.GUID(mac >> serialBits)
	serial := fwimage.GUID(mac & serialMask)
	middle := fwimage.GUID(usualMiddle)
	if slices.Contains(hpMiddlePrefixes, prefix) {
		middle = hpMiddle
	}
	firstPort := prefix<<(middleBits+serialBits) | middle<<serialBits | serial
	return GUIDsFrom(firstPort - 1)
}

// MACOfGUID returns the MAC that mstflint fills in for a port that has none.
func MACOfGUID(guid fwimage.GUID) fwimage.MAC {
	prefix := guid >> (middleBits + serialBits)
	serial := guid & serialMask
	return fwimage.MAC(prefix<<serialBits | serial)
}

// NoGUIDs returns the GUIDs of an Ethernet card.
func NoGUIDs() [4]fwimage.GUID {
	return [4]fwimage.GUID{fwimage.NoGUID, fwimage.NoGUID, fwimage.NoGUID, fwimage.NoGUID}
}

// Unset reports GUIDs that are all ff, as Ethernet cards have them.
func Unset(id fwimage.Identity) bool { return id.GUIDs[0] == fwimage.NoGUID }

// PlaceholderGUIDs reports GUIDs from a vendor's file, which many cards may share.
func PlaceholderGUIDs(id fwimage.Identity) bool {
	return slices.Contains([]fwimage.GUID{0x0002c9000100d050, 0x0002c90300000001, 0}, id.GUIDs[0])
}

func isPlaceholderMAC(mac fwimage.MAC) bool { return mac == 0x0002c9000001 || mac == 0 }

// Placeholder reports an identity with GUIDs or MACs from a vendor's file.
func Placeholder(id fwimage.Identity) bool {
	return PlaceholderGUIDs(id) || (id.HasMACs && isPlaceholderMAC(id.MACs[0]))
}

// OwnMAC returns the MAC of port 1, and whether it tells this card from every other.
func OwnMAC(id fwimage.Identity) (fwimage.MAC, bool) {
	mac := id.MACs[0]
	return mac, id.HasMACs && mac.Valid() && !isPlaceholderMAC(mac)
}

// Of returns the identity in an image that was read from a card. The rest of the image may
// be damaged.
func Of(image *fwimage.Image) (*fwimage.Identity, error) {
	if Damaged(image) {
		return nil, errors.New("its GUID section is damaged; use the GUID and MAC on the card's sticker")
	}
	id := image.Identity()
	_, hasOwnMAC := OwnMAC(id)
	if !hasOwnMAC && (Unset(id) || PlaceholderGUIDs(id)) {
		return nil, errors.New("its GUIDs and MACs are blank or placeholders; use a backup of the card")
	}
	return &id, nil
}

// Damaged reports an image whose GUID section is missing or fails its check.
func Damaged(image *fwimage.Image) bool { return !image.HasSound(fwimage.SectionGUID) }
