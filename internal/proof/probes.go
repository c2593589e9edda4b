package proof

import "fwkit/fwimage"

// startingValues make a board with two QSFP ports, on which each probe has something to change.
var startingValues = map[string]uint32{
	"hca_header_class_code": 0x028000, "hca_header_device_id": 0x1007, "num_of_ports": 2, "port_swap_en": 0,
	"ext_phy_board_port1": 1, "ext_phy_board_port2": 1,
	"dpdp_en": 0, "do_sense": 0, "gen_guids_from_mac": 0,
	"sriov_en": 1, "total_vfs": 8, "log2_uar_bar_megabytes": 3,

	"mellanox_ddr_ib_support": 0, "mellanox_qdr_ib_support": 0,
	"cx3_spec1_2_ib_support_port0": 0, "cx3_spec1_2_ib_support_port1": 0,
	"cx3_spec1_3_ib_support_port0": 0, "cx3_spec1_3_ib_support_port1": 0,
	"spec1_3_fdr10_ib_support_port0": 0, "spec1_3_fdr10_ib_support_port1": 0,
	"spec1_3_fdr14_ib_support_port0": 0, "spec1_3_fdr14_ib_support_port1": 0,
	"module_power_level_supported_port0": 0, "module_power_level_supported_port1": 0,

	"tx_lane_polarity_port1": 0, "tx_lane_polarity_port2": 0,
	"eth_tx_lane_polarity_port1": 0, "eth_tx_lane_polarity_port2": 0,
	"eth_rx_lane_polarity_port1": 0, "eth_rx_lane_polarity_port2": 0,
	"tx_logic_0_serdes": 0, "tx_logic_1_serdes": 1, "tx_logic_2_serdes": 2, "tx_logic_3_serdes": 3,
	"tx_logic_4_serdes": 4, "tx_logic_5_serdes": 5, "tx_logic_6_serdes": 6, "tx_logic_7_serdes": 7,
	"rx_logic_0_serdes": 0, "rx_logic_1_serdes": 1, "rx_logic_2_serdes": 2, "rx_logic_3_serdes": 3,
	"rx_logic_4_serdes": 4, "rx_logic_5_serdes": 5, "rx_logic_6_serdes": 6, "rx_logic_7_serdes": 7,
}

// startingIdentity has GUIDs that are not made from its MACs.
var startingIdentity = fwimage.Identity{
	GUIDs:   [4]fwimage.GUID{0x0002c90300000010, 0x0002c90300000011, 0x0002c90300000012, 0x0002c90300000013},
	MACs:    [2]fwimage.MAC{0x0002c9000021, 0x0002c9000022},
	HasMACs: true,
}

// A probe gives one key another value. changes has all facts that then change on the map's own build.
type probe struct {
	key     string
	value   uint32
	changes facts
}

