package compare

import (
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/firmware"
	"fwkit/internal/keys"
	"fwkit/internal/offer"
)

// decidingKeys takes one key for each way in which the ports differ, and then those of the circuit board.
func (r *Report) decidingKeys(differences []firmware.Difference) []inicfg.Change {
	const most = 4
	a, b := r.A.Offer, r.B.Offer
	deciding := []inicfg.Change{}
	add := func(applies bool, isKey func(key string) bool) {
		at := slices.IndexFunc(differences, func(d firmware.Difference) bool {
			return d.Change != firmware.TextOnly && isKey(d.Key)
		})
		if applies && at >= 0 {
			deciding = append(deciding, differences[at].AsChange())
		}
	}
	has := func(part string) func(string) bool {
		return func(key string) bool { return strings.Contains(key, part) }
	}
	otherProtocols := r.A.InfiniBand != r.B.InfiniBand || a.Meets(offer.Ethernet) != b.Meets(offer.Ethernet)
	add(otherProtocols, has(offer.ClassKey))
	add(otherProtocols, has(offer.BoardKey(1)))
	add(!otherProtocols && a.String() != b.String(), keys.IsInfiniBand)
	add(!slices.Equal(r.A.EthernetSpeeds, r.B.EthernetSpeeds), has("_802_3ap_"))
	add(a.Meets(offer.SRIOV) != b.Meets(offer.SRIOV), has(offer.SRIOVKey))
	for _, suspect := range r.Board.Suspects() {
		if !slices.Contains(deciding, suspect) {
			deciding = append(deciding, suspect)
		}
	}
	return deciding[:min(most, len(deciding))]
}

// Suspects lists the wiring keys that could keep a port from linking, the likeliest first.
func (b Board) Suspects() []inicfg.Change {
	// The first selects the input of the clocks of all ports.
	likeliest := []string{"ref_clk_to_use", keys.PortCountKey, "port_swap_en", "_polarity_port", "_serdes"}
	rank := func(change inicfg.Change) int {
		isPart := func(part string) bool { return strings.Contains(change.Key, part) }
		return slices.IndexFunc(append(likeliest, ""), isPart)
	}
	var suspects []inicfg.Change
	for _, d := range b.Keys {
		onlyOneStates := d.Key == keys.PortCountKey && !b.PortsDiffer()
		// A card that answers on PCIe shows that those keys are good enough.
		if d.Category == inicfg.Wiring && !strings.HasPrefix(d.Key, "pcie_") && !onlyOneStates {
			suspects = append(suspects, d.AsChange())
		}
	}
	slices.SortStableFunc(suspects, func(a, b inicfg.Change) int { return rank(a) - rank(b) })
	return suspects
}
