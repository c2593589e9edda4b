package identity

import (
	"strings"
	"testing"

	"fwkit/fwimage"
)

func TestGUIDsFollowTheMakersPattern(t *testing.T) {
	for mac, node := range map[fwimage.MAC]fwimage.GUID{
		0xf45214aa0071: 0xf452140300aa0070,
		0x9cdc71aa0021: 0x9cdc71ffffaa0020,
		0x24be05aa0011: 0x24be05ffffaa0010,
		0xc4346baa0031: 0xc4346bffffaa0030,
		0xb88303aa0041: 0xb88303ffffaa0040,
		0x0cc47aaa0085: 0x0cc47affffaa0084,
	} {
		guids := GUIDsFromMAC(mac)
		if guids != GUIDsFrom(node) || MACOfGUID(guids[1]) != mac {
			t.Errorf("the MAC %s gives %s", mac, guids)
		}
	}
}

func TestOnlyAUniqueMACIsACardsOwn(t *testing.T) {
	for mac, want := range map[fwimage.MAC]bool{
		0xf45214aa0071: true, 0x0002c9000001: false, 0: false, 0xffffffffffff: false,
	} {
		if _, own := OwnMAC(fwimage.Identity{MACs: MACsFrom(mac), HasMACs: true}); own != want {
			t.Errorf("%s counts as a card's own: %v", mac, own)
		}
	}
}

func TestChoiceRefusesUnusableAddresses(t *testing.T) {
	for want, choice := range map[string]Choice{
		"must be even":        {MAC: new(fwimage.MAC(0x0152140a0071))},
		"must not be zero":    {MAC: new(fwimage.MAC(0))},
		"would not be unique": {GUIDsFromMAC: true},
		"no room":             {GUID: new(fwimage.NoGUID - 1)},
	} {
		if _, err := choice.Apply(fwimage.Identity{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestLaterFieldsOfAChoiceWin(t *testing.T) {
	backup := fwimage.Identity{GUIDs: GUIDsFrom(0x10), MACs: MACsFrom(0x20), HasMACs: true}
	got, err := Choice{From: &backup, MAC: new(fwimage.MAC(0x30))}.Apply(fwimage.Identity{Blank: true})
	want := fwimage.Identity{GUIDs: backup.GUIDs, MACs: MACsFrom(0x30), HasMACs: true}
	if err != nil || got != want {
		t.Errorf("got %v, %v", got, err)
	}
}
