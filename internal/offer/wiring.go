package offer

import (
	"fmt"

	"fwkit/internal/firmware"
)

// This file has the firmware's rules about pins and lanes.

// The keys that decide whether the core gets its higher voltage.
const (
	VoltagePinKey = "vdd_change_to_1_offset"
	PinModeKey    = "gpio_mode0"
)

// GPIOKeys returns the five words of pin settings. They belong with the voltage pin.
func GPIOKeys() []string {
	return []string{PinModeKey, "gpio_mode1", "gpio_default_val", "gpio_pull_up", "gpio_pull_enable"}
}

// Voltage describes the pin that raises the core voltage.
type Voltage struct {
	Pin int
	// Output says whether gpio_mode0 makes the pin an output, as it must be.
	Output Answer
	// Stated says that the text names the pin. Otherwise the pin is the default at a
	// place that is only probable, and a vendor's board may not use it at all.
	Stated bool
}

func voltageOf(f *firmware.Firmware) Voltage {
	pin, known := f.Setting(VoltagePinKey).Number()
	if !known {
		return Voltage{Output: Unknown}
	}
	return Voltage{Pin: int(pin), Output: isOutput(f, pin), Stated: f.Setting(VoltagePinKey).Stated}
}

func isOutput(f *firmware.Firmware, pin uint64) Answer {
	modes, known := f.Setting(PinModeKey).Number()
	if !known {
		return Unknown
	}
	return AnswerOf((modes>>pin)&1 == 1)
}

// PolarityKeys returns the keys for one side's transmit polarity. The two must be equal,
// because both protocols drive the same wires.
func PolarityKeys(side int) (infiniBand, ethernet string) {
	infiniBand = fmt.Sprint("tx_lane_polarity_port", side)
	ethernet, _ = firmware.EthernetTwin(infiniBand)
	return infiniBand, ethernet
}

// Sides lists the physical sides that the card's ports use. The polarity keys count those,
// and not the port numbers.
func Sides(f *firmware.Firmware) []int {
	if f.PortCount() == 1 && !f.Setting("port_swap_en").IsOn() {
		return []int{1}
	}
	return []int{1, 2}
}
