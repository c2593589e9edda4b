package doctor

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/card"
	"fwkit/internal/finding"
	"fwkit/internal/firmware"
	"fwkit/internal/identity"
	"fwkit/internal/source"
	"fwkit/internal/stored"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
	"fwkit/profiles"
)

func builtIn(name string) *firmware.Firmware {
	board, _ := profiles.LookupBoard(name)
	return source.OfBoard(board)
}

// healthy returns a card with a built-in board's firmware, and two ports that have a link.
func healthy(board string, change func(*testimage.Spec)) card.State {
	const mac = 0xf45214aa0071
	spec := testimage.OfINI(builtIn(board).Text)
	spec.Version = fwimage.Version{Major: 2, Minor: 42, Subminor: 5000}
	spec.Identity = fwimage.Identity{GUIDs: identity.GUIDsFromMAC(mac), MACs: identity.MACsFrom(mac), HasMACs: true}
	if change != nil {
		change(&spec)
	}
	state := card.State{Firmware: firmware.OfImage("card", spec.Image()), Target: finding.Target{Device: "04:00.0"}}
	state.Stored.Status = stored.Nothing
	state.Adapter = card.Adapter{Address: "0000:04:00.0", Ours: true, Kind: "ConnectX-3 Pro"}
	return withPorts(state, "InfiniBand", "ACTIVE", "LinkUp")
}

func withPorts(state card.State, layer, logical, physical string) card.State {
	state.Adapter.Ports = nil
	for number := 1; number <= 2; number++ {
		port := card.Port{Number: number, LinkLayer: layer, State: logical, Physical: physical}
		state.Adapter.Ports = append(state.Adapter.Ports, port)
	}
	return state
}

func with(state card.State, change func(*card.State)) card.State {
	change(&state)
	return state
}

func TestFindingsOfACard(t *testing.T) {
	stock := healthy("mcx354a-fcc", nil)
	hawk3 := healthy("mcx354a-fcc", func(s *testimage.Spec) {
		s.INI = nil
		testimage.SetField(s.Tables, testimage.PlaceOf("ext_phy_board_port1"), 0x102)
	})
	for want, state := range map[string]card.State{
		"":                  stock,
		"no-subnet-manager": withPorts(stock, "InfiniBand", "INIT", "LinkUp"),
		"polling":           withPorts(stock, "InfiniBand", "DOWN", "Polling"),
		"awaits-reboot":     with(withPorts(stock, "Ethernet", "DOWN", "Disabled"), storeInfiniBand),
		"no-link":           withPorts(healthy("dell-mcx384a", nil), "Ethernet", "DOWN", "Disabled"),
		"ports-unchecked":   with(stock, func(s *card.State) { s.Adapter.Ports = nil }),
		"not-ours":          with(stock, func(s *card.State) { s.Adapter.Ours = false }),
		"busy":              with(stock, func(s *card.State) { s.Err = card.ErrBusy }),
		"two-images":        with(stock, func(s *card.State) { s.TwoImages = true }),
		"power-cycle":       with(stock, func(s *card.State) { s.Adapter.PSID = "OTHER" }),
		"write-protected":   with(stock, func(s *card.State) { s.Hardware.WriteProtection = "top" }),
		"unreadable":        with(stock, func(s *card.State) { s.Firmware, s.ReadErr = nil, card.ErrReadsDiffer }),
		"no-port":           with(hawk3, storeInfiniBand),
		"placeholder-guids": healthy("mcx354a-fcc", func(s *testimage.Spec) { s.Identity = testimage.Placeholders() }),
		"firmware-behind":   healthy("mcx354a-fcc", func(s *testimage.Spec) { s.Version.Minor = 40 }),
		"firmware-too-old":  healthy("mcx354a-fcc", func(s *testimage.Spec) { s.Version.Minor = 11 }),
	} {
		var got []string
		for _, found := range (Request{}).examineCard(state) {
			got = append(got, string(found.Check))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSuspectsOfPollingPorts(t *testing.T) {
	state := withPorts(healthy("mcx354a-fcc", nil), "InfiniBand", "DOWN", "Polling")
	text := bytes.Replace(builtIn("dell-mcx384a").Text, []byte("DEL1110001023"), []byte("OEM1"), 1)
	suspects := func(board *firmware.Firmware) (keys []string) {
		for _, change := range (Request{Board: board}).examineCard(state)[0].Keys {
			keys = append(keys, change.Key)
		}
		return keys
	}
	if got := suspects(builtIn("dell-mcx384a")); !slices.Equal(got, []string{"ref_clk_to_use"}) {
		t.Errorf("the Dell has the suspects %q", got)
	}
	got := suspects(firmware.OfText("", judge.Must(inicfg.Parse(text))))
	if got[0] != "ref_clk_to_use" || !slices.Contains(got, "port_swap_en") || slices.Contains(got, "pcie_tx_polarity") {
		t.Errorf("another board has the suspects %q", got)
	}
}

func storeInfiniBand(s *card.State) {
	s.Stored = stored.Settings{Status: stored.Present, Records: stored.OfPortTypes(stored.InfiniBand)}
}
