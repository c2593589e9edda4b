package fwimage

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// The GUID section holds four GUIDs and then, in all but the oldest images, two MACs.
const (
	addressSize  = 8
	firstMACAt   = 4 * addressSize
	macsEnd      = firstMACAt + 2*addressSize
	maxAddresses = 32
)

// GUID is an InfiniBand GUID.
type GUID uint64

// MAC is an Ethernet address, in the low 48 bits.
type MAC uint64

// NoGUID stands in the GUIDs of an Ethernet card.
const NoGUID = ^GUID(0)

func (g GUID) String() string { return fmt.Sprintf("%016x", uint64(g)) }

// String returns 12 hex digits, or 16 if bits above the 48 are set.
func (m MAC) String() string {
	if m>>48 != 0 {
		return GUID(m).String()
	}
	return fmt.Sprintf("%012x", uint64(m))
}

// MarshalText returns 16 hex digits.
func (g GUID) MarshalText() ([]byte, error) { return []byte(g.String()), nil }

// MarshalText returns String.
func (m MAC) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText reads 16 hex digits as stickers and tools print them: in any
// case, after 0x, or grouped by colons, dashes, dots or spaces.
func (g *GUID) UnmarshalText(text []byte) error {
	n, err := parseAddress(string(text), "GUID", 16)
	*g = GUID(n)
	return err
}

// UnmarshalText reads 12 hex digits in the same forms as a GUID, or the 16 in
// which mstflint prints a blank MAC.
func (m *MAC) UnmarshalText(text []byte) error {
	n, err := parseAddress(string(text), "MAC", 12, 16)
	*m = MAC(n)
	return err
}

func parseAddress(text, kind string, lengths ...int) (uint64, error) {
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(":-.", r) }
	groups := strings.FieldsFunc(strings.ToLower(text), isSeparator)
	if len(groups) > 0 && strings.EqualFold(groups[0], kind) {
		groups = groups[1:] // A sticker has a label before the digits.
	}
	digits := strings.TrimPrefix(strings.Join(groups, ""), "0x")
	n, err := strconv.ParseUint(digits, 16, 64)
	if err != nil || !slices.Contains(lengths, len(digits)) {
		return 0, fmt.Errorf("%.40q is not a valid %s: a %[2]s has %d hex digits", text, kind, lengths[0])
	}
	return n, nil
}

// Valid reports a unicast address of 48 bits, which is what mstflint accepts.
func (m MAC) Valid() bool {
	const multicastBit = 1 << 40
	return m>>48 == 0 && m&multicastBit == 0
}

// Identity is what sets a card apart on a network.
type Identity struct {
	// GUIDs are those of the node, port 1, port 2 and the system image.
	GUIDs   [4]GUID `json:"guids"`
	MACs    [2]MAC  `json:"macs"`
	HasMACs bool    `json:"has_macs"`
	// Blank says that the entries and their CRC are left to be programmed.
	Blank bool `json:"blank"`
}

// Identity reads the GUID section.
func (im *Image) Identity() Identity {
	i := im.find(SectionGUID)
	if i < 0 || len(im.sections[i].Payload) < firstMACAt {
		return Identity{}
	}
	s := im.sections[i]
	identity := Identity{HasMACs: len(s.Payload) >= macsEnd, Blank: im.hasBlankGUIDs(s)}
	for n := range identity.GUIDs {
		identity.GUIDs[n] = GUID(be.Uint64(s.Payload[n*addressSize:]))
	}
	if identity.HasMACs {
		for n := range identity.MACs {
			identity.MACs[n] = MAC(be.Uint64(s.Payload[firstMACAt+n*addressSize:]))
		}
	}
	return identity
}

func (im *Image) hasBlankGUIDs(s section) bool {
	return s.Type == SectionGUID && im.storedCRC(s) == blankCRC && isErased(s.Payload)
}

// WithIdentity returns the image with other GUIDs and, if identity has them, MACs.
func (im *Image) WithIdentity(identity Identity) (*Image, error) {
	if err := im.Damage(); err != nil {
		return nil, err
	}
	if identity.HasMACs && !im.Identity().HasMACs {
		return nil, errors.New("the image has no place for MACs")
	}
	payload := slices.Clone(im.payload(SectionGUID))
	for n, guid := range identity.GUIDs {
		be.PutUint64(payload[n*addressSize:], uint64(guid))
	}
	if identity.HasMACs {
		for n, mac := range identity.MACs {
			be.PutUint64(payload[firstMACAt+n*addressSize:], uint64(mac))
		}
	}
	if identity.Blank {
		payload = slices.Repeat([]byte{0xff}, len(payload))
	}
	sections := replaced(im.sections, im.find(SectionGUID), payload)
	return im.withSections(sections, identity.Blank)
}
