package offer

import (
	"fmt"
	"slices"

	"fwkit/inicfg"
	"fwkit/profiles/fieldmap"
	"fwkit/psid"
)

// settings reads a key from the best layer that has it.
type settings struct {
	text *inicfg.Document
	view *fieldmap.View
}

func newSettings(config *inicfg.Document, view *fieldmap.View) settings {
	return settings{config.Compiled(), view}
}

// stated returns the text's value, unless the compiled settings speak against it.
func (s settings) stated(key string) (inicfg.Value, bool) {
	setting, stated := s.text.Lookup(key)
	return setting.Value, stated && !s.view.Contradicts(key)
}

func (s settings) number(key string) (uint64, bool) {
	if reading, located := s.view.Read(key); located {
		return uint64(reading.Value), true
	}
	value, stated := s.stated(key)
	if !stated {
		return 0, false
	}
	return value.Number()
}

// leftOut reports a key that only the vendor's default decides, where it cannot be read.
func (s settings) leftOut(key string) bool {
	_, located := s.view.Read(key)
	_, stated := s.text.Lookup(key)
	return s.text != nil && !located && !stated
}

func (s settings) answer(key string) Answer {
	number, known := s.number(key)
	if !known {
		return Unknown
	}
	return AnswerOf(number != 0)
}

func (s settings) isOn(key string) bool { return s.answer(key) == Yes }

// word returns a value such as HAWK3 in upper case, or "" when it is unknown.
func (s settings) word(key string) string {
	value, known := s.view.Value(key)
	if !known {
		value, known = s.stated(key)
	}
	if !known {
		return ""
	}
	return string(inicfg.Normal(key, value))
}

func (s settings) portCount() int {
	switch s.word("num_of_ports") {
	case "ONE_PORT", "1":
		return 1
	case "TWO_PORTS", "2":
		return 2
	}
	if entry, _ := psid.Lookup(string(s.text.Value("PSID"))); entry.Ports != 0 {
		return entry.Ports
	}
	// The two-port MCX354A leaves num_of_ports out.
	ports := 0
	for _, key := range []string{"phy_type_port", "ext_phy_board_port", "eth_tx_lane_polarity_port"} {
		for port := 1; port <= 2; port++ {
			if s.text.Value(fmt.Sprint(key, port)) != "" {
				ports = max(ports, port)
			}
		}
	}
	return ports
}

// statesInfiniBandKey reports a text like those of the vendor's VPI boards.
func (s settings) statesInfiniBandKey() bool {
	return slices.ContainsFunc(s.text.Settings(), func(setting inicfg.Setting) bool {
		return inicfg.IsInfiniBandKey(setting.Key) && s.isOn(setting.Key)
	})
}
