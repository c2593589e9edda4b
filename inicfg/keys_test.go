package inicfg_test

import (
	"slices"
	"strings"
	"testing"

	"fwkit/inicfg"
)

func TestEveryRealKeyIsKnown(t *testing.T) {
	for name, text := range realTexts(t) {
		for _, s := range parse(string(text)).Settings() {
			if info := inicfg.Describe("", s.Key); !info.Known || info.Section != s.Section || info.Meaning == "" {
				t.Errorf("%s: [%s] %s: %+v", name, s.Section, s.Key, info)
			}
		}
	}
}

func TestCategories(t *testing.T) {
	for want, keys := range map[inicfg.Category]string{
		inicfg.Clock: "PLL.new_key .vdd_change_to_1_offset IB.core_f",
		inicfg.Flash: "FW.new_key .nv_cfg_en",
		inicfg.Wiring: ".gpio_new .config_pca9536 .rx_logic_3_serdes " +
			".tx_lane_polarity_port2 .num_of_ports .pcie_tx_polarity",
		inicfg.Protocol: ".new_ib_support .dpdp_en .port2_802_3ap_100m_enable",
		inicfg.PCIe:     ".pcie_gen4_x .total_vfs",
		inicfg.Identity: ".psid .hca_header_subsystem_id",
		inicfg.SerDes:   ".force_tx3_pre_polarity .aba_new_lane_polarity_x",
		inicfg.Other:    ".whatever",
	} {
		for name := range strings.FieldsSeq(keys) {
			section, key, _ := strings.Cut(name, ".")
			if got := inicfg.Describe(section, key).Category; got != want {
				t.Errorf("%s is %s, want %s", name, got, want)
			}
		}
	}
	for _, key := range inicfg.KnownKeys() {
		info := inicfg.Describe("", key)
		wrongSibling := info.Sibling != "" && inicfg.Describe("", info.Sibling).Port != 3-info.Port
		if wrongSibling || !slices.Contains(inicfg.Categories(), info.Category) {
			t.Errorf("%s: %+v", key, info)
		}
	}
	if a, b := inicfg.Describe("", "mlpn_en_port1"), inicfg.Describe("", "phy_type_port1"); a.Port != 2 || b.Port != 1 {
		t.Errorf("the two ways to count ports: %d and %d", a.Port, b.Port)
	}
}
