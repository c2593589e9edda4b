package gate

import (
	"bytes"
	"slices"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/card/backup"
	"fwkit/internal/stamp"
	"fwkit/internal/stored"
	"fwkit/internal/testkit/testimage"
)

// These tests hold that nothing which a file says of itself buys it trust.

// withCompiledVersion adds the word from which a card reports its version.
func withCompiledVersion(image spec) spec {
	value := uint32(image.Version.Minor)<<16 | uint32(image.Version.Subminor)
	image.Tables = image.Image().Tables()
	image.Tables[0] = slices.Insert(image.Tables[0], 0, fwimage.Word{Address: 0x1f068, Value: value, Mask: 0xffffffff})
	return image
}

func withOtherCode(image spec) spec {
	image.Code = append(slices.Clip(image.Code), []byte("more code..."))
	return image
}

func withUnknownBit(image spec) spec {
	image.Tables = image.Image().Tables()
	wordOf(image, "port1_802_3ap_kr4_enable").Value ^= 1 << 5
	return image
}

func TestVersionChangedOnlyInImageInfoIsNoNewRelease(t *testing.T) {
	onCard := withCompiledVersion(stock("port_swap_en"))
	expect(t, burnOf(onCard, newer(onCard)))
	expect(t, burnOf(onCard, newer(withOtherCode(onCard))), Code)
	expect(t, burnOf(onCard, newer(withUnknownBit(onCard))), TextOnly)
	expect(t, burnOf(onCard, withCompiledVersion(newer(withOtherCode(stock("port_swap_en"))))))
}

func TestOtherCodeUnderAnotherPSIDIsMentioned(t *testing.T) {
	burn := burnOf(stock(), withOtherCode(stock("PSID=OTHER")))
	expect(t, burn, PSIDChange)
	expectNote(t, burn, "code differs from that of the card's own")
}

func TestLostTableIsNotTakenForTheSame(t *testing.T) {
	image := newer(withOtherCode(stock()))
	image.Tables = image.Tables[:1]
	expect(t, burnOf(stock(), image), Wiring)
	image.Tables = nil
	expect(t, burnOf(stock(), image), Damaged, Wiring)
}

func TestPCIDeviceIsReadWhereOnlyTheCardShowsItsPlace(t *testing.T) {
	image := newer(withOtherCode(stock()))
	testimage.SetField(image.Tables, testimage.PlaceOf("hca_header_device_id"), 0x1234)
	expect(t, burnOf(stock(), withoutText(image)), WrongChip)
	if got := Check(burnOf(stock(), image)).Blocking(); !slices.Contains(got, WrongChip) {
		t.Errorf("an id that the text hides is stopped only by %v", got)
	}
}

func TestBackupOfAnOlderReleaseExcusesNoEditOfTheCardsRelease(t *testing.T) {
	old := testimage.OfOtherBuild(stock().INI)
	old.Version.Minor--
	for name, oldest := range map[string]spec{"with a text": old, "without a text": withoutText(old)} {
		t.Run(name, func(t *testing.T) {
			afterUpdate := func(onCard, image spec) Burn {
				burn := burnOf(onCard, image)
				burn.Card.Oldest = load(oldest)
				return burn
			}
			rewired := withUnknownBit(stock("rx_lane_polarity_port1=1"))
			expect(t, afterUpdate(stock(), rewired), Wiring)
			expect(t, afterUpdate(stock(), withoutText(withUnknownBit(stock()))), Wiring)
			expect(t, afterUpdate(stock(), newer(stock())))
			expect(t, afterUpdate(stock(), oldest), Downgrade)
		})
	}
}

func TestPatchIsNotBlamedForThePinThatTheCardHas(t *testing.T) {
	unnamed := stock("gpio_mode0=0", "vdd_change_to_1_offset")
	patched := stock("gpio_mode0=0", "vdd_change_to_1_offset", "port1_802_3ap_56kr4_enable=true")
	patched.INI = stamp.Write(patched.INI, stamp.Stamp{Edited: true})
	expect(t, burnOf(unnamed, patched))
}

func TestRecordDoesNotMakeABackupTheOwnOfAReadableCard(t *testing.T) {
	burn := restoreOf(stock(), withIdentity(dell(), cardMAC+16), backup.SomeCard)
	burn.Card.Firmware = withDamagedIdentity(burn.Card.Firmware)
	expect(t, burn, PSIDChange, Wiring, Clock, Flash)
}

func TestOwnBackupIsHeldAgainstThePortTypesStoredSince(t *testing.T) {
	own := withIdentity(stock("ext_phy_board_port1=HAWK3", "ext_phy_board_port2=HAWK3"), cardMAC)
	burn := restoreOf(stock(), own, backup.OwnBoard)
	expect(t, burn)
	burn = withStored(burn, stored.InfiniBand)
	expect(t, burn, NoPort)
}

func TestBitsAtAPlaceThatOneBuildConfirmsAreMentioned(t *testing.T) {
	const key = "pca9536_polarity"
	update := burnOf(stock(), newer(withOtherCode(flipped(stock(), key))))
	expect(t, update)
	expectNote(t, update, "probably belong to "+key)
}

func TestKeyThatTheCardStatesTwiceLeavesTheWayBackOpen(t *testing.T) {
	twice := stock("core_f=60")
	twice.INI = bytes.Replace(twice.INI, []byte("[PLL]"), []byte("[PLL]\ncore_f = 99"), 1)
	if !bytes.Contains(twice.INI, []byte("99")) {
		t.Fatal("the text has no section PLL")
	}
	expect(t, burnOf(twice, stock("core_f=60")))
	expect(t, burnOf(stock("core_f=60"), twice), TextOnly)
}
