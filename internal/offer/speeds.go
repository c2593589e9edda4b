package offer

import (
	"fmt"
	"slices"
	"strings"
)

// The InfiniBand speeds, from the slowest.
const (
	SDR   = "SDR"
	DDR   = "DDR"
	QDR   = "QDR"
	FDR10 = "FDR10"
	FDR   = "FDR"
)

// Ethernet56 is the speed that the patch 56gbe is about.
const Ethernet56 = "56GbE"

// FDRKeys returns the keys that turn on FDR10 and FDR for a port. They count ports from 0.
func FDRKeys(port int) (fdr10, fdr string) {
	return fmt.Sprint("spec1_3_fdr10_ib_support_port", port-1), fmt.Sprint("spec1_3_fdr14_ib_support_port", port-1)
}

// IsFDRKey reports a key that turns on FDR or FDR10.
func IsFDRKey(key string) bool { return strings.HasPrefix(key, "spec1_3_fdr") }

// infiniBandSpeeds follows the firmware, in which a speed brings DDR and QDR below it along.
func (s settings) infiniBandSpeeds(port int) []string {
	fdr10Key, fdrKey := FDRKeys(port)
	fdr10, fdr := s.isOn(fdr10Key), s.isOn(fdrKey)
	qdr := fdr || fdr10 || s.isOn("mellanox_qdr_ib_support")
	ddr := qdr || s.isOn("mellanox_ddr_ib_support")
	speeds := []string{SDR}
	for _, speed := range []struct {
		name string
		on   bool
	}{{DDR, ddr}, {QDR, qdr}, {FDR10, fdr10}, {FDR, fdr}} {
		if speed.on {
			speeds = append(speeds, speed.name)
		}
	}
	return speeds
}

// TuningKeys returns the keys that pick the tuning for FDR and FDR10.
func TuningKeys() []string { return []string{"aba_index0", "aba_index1", "aba_index2", "aba_index3"} }

// NoTuning is the default of the TuningKeys. It points outside the array of tunings.
const NoTuning = 0x1f

func (s settings) fdrTuning() Answer {
	answer := Yes
	for _, key := range TuningKeys() {
		index, known := s.number(key)
		if s.leftOut(key) || (known && index == NoTuning) {
			return No
		}
		if !known {
			answer = Unknown
		}
	}
	return answer
}

// ethernetSpeeds goes by the names of IEEE 802.3ap's modes.
func (s settings) ethernetSpeeds(port int) []string {
	modes := []struct{ speed, name string }{
		{"100MbE", "100M"}, {"1GbE", "kx"}, {"10GbE", "kx4"}, {"10GbE", "kr"},
		{"20GbE", "kr2"}, {"40GbE", "cr4"}, {"40GbE", "kr4"}, {Ethernet56, "56kr4"},
	}
	speeds := []string{}
	for _, mode := range modes {
		prefix := fmt.Sprintf("port%d_802_3ap_%s", port, mode.name)
		overXFI := mode.name == "kr" && s.isOn("eth_xfi_en")
		if overXFI || (s.isOn(prefix+"_ability") && s.isOn(prefix+"_enable")) {
			speeds = append(speeds, mode.speed)
		}
	}
	return slices.Compact(speeds)
}

// EthernetSpeeds lists the speeds that any port offers, from the slowest.
func (c Card) EthernetSpeeds() []string {
	order := []string{"100MbE", "1GbE", "10GbE", "20GbE", "40GbE", Ethernet56}
	return slices.DeleteFunc(order, func(speed string) bool {
		return !c.Any(func(p Port) bool { return slices.Contains(p.EthernetSpeeds, speed) })
	})
}

// InfiniBandSpeeds lists the speeds of the ports that offer InfiniBand, from the slowest.
func (c Card) InfiniBandSpeeds() []string {
	return slices.DeleteFunc([]string{SDR, DDR, QDR, FDR10, FDR}, func(speed string) bool {
		return !c.Any(func(p Port) bool { return p.OffersInfiniBand() && slices.Contains(p.InfiniBandSpeeds, speed) })
	})
}

// The module power that a port admits by default, and at most.
const (
	LeastWatts = 1.5
	MostWatts  = 3.5
)

// PowerKey returns the key that sets a port's module power. It counts ports from 0.
func PowerKey(port int) string { return fmt.Sprint("module_power_level_supported_port", port-1) }

func (s settings) moduleWatts(port int) float64 {
	level, known := s.number(PowerKey(port))
	switch {
	case !known && !s.leftOut(PowerKey(port)):
		return 0
	case level >= 5:
		return MostWatts
	case level == 4:
		return 2.5
	case level == 3:
		return 2
	}
	return LeastWatts
}
