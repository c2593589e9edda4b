package simvendor

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"fwkit/inicfg"
	"fwkit/internal/keys"
	"fwkit/profiles"
)

// This file draws the boards that a vendor sells. Each starts as a copy of a real board,
// such as the Dell's, and then gets GPIO words of its own and some other changed keys.

// Board is a configuration: values by key.
type Board map[string]inicfg.Value

// realBoards holds the built-in boards, without the keys that hold their names.
var realBoards = sync.OnceValue(func() []Board {
	var all []Board
	for _, builtin := range profiles.Boards() {
		board := Board{}
		for _, setting := range builtin.Config.Settings() {
			if inicfg.Describe("", setting.Key).Type != inicfg.Text {
				board[setting.Key] = setting.Value
			}
		}
		all = append(all, board)
	}
	return all
})

// BoardOf reads a board back from an INI text.
func BoardOf(config *inicfg.Document) Board {
	board := Board{}
	for _, setting := range config.Settings() {
		if setting.Key != "PSID" {
			board[setting.Key] = setting.Value
		}
	}
	return board
}

// text writes the board as an INI text.
func (b Board) text(psid string) []byte {
	sections := map[string]string{"ADAPTER": "PSID = " + psid + "\n"}
	for _, name := range slices.Sorted(maps.Keys(b)) {
		section := inicfg.Describe("", name).Section
		sections[section] += fmt.Sprintf("%s = %s\n", name, b[name])
	}
	var text []byte
	for _, section := range slices.Sorted(maps.Keys(sections)) {
		text = fmt.Appendf(text, "[%s]\n%s", section, sections[section])
	}
	return text
}

// Board draws a board: one of the real ones with pins of its own, and about one
// key in ten changed, added or dropped. The two ports change together.
func (v *Vendor) Board() Board {
	board := maps.Clone(pick(v, realBoards()))
	for _, name := range v.Keys() {
		if IsPinWord(name) {
			board[name] = v.freshValue(name)
			continue
		}
		mayChange := inicfg.Describe("", name).Port != 2 && name != "adapter_dev_id" && !isInfiniBand(name)
		if mayChange && v.chance(10) {
			v.Change(board, name)
			v.copyToOtherPort(board, name)
		}
	}
	return board
}

// copyToOtherPort gives the other port's key the same value, if it can have that value.
func (v *Vendor) copyToOtherPort(board Board, name string) {
	value, stated := board[name]
	otherName := inicfg.Describe("", name).Sibling
	other := v.keys[otherName]
	if stated && other != nil && slices.Contains(other.values, value) {
		board[otherName] = value
	}
}

func isInfiniBand(name string) bool {
	return keys.IsInfiniBand(name) || strings.HasPrefix(name, "tx_lane_polarity")
}

// Change gives a key a random value, or drops it.
func (v *Vendor) Change(board Board, name string) {
	board[name] = pick(v, v.keys[name].values)
	if v.chance(25) {
		delete(board, name)
	}
}

// Twins draws an Ethernet board, its VPI twin, and an OEM's Ethernet board. The
// twins differ in dozens of keys. The OEM's board differs from the Ethernet one
// in its pins and in keys on which the twins agree.
func (v *Vendor) Twins() (ethernet, vpi, oem Board) {
	ethernet = maps.Clone(realBoards()[0])
	vpi = withInfiniBand(ethernet)
	oem = maps.Clone(ethernet)
	for _, name := range v.Keys() {
		isGuarded := inicfg.Describe("", name).Category.Guarded()
		switch {
		case IsPinWord(name) && len(v.keys[name].places) > 0:
			ethernet[name] = v.freshValue(name)
			vpi[name] = v.freshValue(name)
			oem[name] = v.freshValue(name)
		case isFixedInTwins(name):
			continue
		case !isGuarded && v.chance(15):
			v.Change(vpi, name)
		case v.chance(10):
			v.Change(oem, name)
		}
	}
	return ethernet, vpi, oem
}

// withInfiniBand returns a copy of a board as the vendor would configure it for VPI.
func withInfiniBand(ethernet Board) Board {
	vpi := maps.Clone(ethernet)
	patch, _ := profiles.LookupPatch("vpi")
	for _, setting := range patch.Settings {
		vpi[setting.Key] = setting.Value
	}
	for _, name := range patch.DefaultWillDo {
		delete(vpi, name)
	}
	vpi["tx_lane_polarity_port1"] = "0xf"
	vpi["tx_lane_polarity_port2"] = "0xf"
	return vpi
}

// isFixedInTwins reports whether Twins must not change a key at random.
func isFixedInTwins(name string) bool {
	category := inicfg.Describe("", name).Category
	copiedByVPIPatch := strings.HasPrefix(name, "eth_tx_lane_polarity")
	return category == inicfg.Protocol || category == inicfg.Identity ||
		isInfiniBand(name) || IsPinWord(name) || copiedByVPIPatch
}
