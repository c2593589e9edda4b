package gate

import (
	"slices"
	"testing"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/finding"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

func TestGuardedKeys(t *testing.T) {
	for change, want := range map[string]finding.Check{
		"eth_rx_lane_polarity_port1=1": Wiring,
		"ref_clk_to_use=1":             Wiring,
		"tx_lane_polarity_port1=3":     Wiring,
		"core_f=61":                    Clock,
		"log_flashdev_size=22":         Flash,
		"num_of_ports=One_Port":        PortCount,
	} {
		t.Run(change, func(t *testing.T) { expect(t, burnOf(stock(), newer(stock(change))), want) })
	}
}

func TestCompiledValuesCountWhateverTheTexts(t *testing.T) {
	rewired := stock("gpio_mode1=5")
	otherBuild := testimage.OfOtherBuild(rewired.INI)
	brokenText := rewired
	brokenText.INI = slices.Concat(rewired.INI, []byte("edited by me\n"))
	repeatedKey := rewired
	repeatedKey.INI = slices.Concat(rewired.INI, []byte("[IB]\nx = 1\nx = 2\n"))
	for name, burn := range map[string]Burn{
		"the image has no text":      burnOf(stock(), newer(withoutText(rewired))),
		"the card has no text":       burnOf(withoutText(stock()), rewired),
		"neither has a text":         burnOf(withoutText(stock()), newer(withoutText(rewired))),
		"another build with no text": burnOf(stock(), newer(withoutText(otherBuild))),
		"a broken text":              burnOf(stock(), brokenText),
		"a repeated key":             burnOf(stock(), newer(repeatedKey)),
	} {
		t.Run(name, func(t *testing.T) { expect(t, burn, Wiring) })
	}
	expect(t, burnOf(stock(), newer(withoutText(stock()))))
}

func TestBitsCannotHideFromTheMap(t *testing.T) {
	const key = "gpio_mode1"
	for name, hide := range map[string]func(*spec){
		"another mask": func(s *spec) { *wordOf(*s, key) = fwimage.Word{Address: wordOf(*s, key).Address, Mask: 1} },
		"a second word": func(s *spec) {
			s.Tables[1] = append(s.Tables[1], fwimage.Word{Address: wordOf(*s, key).Address, Value: 1, Mask: 1})
		},
	} {
		t.Run(name, func(t *testing.T) {
			image := newer(stock())
			hide(&image)
			expect(t, burnOf(stock(), image), Wiring)
		})
	}
}

func TestKeyLeftOutIsComparedByItsBits(t *testing.T) {
	other := stock("port_swap_en=0")
	other.PSID = "OTHER"
	expect(t, burnOf(stock("port_swap_en"), other), PSIDChange)
}

func TestUnlocatedKeyInOneText(t *testing.T) {
	const change = "rx_lane_polarity_port1=1"
	update := burnOf(stock(), newer(stock(change)))
	expect(t, update)
	expectNote(t, update, "Only one of the two texts has rx_lane_polarity_port1")

	sameRelease := stock(change)
	sameRelease.Tables[1] = append(sameRelease.Tables[1], fwimage.Word{Address: 0x70000, Value: 1, Mask: 1})
	expect(t, burnOf(stock(), sameRelease), Wiring)
}

func TestProbablePlaceNeverStopsAVendorsImage(t *testing.T) {
	silent := stock("port_swap_en")
	update := burnOf(silent, newer(flipped(silent, "port_swap_en")))
	expect(t, update)
	expectNote(t, update, "probably belong to port_swap_en")

	stated := stock("port_swap_en=0")
	contradicting := burnOf(stated, newer(flipped(stated, "port_swap_en")))
	expect(t, contradicting)
	expectNote(t, contradicting, "fwkit report")

	// The card holds the vendor's image of this release, so this one cannot be it too.
	for _, image := range []spec{silent, stated} {
		if got := Check(burnOf(image, flipped(image, "port_swap_en"))).Blocking(); !slices.Contains(got, Wiring) {
			t.Errorf("an edit by hand is stopped only by %v", got)
		}
	}
}

func TestInfiniBandPolarityMayFollowEthernet(t *testing.T) {
	expect(t, burnOf(stock("tx_lane_polarity_port1"), stock()))
	expect(t, burnOf(stock("tx_lane_polarity_port1=0"), stock()), Wiring)
	expect(t, burnOf(stock(), stock("tx_lane_polarity_port1=1", "eth_tx_lane_polarity_port1=1")), Wiring)
}

func TestVoltagePinMustBeAnOutput(t *testing.T) {
	// The card is wired in the same way, so nothing but the pin can stop these.
	input := stock("gpio_mode0=0", "vdd_change_to_1_offset=7")
	expect(t, burnOf(input, newer(input)), Clock)

	// The vendor may not use the pin at all, and its place is only probable.
	unnamed := stock("gpio_mode0=0", "vdd_change_to_1_offset")
	expect(t, burnOf(unnamed, newer(unnamed)))
	expect(t, burnOf(stock("gpio_mode0=0x80", "vdd_change_to_1_offset"), unnamed), Wiring, Clock)
}

func TestCrossFlashedCardIsJudgedByItsOldestBackup(t *testing.T) {
	expect(t, burnOf(dell(), stock()), PSIDChange, Wiring, Clock, Flash)

	back := burnOf(stock(), dell())
	back.Card.Oldest = load(dell())
	expect(t, back, PSIDChange)

	update := burnOf(stock(), newer(stock()))
	update.Card.Oldest = load(dell())
	expect(t, update, Wiring, Clock, Flash)
}

func TestEditOfCrossFlashedFirmwareNeedsOnlyWhatItChanges(t *testing.T) {
	edit := func(change string) Burn {
		burn := burnOf(stock(), stock(change))
		burn.Card.Oldest = load(dell())
		return burn
	}
	expect(t, edit("port1_802_3ap_56kr4_enable=true"))
	expect(t, edit("ref_clk_to_use=1"), Wiring)

	undo := burnOf(stock("port1_802_3ap_56kr4_enable=true"), stock())
	undo.Card.Oldest = load(dell())
	expect(t, undo)
}

func TestKeyThatOneSideStatesIsHeldAgainstTheOthersBits(t *testing.T) {
	otherBuild := func(change string) spec { return testimage.OfOtherBuild(stock(change).INI) }
	update := newer(withoutText(stock()))
	expect(t, burnOf(otherBuild("eth_rx_lane_polarity_port1=1"), update), Wiring)

	const probable = "port_swap_en"
	vendors := burnOf(otherBuild(probable+"=1"), newer(stock(probable)))
	expect(t, vendors)
	expectNote(t, vendors, probable)
}

func TestBackupExcusesOnlyWhatItShows(t *testing.T) {
	undo := burnOf(stock("gpio_mode1=5"), stock())
	undo.Card.Oldest = load(stock())
	expect(t, undo)

	// This backup has neither a text nor the word of the key.
	old := withoutText(testimage.OfOtherBuild(stock().INI))
	old.Version.Minor--
	rewire := burnOf(stock(), stock("eth_rx_lane_polarity_port1=1"))
	rewire.Card.Oldest = load(old)
	expect(t, rewire, Wiring)

	// The backup's text agrees with the image's, and the image's bits do not.
	stated := stock("port_swap_en=0")
	old = testimage.OfOtherBuild(stated.INI)
	old.Version.Minor--
	hidden := burnOf(stated, flipped(stated, "port_swap_en"))
	hidden.Card.Oldest = load(old)
	expect(t, hidden, Wiring, TextOnly)
}

func TestUnknownBoardIsNotTakenForTheSame(t *testing.T) {
	unreadable := func(image spec) Burn {
		burn := burnOf(stock(), image)
		burn.Card.Firmware = nil
		burn.IdentityGiven = true
		return burn
	}
	expect(t, unreadable(newer(stock())))
	expect(t, unreadable(withoutText(stock())), Wiring)
	expect(t, unreadable(dell()), PSIDChange, Wiring)
	expect(t, burnOf(withoutText(testimage.OfOtherBuild(boardText("mcx354a-fcc", "PSID=OTHER"))), stock()),
		PSIDChange, Wiring)
}

func TestTextMustSayWhatTheCardWillDo(t *testing.T) {
	config := judge.Must(inicfg.Parse(stock().INI))
	marked := stock()
	marked.INI = judge.Must(config.Apply([]inicfg.Edit{{Section: "IB", Key: "x", Value: "1", TextOnly: true}})).Bytes()
	unknownBit := stock()
	wordOf(unknownBit, "port1_802_3ap_kr4_enable").Value ^= 1 << 5
	labelled := unknownBit
	labelled.INI = boardText("mcx354a-fcc", "Description=mine")
	for name, image := range map[string]spec{
		"a marked key":                  newer(marked),
		"drift":                         newer(flipped(stock(), "port1_802_3ap_kr4_enable")),
		"a key that changes no bit":     stock("default_phy_type_port1=XFI"),
		"a bit that no key explains":    unknownBit,
		"such a bit beside a new label": labelled,
	} {
		t.Run(name, func(t *testing.T) { expect(t, burnOf(stock(), image), TextOnly) })
	}

	burn := burnOf(stock(), stock())
	burn.Image = loadBytes(testimage.WithStaleSize(newer(stock()).Build()))
	expect(t, burn, TextOnly)
}

func TestDoctoredCardMayGoBackToStock(t *testing.T) {
	expect(t, burnOf(flipped(stock(), "port1_802_3ap_kr4_enable"), stock()))
}

func TestDriftThatTheCardHasStopsNoBurnThatAddsNone(t *testing.T) {
	const key = "port1_802_3ap_kr4_enable"
	onCard := flipped(stock(), key)
	expect(t, burnOf(onCard, flipped(stock("total_vfs=4"), key)))
	expect(t, burnOf(onCard, flipped(flipped(stock(), key), "port2_802_3ap_kr4_enable")), TextOnly)

	unknownBit := flipped(stock(), key)
	wordOf(unknownBit, key).Value ^= 1 << 5
	expect(t, burnOf(onCard, unknownBit), TextOnly)
}
