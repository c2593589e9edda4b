package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"fwkit/internal/card/mstflint"
	"fwkit/internal/offer"
	"fwkit/internal/stored"
)

// The names of mstconfig's settings. The last two have one setting for each port.
const (
	sriovName    = "SRIOV_EN"
	vfsName      = "NUM_OF_VFS"
	barName      = "LOG_BAR_SIZE"
	linkTypeName = "LINK_TYPE"
	bootROMName  = "BOOT_OPTION_ROM_EN"
)

const maxPorts = 2

// portSettings lists the per-port settings of one name that the card shows, from port 1 on.
func portSettings(settings mstflint.Settings, name string) []string {
	var names []string
	for port := 1; port <= maxPorts; port++ {
		ofPort := fmt.Sprintf("%s_P%d", name, port)
		if _, shown := settings[ofPort]; !shown {
			break
		}
		names = append(names, ofPort)
	}
	return names
}

// values are settings as the numbers that mstconfig takes.
type values map[string]int

// valuesOf leaves out a setting that has no number, such as one that is shown as N/A.
func valuesOf(settings mstflint.Settings) values {
	numbers := values{}
	for name := range settings {
		if number, ok := settings.Number(name); ok {
			numbers[name] = number
		}
	}
	return numbers
}

// with returns a copy in which the changes are made.
func (v values) with(changes []mstflint.Assignment) values {
	changed := maps.Clone(v)
	for _, change := range changes {
		changed[change.Name] = change.Value
	}
	return changed
}

// changesTo lists what must be stored to arrive at the wanted values, by name.
func (v values) changesTo(wanted values) []mstflint.Assignment {
	var changes []mstflint.Assignment
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if now, known := v[name]; !known || now != wanted[name] {
			changes = append(changes, mstflint.Assignment{Name: name, Value: wanted[name]})
		}
	}
	return changes
}

// Change is one setting that a plan changes.
type Change struct {
	Name string `json:"name"`
	Old  int    `json:"old"`
	New  int    `json:"new"`
}

// Meaning words one value of a setting, such as "eth" or "8 MB".
func Meaning(name string, value int) string {
	switch name {
	case linkTypeName + "_P1", linkTypeName + "_P2":
		return string(cmp.Or(stored.PortTypeOf(value), stored.Auto))
	case sriovName, bootROMName + "_P1", bootROMName + "_P2":
		if value == 0 {
			return "off"
		}
		return "on"
	case barName:
		return fmt.Sprintf("%.0f MB", offer.Sizes{LogBAR: value}.BARMegabytes())
	default:
		return fmt.Sprint(value)
	}
}

// Label is the everyday name of a setting that `fwkit config` can change.
type Label struct{ Name, Text string }

// Labels lists those settings, in the order in which to show them.
func Labels() []Label {
	return []Label{
		{linkTypeName + "_P1", "Type of port 1"},
		{linkTypeName + "_P2", "Type of port 2"},
		{sriovName, "SR-IOV"},
		{vfsName, "Virtual functions"},
		{barName, "BAR of each function"},
		{bootROMName + "_P1", "Boot ROM on port 1"},
		{bootROMName + "_P2", "Boot ROM on port 2"},
	}
}