// probes has each key that a curated patch sets and that the model sees, and one key of each other word that it sees.
var probes = []probe{
	{"hca_header_class_code", 0x020000, facts{
		"1: Accepts":             "Ethernet",
		"1: InfiniBand RX lanes": "not started",
		"1: InfiniBand TX lanes": "not started",
		"1: InfiniBand speeds":   "SDR (not offered)",
		"1: Offers":              "Ethernet",
		"1: Suggests":            "InfiniBand (not offered)",
		"2: Accepts":             "Ethernet",
		"2: InfiniBand RX lanes": "not started",
		"2: InfiniBand TX lanes": "not started",
		"2: InfiniBand speeds":   "SDR (not offered)",
		"2: Offers":              "Ethernet",
		"2: Suggests":            "InfiniBand (not offered)",
		"PCI class":              "020000",
	}},
	{"hca_header_device_id", 0x1003, facts{"PCI device": "1003"}},
	{"ext_phy_board_port1", 0x102, facts{
		"1: InfiniBand speeds": "SDR (not offered)",
		"1: Offers":            "Ethernet",
		"1: Suggests":          "InfiniBand (not offered)",
	}},
	{"ext_phy_board_port2", 0x102, facts{
		"2: InfiniBand speeds": "SDR (not offered)",
		"2: Offers":            "Ethernet",
		"2: Suggests":          "InfiniBand (not offered)",
	}},
	{"dpdp_en", 1, facts{"Accepts mixed protocols": "yes", "Offers mixed protocols": "yes"}},
	{"do_sense", 1, facts{"1: Senses the protocol": "yes", "2: Senses the protocol": "yes"}},
	{"gen_guids_from_mac", 1, facts{"GUIDs made from MAC": "yes"}},
	{"sriov_en", 0, facts{"Function-level reset": "no", "SR-IOV": "off"}},
	{"total_vfs", 5, facts{"SR-IOV": "5 VFs of 8 MB each"}},
	{"log2_uar_bar_megabytes", 4, facts{"BAR sizes": "1 MB and 16 MB", "SR-IOV": "8 VFs of 16 MB each"}},
	{"mellanox_ddr_ib_support", 1, facts{
		"1: InfiniBand speeds": "SDR, DDR",
		"1: Offers":            "InfiniBand (to DDR) or Ethernet",
		"2: InfiniBand speeds": "SDR, DDR",
		"2: Offers":            "InfiniBand (to DDR) or Ethernet",
	}},
	{"mellanox_qdr_ib_support", 1, facts{
		"1: InfiniBand speeds": "SDR, DDR, QDR",
		"1: Offers":            "InfiniBand (to QDR) or Ethernet",
		"2: InfiniBand speeds": "SDR, DDR, QDR",
		"2: Offers":            "InfiniBand (to QDR) or Ethernet",
	}},
	{"spec1_3_fdr10_ib_support_port0", 1, facts{
		"1: InfiniBand speeds": "SDR, DDR, QDR, FDR10",
		"1: Offers":            "InfiniBand (to FDR10) or Ethernet",
	}},
	{"spec1_3_fdr10_ib_support_port1", 1, facts{
		"2: InfiniBand speeds": "SDR, DDR, QDR, FDR10",
		"2: Offers":            "InfiniBand (to FDR10) or Ethernet",
	}},
	{"spec1_3_fdr14_ib_support_port0", 1, facts{
		"1: InfiniBand speeds": "SDR, DDR, QDR, FDR",
		"1: Offers":            "InfiniBand (to FDR) or Ethernet",
	}},
	{"spec1_3_fdr14_ib_support_port1", 1, facts{
		"2: InfiniBand speeds": "SDR, DDR, QDR, FDR",
		"2: Offers":            "InfiniBand (to FDR) or Ethernet",
	}},
	{"module_power_level_supported_port0", 5, facts{"1: Module power": "3.5 W"}},
	{"module_power_level_supported_port1", 5, facts{"2: Module power": "3.5 W"}},
	{"tx_lane_polarity_port1", 3, facts{"1: InfiniBand TX lanes": "SerDes 3 2 1 0, polarity 0 0 1 1"}},
	{"tx_lane_polarity_port2", 3, facts{"2: InfiniBand TX lanes": "SerDes 7 6 5 4, polarity 0 0 1 1"}},
	{"eth_tx_lane_polarity_port1", 3, facts{"1: Ethernet TX lanes": "SerDes 3 2 1 0, polarity 0 0 1 1"}},
	{"num_of_ports", 1, facts{"Ports": "1"}},
	{"tx_logic_1_serdes", 0, facts{
		"1: Ethernet TX lanes":   "SerDes 2 3 1 0, polarity 1 1 1 1",
		"1: InfiniBand TX lanes": "SerDes 2 3 1 0, polarity 1 1 1 1",
	}},
	{"rx_logic_0_serdes", 1, facts{
		"1: Ethernet RX lanes":   "SerDes 2 2 1 0, polarity 1 1 1 1",
		"1: InfiniBand RX lanes": "SerDes 2 2 1 0, polarity - - - -",
	}},
}
