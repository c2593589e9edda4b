package offer

import (
	"fmt"
	"strings"

	"fwkit/inicfg"
	"fwkit/profiles/fieldmap"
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

// Problem says what is wrong when Output is No.
func (v Voltage) Problem() string {
	return fmt.Sprintf("pin %d raises the core voltage (%s), but %s does not make it an output, "+
		"so the core may run too fast for its voltage", v.Pin, VoltagePinKey, PinModeKey)
}

func (s settings) voltage() Voltage {
	pin, known := s.number(VoltagePinKey)
	if !known {
		return Voltage{Output: Unknown}
	}
	_, stated := s.text.Lookup(VoltagePinKey)
	return Voltage{Pin: int(pin), Output: s.isOutput(pin), Stated: stated}
}

func (s settings) isOutput(pin uint64) Answer {
	modes, known := s.number(PinModeKey)
	if !known {
		return Unknown
	}
	return AnswerOf((modes>>pin)&1 == 1)
}

// The key that moves the second cage's select line, and the pin that it moves to.
const (
	CagePinKey = "gpio_mapping_ncsi"
	CagePin    = 24
)

// CageUnselected reports that the second cage's select line is on a pin that is not an
// output, so that the cable in that cage cannot be read.
func CageUnselected(config *inicfg.Document, view *fieldmap.View) bool {
	s := newSettings(config, view)
	return s.isOn(CagePinKey) && s.isOutput(CagePin) == No
}

// PolarityKeys returns the keys for one side's transmit polarity. The two must be equal,
// because both protocols drive the same wires.
func PolarityKeys(side int) (infiniBand, ethernet string) {
	infiniBand = fmt.Sprint("tx_lane_polarity_port", side)
	return infiniBand, "eth_" + infiniBand
}

// EthernetTwin returns the Ethernet key that an InfiniBand lane polarity must equal.
func EthernetTwin(key string) (string, bool) {
	if strings.HasPrefix(key, "tx_lane_polarity_port") || strings.HasPrefix(key, "rx_lane_polarity_port") {
		return "eth_" + key, true
	}
	return "", false
}

// FollowsEthernet reports an InfiniBand lane polarity that equals the Ethernet one. Setting
// it so changes no wiring: it tells InfiniBand what the board's own key says already.
// The text counts as it is, with its text-only keys.
func FollowsEthernet(key string, config *inicfg.Document, view *fieldmap.View) bool {
	ethernetKey, isPolarity := EthernetTwin(key)
	s := settings{config, view}
	infiniBand, known := s.number(key)
	if config.TextOnly(key) {
		infiniBand, known = config.Value(key).Number()
	}
	ethernet, ethernetKnown := s.number(ethernetKey)
	return isPolarity && known && ethernetKnown && infiniBand == ethernet
}

// Sides lists the physical sides that the card's ports use. The polarity keys count those,
// and not the port numbers.
func Sides(config *inicfg.Document, view *fieldmap.View) []int {
	s := newSettings(config, view)
	if s.portCount() == 1 && !s.isOn("port_swap_en") {
		return []int{1}
	}
	return []int{1, 2}
}

// PolarityDiffers reports whether InfiniBand would drive one side's wires with another
// polarity than Ethernet does. A left-out InfiniBand polarity is 0.
func PolarityDiffers(config *inicfg.Document, view *fieldmap.View, side int) bool {
	s := newSettings(config, view)
	infiniBandKey, ethernetKey := PolarityKeys(side)
	infiniBand, known := s.number(infiniBandKey)
	ethernet, ethernetKnown := s.number(ethernetKey)
	return ethernetKnown && (known || s.leftOut(infiniBandKey)) && infiniBand != ethernet
}

// SharedLane is two logical lanes that a lane map puts on one SerDes.
type SharedLane struct {
	First, Second string
	SerDes        int
}

// SharedLanes lists the faults that keep a lane map from using each SerDes once.
func SharedLanes(config *inicfg.Document, view *fieldmap.View) []SharedLane {
	const lanes = 8
	s := newSettings(config, view)
	var shared []SharedLane
	for _, direction := range []string{"tx", "rx"} {
		users := map[uint64]string{}
		for lane := range lanes {
			key := fmt.Sprintf("%s_logic_%d_serdes", direction, lane)
			serdes, known := s.number(key)
			switch {
			case !known:
			case users[serdes] != "":
				shared = append(shared, SharedLane{First: users[serdes], Second: key, SerDes: int(serdes)})
			default:
				users[serdes] = key
			}
		}
	}
	return shared
}
