package simvendor

import (
	"maps"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/profiles"
)

// BoardOf reads a board back from a text.
func BoardOf(config *inicfg.Document) Board {
	board := Board{}
	for _, s := range config.Settings() {
		if s.Key != "PSID" {
			board[s.Key] = s.Value
		}
	}
	return board
}

// Board draws a board: one of the real ones with pins of its own, and about one
// key in ten changed, added or dropped. A port pair changes together.
func (v *Vendor) Board() Board {
	board := maps.Clone(pick(v, realBoards()))
	for _, name := range v.Keys() {
		info := inicfg.Describe("", name)
		if IsPinWord(name) {
			board[name] = v.freshValue(name)
		} else if info.Port != 2 && name != "adapter_dev_id" && !isInfiniBand(name) && v.chance(10) {
			v.Change(board, name)
			if value, stated := board[name]; stated && v.keys[info.Sibling] != nil && slices.Contains(v.keys[info.Sibling].domain, value) {
				board[info.Sibling] = value
			}
		}
	}
	return board
}

func isInfiniBand(name string) bool {
	return inicfg.IsInfiniBandKey(name) || strings.HasPrefix(name, "tx_lane_polarity")
}

// Change gives a key a random value, or drops it.
func (v *Vendor) Change(board Board, name string) {
	if board[name] = pick(v, v.keys[name].domain); v.chance(25) {
		delete(board, name)
	}
}

// Twins draws an Ethernet board, its VPI twin, and an OEM's Ethernet board. The
// twins differ in dozens of keys. The OEM's board differs from the Ethernet one
// in its pins and in keys on which the twins agree.
func (v *Vendor) Twins() (ethernet, vpi, oem Board) {
	ethernet = maps.Clone(realBoards()[0])
	vpi, oem = maps.Clone(ethernet), maps.Clone(ethernet)
	patch, _ := profiles.LookupPatch("vpi")
	for _, s := range patch.Settings {
		vpi[s.Key] = s.Value
	}
	for _, name := range patch.DefaultWillDo {
		delete(vpi, name)
	}
	vpi["tx_lane_polarity_port1"], vpi["tx_lane_polarity_port2"] = "0xf", "0xf"
	for _, name := range v.Keys() {
		switch category := inicfg.Describe("", name).Category; {
		case IsPinWord(name) && len(v.keys[name].places) > 0:
			ethernet[name], vpi[name], oem[name] = v.freshValue(name), v.freshValue(name), v.freshValue(name)
		case category == inicfg.Protocol || category == inicfg.Identity || isInfiniBand(name) || IsPinWord(name):
		case strings.HasPrefix(name, "eth_tx_lane_polarity"): // the vpi patch copies it
		case !category.Guarded() && v.chance(15):
			v.Change(vpi, name)
		case v.chance(10):
			v.Change(oem, name)
		}
	}
	return ethernet, vpi, oem
}
