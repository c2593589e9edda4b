// Package samples makes the images in testdata. They hold a board's settings and no
// firmware code, and list a hardware id that no chip has, so that nothing burns them.
// All is its main call.
package samples

import (
	"strings"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/keys"
	"fwkit/internal/testkit/testimage"
	"fwkit/profiles"
)

//go:generate go run ./gen ../../../testdata

// All returns the samples by file name. The built-in map knows the build of those with
// firmware 2.42.5000. The Dell's is another build, as the real one is.
func All() map[string][]byte {
	dell, _ := profiles.LookupBoard("dell-mcx384a")
	stock, _ := profiles.LookupBoard("mcx354a-fcc")
	return map[string][]byte{
		"dell.bin":     sample(dell.Config.Bytes(), dell.Firmware),
		"mcx354a.bin":  sample(stock.Config.Bytes(), stock.Firmware),
		"ethernet.bin": sample(EthernetINI(), stock.Firmware),
	}
}

func sample(text []byte, firmware fwimage.Version) []byte {
	spec := testimage.OfINI(text)
	spec.Version = firmware
	spec.Code = testimage.SampleCode(firmware)
	spec.Hardware = []fwimage.Hardware{{ID: testimage.SampleHardwareID}}
	spec.VSD = "fwkit sample"
	spec.ROM = nil
	return spec.Build()
}

// EthernetINI returns the text of a made-up Ethernet board with two QSFP ports: MCX354A-FCC,
// with the keys in which the real Ethernet boards differ from it.
func EthernetINI() []byte {
	stock, _ := profiles.LookupBoard("mcx354a-fcc")
	edits := []inicfg.Edit{
		{Section: "PS_INFO", Key: "Name", Value: "Sample Ethernet board"},
		{Section: "PS_INFO", Key: "Description", Value: "A made-up ConnectX-3 Pro EN card; dual-port QSFP; 40GbE"},
		{Section: "PS_INFO", Key: "PRS_name", Unset: true},
		{Section: "ADAPTER", Key: "PSID", Value: "SAMPLE_ETHERNET"},
		{Section: "HCA", Key: "hca_header_class_code", Value: "0x020000"},
		{Section: "HCA", Key: "dpdp_en", Value: "false"},
		{Section: "IB", Key: "do_sense", Value: "false"},
		{Section: "IB", Key: "gen_guids_from_mac", Value: "true"},
	}
	for _, s := range stock.Config.Settings() {
		vpiOnly := keys.IsInfiniBand(s.Key) || strings.HasPrefix(s.Key, "tx_lane_polarity")
		if vpiOnly || strings.HasPrefix(s.Key, "module_power_level") {
			edits = append(edits, inicfg.Edit{Section: s.Section, Key: s.Key, Unset: true})
		}
	}
	config, err := stock.Config.Apply(edits)
	if err != nil {
		panic(err)
	}
	_, settings, _ := strings.Cut(string(config.Bytes()), "[PS_INFO]")
	return []byte("; A made-up board, derived from the settings of the Mellanox MCX354A-FCC.\n[PS_INFO]" + settings)
}
