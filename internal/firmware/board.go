package firmware

import (
	"fmt"
	"strings"

	"fwkit/internal/keys"
	"fwkit/psid"
)

// This file says which circuit board a firmware is for.

// BoardName returns the catalog's name for the board, or else the text's.
func (f *Firmware) BoardName() string {
	if entry, ok := psid.Lookup(f.PSID()); ok && entry.Part != "" {
		return entry.String()
	}
	return string(f.Config.Value("Name"))
}

// Connector returns "QSFP", "SFP+", or "" if that is unknown.
func (f *Firmware) Connector() string {
	entry, _ := psid.Lookup(f.PSID())
	description := strings.ToUpper(string(f.record.Value("Description")))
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

// PortCount returns the number of ports, or 0 if it is unknown.
func (f *Firmware) PortCount() int {
	if ports := keys.PortCount(f.Setting(keys.PortCountKey).claim()); ports != 0 {
		return ports
	}
	if entry, _ := psid.Lookup(f.PSID()); entry.Ports != 0 {
		return entry.Ports
	}
	// The two-port MCX354A leaves the key out.
	ports := 0
	for _, key := range []string{"phy_type_port", "ext_phy_board_port", "eth_tx_lane_polarity_port"} {
		for port := 1; port <= 2; port++ {
			if f.record.Value(fmt.Sprint(key, port)) != "" {
				ports = max(ports, port)
			}
		}
	}
	return ports
}

// EthernetTwin returns the Ethernet key that an InfiniBand lane polarity must equal, because both
// protocols drive the same wires.
func EthernetTwin(key string) (twin string, isPolarity bool) {
	return "eth_" + key, strings.HasPrefix(key, "tx_lane_polarity_port") || strings.HasPrefix(key, "rx_lane_polarity_port")
}

// ChoosesPolarity reports whether the board has chosen an InfiniBand lane polarity. Where there is no text
// to say so, any value but the default of 0 was chosen.
func (f *Firmware) ChoosesPolarity(key string) bool {
	setting := f.Setting(key)
	return setting.Stated || (f.Config == nil && setting.IsOn())
}

// followsEthernet reports an InfiniBand lane polarity that equals the Ethernet one.
func (f *Firmware) followsEthernet(key string) bool {
	twin, isPolarity := EthernetTwin(key)
	return isPolarity && f.Setting(key).Equals(f.Setting(twin))
}
