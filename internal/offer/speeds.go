package offer

import (
	"fmt"
	"slices"
	"strings"

	"fwkit/internal/firmware"
	"fwkit/internal/prose"
	"fwkit/internal/simulate"
)

// The InfiniBand speeds that need a tuning.
const fdr10, fdr = string(simulate.FDR10), string(simulate.FDR)

const speed56GbE = "56GbE"

// IsFDRKey reports a key that turns on FDR or FDR10.
func IsFDRKey(key string) bool { return strings.HasPrefix(key, "spec1_3_fdr") }

// infiniBandSpeeds follows the firmware, in which a speed brings DDR and QDR below it along.
func infiniBandSpeeds(f *firmware.Firmware, port int) []string {
	on := map[simulate.Speed]bool{
		simulate.SDR: true,
		// These two keys count ports from 0.
		simulate.FDR10: f.Setting(fmt.Sprint("spec1_3_fdr10_ib_support_port", port-1)).IsOn(),
		simulate.FDR:   f.Setting(fmt.Sprint("spec1_3_fdr14_ib_support_port", port-1)).IsOn(),
	}
	on[simulate.QDR] = on[simulate.FDR] || on[simulate.FDR10] || f.Setting("mellanox_qdr_ib_support").IsOn()
	on[simulate.DDR] = on[simulate.QDR] || f.Setting("mellanox_ddr_ib_support").IsOn()
	return prose.Words(slices.DeleteFunc(simulate.Speeds(), func(speed simulate.Speed) bool { return !on[speed] }))
}

// TuningKeys returns the keys that pick the tuning for FDR and FDR10.
func TuningKeys() []string { return []string{"aba_index0", "aba_index1", "aba_index2", "aba_index3"} }

// NoTuning is the default of the TuningKeys. It points outside the array of tunings.
const NoTuning = 0x1f

func fdrTuning(f *firmware.Firmware) Answer {
	answer := Yes
	for _, key := range TuningKeys() {
		index, known := f.Setting(key).Number()
		if f.Setting(key).From == firmware.Default || (known && index == NoTuning) {
			return No
		}
		if !known {
			answer = Unknown
		}
	}
	return answer
}

// ethernetSpeeds goes by the names of IEEE 802.3ap's modes.
func ethernetSpeeds(f *firmware.Firmware, port int) []string {
	modes := []struct{ speed, name string }{
		{"100MbE", "100M"}, {"1GbE", "kx"}, {"10GbE", "kx4"}, {"10GbE", "kr"},
		{"20GbE", "kr2"}, {"40GbE", "cr4"}, {"40GbE", "kr4"}, {speed56GbE, "56kr4"},
	}
	speeds := []string{}
	for _, mode := range modes {
		prefix := fmt.Sprintf("port%d_802_3ap_%s", port, mode.name)
		overXFI := mode.name == "kr" && f.Setting("eth_xfi_en").IsOn()
		if overXFI || (f.Setting(prefix+"_ability").IsOn() && f.Setting(prefix+"_enable").IsOn()) {
			speeds = append(speeds, mode.speed)
		}
	}
	return slices.Compact(speeds)
}

// EthernetSpeeds lists the speeds that any port offers, from the slowest.
func (o Offer) EthernetSpeeds() []string {
	order := []string{"100MbE", "1GbE", "10GbE", "20GbE", "40GbE", speed56GbE}
	return slices.DeleteFunc(order, func(speed string) bool {
		return !o.Any(func(p Port) bool { return slices.Contains(p.EthernetSpeeds, speed) })
	})
}

// InfiniBandSpeeds lists the speeds of the ports that offer InfiniBand, from the slowest.
func (o Offer) InfiniBandSpeeds() []string {
	return slices.DeleteFunc(prose.Words(simulate.Speeds()), func(speed string) bool {
		return !o.Any(func(p Port) bool { return p.OffersInfiniBand() && slices.Contains(p.InfiniBandSpeeds, speed) })
	})
}

// The module power that a port admits by default, and at most.
const (
	LeastWatts = 1.5
	MostWatts  = 3.5
)

// PowerKey returns the key that sets a port's module power. It counts ports from 0.
func PowerKey(port int) string { return fmt.Sprint("module_power_level_supported_port", port-1) }

func moduleWatts(f *firmware.Firmware, port int) float64 {
	level, known := f.Setting(PowerKey(port)).Number()
	switch {
	case !known && f.Setting(PowerKey(port)).From != firmware.Default:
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
