package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/compare"
	"fwkit/internal/firmware"
	"fwkit/internal/keys"
	"fwkit/internal/offer"
	"fwkit/internal/prose"
	"fwkit/internal/source"
)

// This file words what a source makes a card offer.

func portsPhrase(t source.Summary) string {
	switch {
	case t.Ports == 0:
		return cmp.Or(t.Connector, unknown)
	case t.Connector == "":
		return fmt.Sprint(t.Ports)
	}
	return fmt.Sprintf("%d x %s", t.Ports, t.Connector)
}

func infiniBandPhrase(side source.Summary) string {
	card := side.Offer
	switch {
	case side.InfiniBand:
		return card.Describe(infiniBandSpeedsPhrase)
	case card.Any(func(p offer.Port) bool { return p.InfiniBand == offer.Unknown }):
		return unknown + whyUnknownPhrase(side)
	case card.Any(func(p offer.Port) bool { return p.EthernetBoard == offer.Yes }):
		return "no: the board type is HAWK3"
	case slices.ContainsFunc(side.TextOnly, keys.IsInfiniBand):
		return "no: its keys are text-only"
	}
	return "no: Ethernet class code"
}

func whyUnknownPhrase(side source.Summary) string {
	switch {
	case !side.HasText:
		return ": no INI text"
	case side.StaleSize:
		return ": the text was edited"
	}
	return ""
}

func infiniBandSpeedsPhrase(port offer.Port) string {
	if !port.OffersInfiniBand() {
		return "no"
	}
	return strings.Join(port.InfiniBandSpeeds, ", ")
}

func ethernetPhrase(side source.Summary) string {
	return side.Offer.Describe(func(port offer.Port) string {
		if port.Ethernet == offer.No {
			return "no: InfiniBand class code"
		}
		return cmp.Or(ethernetSpeedsPhrase(port), "speeds not stated")
	})
}

// ethernetSpeedsPhrase gives the unit only once, as in "10, 40GbE".
func ethernetSpeedsPhrase(port offer.Port) string {
	speeds := strings.Join(port.EthernetSpeeds, ", ")
	return strings.ReplaceAll(speeds, "GbE,", ",")
}

// comparedEthernetPhrase marks a text beside an image, which also shows the speeds
// that are on by default.
func comparedEthernetPhrase(r *compare.Report, side source.Summary) string {
	besideImage := side.Kind != firmware.FromImage && (r.A.Kind == firmware.FromImage || r.B.Kind == firmware.FromImage)
	if besideImage && len(side.EthernetSpeeds) > 0 && !slices.Equal(r.A.EthernetSpeeds, r.B.EthernetSpeeds) {
		return ethernetPhrase(side) + " (by its text)"
	}
	return ethernetPhrase(side)
}

func sriovPhrase(card offer.Offer) string {
	switch {
	case card.SRIOV == offer.Yes && card.VFs > 0:
		return "on, with " + prose.Plural(card.VFs, "virtual function")
	case card.SRIOV == offer.Yes:
		return "on"
	case card.SRIOV == offer.No:
		return "off"
	}
	return ""
}

// modulePowerPhrase is empty for SFP+ ports, because the limit is one for QSFP modules.
func modulePowerPhrase(side source.Summary) string {
	if side.Connector == "SFP+" || side.Offer.All(func(p offer.Port) bool { return p.ModuleWatts == 0 }) {
		return ""
	}
	return "up to " + side.Offer.Describe(offer.Port.Power)
}

// wiringPhrase sums up the compiled wiring values that people ask about most.
func wiringPhrase(wiring map[string]inicfg.Value) string {
	var parts []string
	for _, part := range []struct{ label, keys string }{
		{"board type", "ext_phy_board_port1 ext_phy_board_port2"},
		{"port swap", "port_swap_en"},
		{"reference clock", "ref_clk_to_use"},
		{"voltage pin", offer.VoltagePinKey},
		{"Ethernet TX polarity", "eth_tx_lane_polarity_port1 eth_tx_lane_polarity_port2"},
		{"RX", "eth_rx_lane_polarity_port1 eth_rx_lane_polarity_port2"},
		{"InfiniBand TX", "tx_lane_polarity_port1 tx_lane_polarity_port2"},
	} {
		var values []string
		for key := range strings.FieldsSeq(part.keys) {
			if value, located := wiring[key]; located {
				values = append(values, string(value))
			}
		}
		if values != nil {
			parts = append(parts, part.label+" "+strings.Join(slices.Compact(values), "/"))
		}
	}
	return strings.Join(parts, ", ")
}
