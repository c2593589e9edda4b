package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"fwkit/internal/card"
	"fwkit/internal/card/backup"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/firmware"
	"fwkit/internal/stored"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
	"fwkit/profiles"
)

// vpiCard returns a card whose VPI image has some other compiled values, and whose mstconfig works.
func vpiCard(fields map[string]uint32) card.State {
	board, _ := profiles.LookupBoard("mcx354a-fcc")
	spec := testimage.OfINI(board.Config.Bytes())
	spec.INI = nil
	for key, value := range fields {
		testimage.SetField(spec.Tables, testimage.PlaceOf(key), value)
	}
	shown := mstflint.Settings{"SRIOV_EN": "True(1)", "NUM_OF_VFS": "8", "LOG_BAR_SIZE": "3"}
	if fields["hca_header_class_code"] == 0 {
		shown["LINK_TYPE_P1"], shown["LINK_TYPE_P2"] = "VPI(3)", "VPI(3)"
	}
	state := card.State{Firmware: firmware.OfImage("card", spec.Image()), Mstconfig: shown}
	state.Hardware = mstflint.Hardware{FlashSize: 2 << 20, SectorSize: 4 << 10}
	return holding(state, nil)
}

// holding gives a card stored settings. With none, its area is erased.
func holding(state card.State, values stored.Values) card.State {
	area := state.AreaOf(state.Firmware)
	copies := stored.Settings{Area: area}.Erased().Copies
	if values != nil {
		copies = judge.Must(area.Lay(stored.Records{}.With(values, nil)))
	}
	state.Stored = stored.Read(state.Firmware, state.Hardware.FlashSize, func(address, _ int) ([]byte, error) {
		return copies[slices.Index(area.Starts[:], address)], nil
	})
	return state
}

func withoutMstconfig(state card.State) card.State {
	state.Mstconfig, state.MstconfigErr = nil, mstflint.ErrNoMstconfig
	return state
}

func types(list ...stored.PortType) Request { return Request{PortTypes: list} }

func TestPlans(t *testing.T) {
	const ib, eth = stored.InfiniBand, stored.Ethernet
	plain := vpiCard(nil)
	hawk3 := vpiCard(map[string]uint32{"ext_phy_board_port1": 0x102})
	ethernet := vpiCard(map[string]uint32{"hca_header_class_code": 0x020000})
	bigBAR := vpiCard(map[string]uint32{"log2_uar_bar_megabytes": 5})
	hp := holding(vpiCard(nil), stored.Values{stored.LogBAR: 3})
	hp.Mstconfig["PHY_TYPE_P1"] = "0"
	hidesInfiniBand := holding(ethernet, stored.LinkTypes(ib))
	onlyPort2 := holding(plain, stored.Values{stored.LinkType.OfPort(2): 2})
	unread := ethernet
	unread.Stored = stored.Unreadable(card.ErrReadsDiffer)
	table := func(shown mstflint.Settings) Request { return Request{Saved: &backup.Settings{Mstconfig: shown}} }
	const both = " LINK_TYPE_P1=2 LINK_TYPE_P2=2"
	for name, c := range map[string]struct {
		card    card.State
		request Request
		// want has the way and the changes, or is "refused".
		want string
	}{
		"one type for both ports":         {plain, types(eth), "mstconfig" + both},
		"a type for each":                 {plain, types(ib, eth), "mstconfig LINK_TYPE_P1=1 LINK_TYPE_P2=2"},
		"nothing to do":                   {plain, types(stored.Auto), ""},
		"port 2 needs a record of port 1": {onlyPort2, types(stored.Auto, eth), "mstconfig LINK_TYPE_P2=2"},
		"InfiniBand on HAWK3":             {hawk3, types(ib), "refused"},
		"InfiniBand on an Ethernet image": {ethernet, types(ib), "refused"},
		"its only protocol":               {ethernet, types(eth), ""},
		"a hidden port type":              {hidesInfiniBand, types(eth), "mstflint" + both},
		"a type that may be hidden":       {unread, types(eth), "refused"},
		"illegal Phy Type value":          {hp, types(eth), "mstflint" + both},
		"a sound area shows the format":   {withoutMstconfig(hp), types(eth), "mstflint" + both},
		"nothing shows the format":        {withoutMstconfig(plain), types(eth), "refused"},
		"settings are ignored":            {vpiCard(map[string]uint32{"nv_cfg_en": 0}), types(eth), "refused"},
		"SR-IOV off":                      {plain, Request{VFs: new(0)}, "mstconfig SRIOV_EN=0"},
		"more VFs need a smaller BAR":     {bigBAR, Request{VFs: new(63)}, "mstconfig LOG_BAR_SIZE=3 NUM_OF_VFS=63"},
		"a backup with too many VFs":      {plain, table(mstflint.Settings{"NUM_OF_VFS": "126"}), "refused"},
		"an old backup clears a hidden type": {
			hidesInfiniBand, table(ethernet.Mstconfig), "mstconfig LINK_TYPE_P1=3 LINK_TYPE_P2=3",
		},
	} {
		plan, err := NewPlan(c.card, c.request)
		got := []string{"refused"}
		if !errors.As(err, new(*Refusal)) {
			got = []string{string(judge.Must(plan, err).Way)}
			for _, change := range plan.Changes {
				got = append(got, fmt.Sprint(change.Name, "=", *change.New))
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q (%v)", name, got, c.want, err)
		}
	}
}
