package offer

import (
	"fmt"
	"math"

	"fwkit/internal/firmware"
	"fwkit/internal/stored"
)

// This file has the rules on the memory space that a card asks of its host.

// The keys that decide it.
const (
	SRIOVKey = "sriov_en"
	VFsKey   = "total_vfs"
	BARKey   = "log2_uar_bar_megabytes"
)

// BARLimitMB is the most memory space that all functions may take together. It is mstconfig's limit,
// and hosts are reported to hang above it.
const BARLimitMB = 512

// MostVFs is the number of virtual functions that fits with the smallest BAR.
const MostVFs = BARLimitMB>>stored.LeastLogBAR - 1

// What the vendor's build has where a text is silent.
const (
	usualVFs    = 8
	usualLogBAR = 3
)

// Sizes says how much memory space a card asks for.
type Sizes struct {
	// VFs is 0 while SR-IOV is off.
	VFs    int
	LogBAR int
	// Assumed says that the BAR size cannot be read, so that the usual one stands in.
	Assumed bool
}

// factorySizes are a little over the limit, and some cards are sold with them.
var factorySizes = Sizes{VFs: 16, LogBAR: 5}

// showsSRIOV goes by the chain of PCI capabilities where that can be read. The key's bit alone hides nothing.
func showsSRIOV(f *firmware.Firmware) Answer {
	setting := f.Setting(SRIOVKey)
	if isLinked, known := f.View.Linked(SRIOVKey); known && setting.From == firmware.Bits {
		return AnswerOf(isLinked)
	}
	return answerOf(setting)
}

func sizesOf(f *firmware.Firmware) Sizes {
	vfs, known := f.Setting(VFsKey).Number()
	switch {
	case showsSRIOV(f) == No:
		vfs = 0
	case !known:
		vfs = usualVFs
	}
	log, known := f.Setting(BARKey).Number()
	if !known {
		log = usualLogBAR
	}
	const farTooMuch = 1000 // A text can state any number.
	return Sizes{VFs: int(min(vfs, math.MaxUint16)), LogBAR: int(min(log, farTooMuch)), Assumed: !known}
}

// With returns the sizes as some settings change them.
func (s Sizes) With(settings stored.Values) Sizes {
	if settings.Has(stored.SRIOVOn) {
		s.VFs = settings[stored.SRIOVOn] * settings[stored.VFs]
	}
	if settings.Has(stored.LogBAR) {
		s.LogBAR = settings[stored.LogBAR]
		s.Assumed = false
	}
	return s
}

// BARMegabytes returns the space of one function.
func (s Sizes) BARMegabytes() float64 { return math.Ldexp(1, s.LogBAR) }

// Megabytes returns the space of the card and its virtual functions together.
func (s Sizes) Megabytes() float64 { return float64(s.VFs+1) * s.BARMegabytes() }

// WithinLimit reports sizes that mstconfig stores.
func (s Sizes) WithinLimit() bool { return s.Megabytes() <= BARLimitMB }

// Problem says why a host may not boot with these sizes, or returns "".
func (s Sizes) Problem() string {
	switch {
	case !stored.IsLogBAR(s.LogBAR):
		return fmt.Sprintf("%s is %d, and the firmware takes only %d to %d",
			BARKey, s.LogBAR, stored.LeastLogBAR, stored.MostLogBAR)
	case s.WithinLimit(), s == factorySizes:
		return ""
	}
	assumed := ""
	if s.Assumed {
		assumed = " (the usual size)"
	}
	return fmt.Sprintf("the card and %d VFs, each with a BAR of %.0f MB%s, take %.0f MB, "+
		"and some hosts do not boot with more than %d MB", s.VFs, s.BARMegabytes(), assumed, s.Megabytes(), BARLimitMB)
}

// exceeds reports sizes that a card which had those before does not have already.
func (s Sizes) exceeds(before Sizes) bool { return s.VFs > before.VFs || s.LogBAR != before.LogBAR }

// NewProblem is Problem for a card that had other sizes before.
func (s Sizes) NewProblem(before Sizes) string {
	if !s.exceeds(before) {
		return ""
	}
	return s.Problem()
}

// Remedy says which sizes would fit.
func (s Sizes) Remedy() string {
	if !stored.IsLogBAR(s.LogBAR) {
		return fmt.Sprintf("set %s to %d", BARKey, usualLogBAR)
	}
	remedy := fmt.Sprintf("choose at most %d VFs", BARLimitMB>>s.LogBAR-1)
	if s.LogBAR > stored.LeastLogBAR {
		remedy += ", or a smaller BAR"
	}
	return remedy
}
