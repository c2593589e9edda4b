package profiles

import (
	"fmt"
	"slices"
	"strings"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/profiles/fieldmap"
	"fwkit/psid"
)

// Traits is what a configuration makes of a card. Text-only keys do not count.
type Traits struct {
	Chip      fwimage.Chip `json:"chip"`
	Ports     int          `json:"ports"` // 0 when unknown
	Connector string       `json:"connector,omitempty"`
	// InfiniBand says that an InfiniBand key is on.
	InfiniBand       bool     `json:"infiniband"`
	InfiniBandSpeeds []string `json:"infiniband_speeds"`
	EthernetSpeeds   []string `json:"ethernet_speeds"`
}

// The speeds follow from the keys' names, and from IEEE 802.3ap's.
var (
	infiniBandSpeeds = []struct{ name, keyPart string }{
		{"DDR", "_ddr_"}, {"QDR", "_qdr_"}, {"FDR10", "_fdr10_"}, {"FDR", "_fdr14_"},
	}
	ethernetModes = []struct{ name, mode string }{
		{"100MbE", "100M"}, {"1GbE", "kx"}, {"10GbE", "kx4"}, {"10GbE", "kr"},
		{"20GbE", "kr2"}, {"40GbE", "cr4"}, {"40GbE", "kr4"}, {"56GbE", "56kr4"},
	}
)

// TraitsOf reads a configuration's traits. Where view, which may be nil, locates
// a key, the compiled value counts and not the text's.
func TraitsOf(config *inicfg.Document, view *fieldmap.View) Traits {
	config = config.Compiled()
	entry, _ := psid.Lookup(string(config.Value("PSID")))
	deviceID, _ := config.Value("adapter_dev_id").Number()
	traits := Traits{
		Chip:             fwimage.ChipOf(uint16(deviceID)),
		Ports:            portsOf(config, entry),
		Connector:        connectorOf(config, entry),
		InfiniBandSpeeds: []string{},
	}
	var on []string
	for _, setting := range config.Settings() {
		if inicfg.IsInfiniBandKey(setting.Key) && setting.Value.IsTrue() && !view.Contradicts(setting.Key) {
			on = append(on, setting.Key)
		}
	}
	traits.InfiniBand = len(on) > 0
	for _, speed := range infiniBandSpeeds {
		if slices.ContainsFunc(on, func(key string) bool { return strings.Contains(key, speed.keyPart) }) {
			traits.InfiniBandSpeeds = append(traits.InfiniBandSpeeds, speed.name)
		}
	}
	traits.EthernetSpeeds = ethernetSpeedsOf(config, view, traits.Ports)
	return traits
}

func ethernetSpeedsOf(config *inicfg.Document, view *fieldmap.View, ports int) []string {
	isOn := func(port int, mode, half string) bool {
		key := fmt.Sprintf("port%d_802_3ap_%s_%s", port, mode, half)
		if reading, ok := view.Read(key); ok {
			return reading.Value != 0
		}
		return config.Value(key).IsTrue()
	}
	offers := func(port int, mode string) bool { return isOn(port, mode, "ability") && isOn(port, mode, "enable") }
	speeds := []string{}
	for _, m := range ethernetModes {
		overXFI := m.mode == "kr" && config.Value("eth_xfi_en").IsTrue()
		if overXFI || offers(1, m.mode) || (ports != 1 && offers(2, m.mode)) {
			speeds = append(speeds, m.name)
		}
	}
	return slices.Compact(speeds)
}

func portsOf(config *inicfg.Document, entry psid.Entry) int {
	switch strings.ToLower(string(config.Value("num_of_ports"))) {
	case "one_port":
		return 1
	case "two_ports":
		return 2
	}
	if entry.Ports != 0 {
		return entry.Ports
	}
	// The two-port MCX354A leaves num_of_ports out.
	ports := 0
	for _, key := range []string{"phy_type_port", "ext_phy_board_port", "eth_tx_lane_polarity_port"} {
		for port := 1; port <= 2; port++ {
			if config.Value(fmt.Sprint(key, port)) != "" {
				ports = max(ports, port)
			}
		}
	}
	return ports
}

func connectorOf(config *inicfg.Document, entry psid.Entry) string {
	description := strings.ToUpper(string(config.Value("Description")))
	switch {
	case entry.Connector != "":
		return entry.Connector
	case strings.Contains(description, "QSFP"):
		return "QSFP"
	case strings.Contains(description, "SFP+"):
		return "SFP+"
	}
	return ""
}

// IsInfiniBandWiring reports a lane polarity without eth_ that one side leaves
// out. Only VPI boards state those keys, so their absence says nothing about the
// circuit board.
func IsInfiniBandWiring(change inicfg.Change) bool {
	return change.Kind != inicfg.Changed &&
		(strings.HasPrefix(change.Key, "tx_lane_polarity_") || strings.HasPrefix(change.Key, "rx_lane_polarity_"))
}
