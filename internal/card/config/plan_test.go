package config

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"fwkit/internal/card"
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
	return card.State{Firmware: firmware.OfImage("card", spec.Image()), Settings: shown}
}

func types(list ...stored.PortType) Request { return Request{PortTypes: list} }

func TestPlans(t *testing.T) {
	const ib, eth = stored.InfiniBand, stored.Ethernet
	plain := vpiCard(nil)
	hawk3 := vpiCard(map[string]uint32{"ext_phy_board_port1": 0x102})
	ethernet := vpiCard(map[string]uint32{"hca_header_class_code": 0x020000})
	bigBAR := vpiCard(map[string]uint32{"log2_uar_bar_megabytes": 5})
	for name, c := range map[string]struct {
		card    card.State
		request Request
		// want lists the changes, or is "refused".
		want string
	}{
		"one type for both ports":         {plain, types(eth), "LINK_TYPE_P1=2 LINK_TYPE_P2=2"},
		"a type for each":                 {plain, types(ib, eth), "LINK_TYPE_P1=1 LINK_TYPE_P2=2"},
		"nothing to do":                   {plain, types(stored.Auto), ""},
		"InfiniBand on HAWK3":             {hawk3, types(ib), "refused"},
		"InfiniBand on an Ethernet image": {ethernet, types(ib), "refused"},
		"its only protocol":               {ethernet, types(eth), ""},
		"settings are ignored":            {vpiCard(map[string]uint32{"nv_cfg_en": 0}), types(eth), "refused"},
		"SR-IOV off":                      {plain, Request{VFs: new(0)}, "SRIOV_EN=0"},
		"more VFs need a smaller BAR":     {bigBAR, Request{VFs: new(63)}, "LOG_BAR_SIZE=3 NUM_OF_VFS=63"},
		"a backup with too many VFs":      {plain, Request{Saved: mstflint.Settings{"NUM_OF_VFS": "126"}}, "refused"},
	} {
		plan, err := NewPlan(c.card, c.request, func() (mstflint.Settings, error) { return c.card.Settings, nil })
		got := []string{"refused"}
		if !errors.As(err, new(*Refusal)) {
			got = nil
			for _, change := range judge.Must(plan, err).Changes {
				got = append(got, fmt.Sprint(change.Name, "=", change.New))
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q (%v)", name, got, c.want, err)
		}
	}
}
