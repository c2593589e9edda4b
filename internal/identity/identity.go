// Package identity knows how a card's GUIDs and MACs relate, and which are mere
// placeholders. Choice.Apply turns what a user asked for into an identity.
package identity

import (
	"errors"
	"fmt"
	"slices"

	"fwkit/fwimage"
)

// GUIDsFrom numbers the node, both ports and the system image from one GUID, as
// mstflint does.
func GUIDsFrom(node fwimage.GUID) [4]fwimage.GUID {
	return [4]fwimage.GUID{node, node + 1, node + 2, node + 3}
}

// MACsFrom numbers both ports from the first one's MAC.
func MACsFrom(first fwimage.MAC) [2]fwimage.MAC { return [2]fwimage.MAC{first, first + 1} }

// GUIDsFromMAC follows Mellanox's and Dell's cards: port 1's GUID is its MAC with
// 0300 in the middle.
func GUIDsFromMAC(mac fwimage.MAC) [4]fwimage.GUID {
	return GUIDsFrom(fwimage.GUID(mac>>24<<40|0x0300<<24|mac&0xffffff) - 1)
}

// MACOfGUID is how mstflint fills in a missing MAC.
func MACOfGUID(guid fwimage.GUID) fwimage.MAC { return fwimage.MAC(guid>>40<<24 | guid&0xffffff) }

// Unset reports GUIDs that are all ff, as Ethernet cards have them.
func Unset(id fwimage.Identity) bool { return id.GUIDs[0] == fwimage.NoGUID }

// PlaceholderGUIDs reports GUIDs from a vendor's file, which many cards may share.
func PlaceholderGUIDs(id fwimage.Identity) bool {
	return id.GUIDs[0] == 0x0002c9000100d050 || id.GUIDs[0] == 0x0002c90300000001 || id.GUIDs[0] == 0
}

const placeholderMAC = 0x0002c9000001

// Placeholder reports an identity with GUIDs or MACs from a vendor's file.
func Placeholder(id fwimage.Identity) bool {
	return PlaceholderGUIDs(id) || (id.HasMACs && (id.MACs[0] == placeholderMAC || id.MACs[0] == 0))
}

// OwnMAC returns port 1's MAC if it tells this card from every other.
func OwnMAC(id fwimage.Identity) (fwimage.MAC, bool) {
	mac := id.MACs[0]
	return mac, id.HasMACs && mac.Valid() && mac != 0 && mac != placeholderMAC
}

// Choice is what a user asked for. Each part overrides those above it.
type Choice struct {
	From         *fwimage.Identity
	MAC          *fwimage.MAC
	GUIDsFromMAC bool
	GUID         *fwimage.GUID
}

// Complete reports a choice that needs nothing from the card.
func (c Choice) Complete() bool { return c.From != nil || (c.GUID != nil && c.MAC != nil) }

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
		if id.MACs, id.HasMACs = MACsFrom(*c.MAC), true; *c.MAC == 0 || !id.MACs[0].Valid() || !id.MACs[1].Valid() {
			return id, fmt.Errorf("%s and %s are no MACs for two ports: they must not be zero, and their first byte must be even", id.MACs[0], id.MACs[1])
		}
	}
	if c.GUIDsFromMAC {
		mac, own := OwnMAC(id)
		if !own {
			return id, fmt.Errorf("the MAC %s is blank or a placeholder, so GUIDs from it would not be unique; give the card's with --mac", mac)
		}
		id.GUIDs = GUIDsFromMAC(mac)
	}
	if c.GUID != nil {
		if *c.GUID > fwimage.NoGUID-3 {
			return id, fmt.Errorf("%s leaves no room for the three GUIDs that follow it", *c.GUID)
		}
		id.GUIDs = GUIDsFrom(*c.GUID)
	}
	return id, nil
}

// Of returns the identity in an image that was read from a card. The rest of the
// image may be damaged.
func Of(image *fwimage.Image) (*fwimage.Identity, error) {
	id := image.Identity()
	if Damaged(image) {
		return nil, errors.New("its GUID section is damaged; give --guid and --mac from the card's sticker")
	}
	if _, own := OwnMAC(id); !own && (Unset(id) || PlaceholderGUIDs(id)) {
		return nil, errors.New("it has placeholders or blanks, and no card's identity; give a backup of the card")
	}
	return &id, nil
}

// Damaged reports an image whose GUID section fails its check.
func Damaged(image *fwimage.Image) bool {
	return slices.ContainsFunc(image.Sections(), func(s fwimage.Section) bool {
		return s.Type == fwimage.SectionGUID && slices.ContainsFunc(image.Check(), func(p fwimage.Problem) bool { return p.Offset == s.Offset && p.Fatal() })
	})
}
