package card

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"fwkit/internal/finding"
	"fwkit/internal/stored"
	"fwkit/internal/system"
)

// This file has the ways to choose port types through the driver, for a card that cannot store them.

// PortTypeSteps has the driver choose one type for each port at every boot. It gives none if it does so already.
func (s State) PortTypeSteps(types []stored.PortType) []finding.Step {
	switch system.Current() {
	case system.Windows:
		return say("Choose the port types in the Device Manager, on the card's tab Port Protocol. That drops its links.")
	case system.FreeBSD:
		var steps []finding.Step
		for i, portType := range types {
			text := fmt.Sprintf("Switch port %d of the first card until the next boot. That drops its links:", i+1)
			setting := fmt.Sprintf("sys.device.mlx4_core0.mlx4_port%d=%s", i+1, portType)
			steps = append(steps, finding.Run(text, "sysctl", setting))
		}
		return steps
	}
	var numbers []string
	for _, portType := range types {
		number := portType.Number()
		if portType == stored.Auto {
			number = 0 // `modinfo mlx4_core` calls it HW_DEFAULT
		}
		numbers = append(numbers, fmt.Sprint(number))
	}
	text := "Let the driver choose the port types."
	if others := s.CardsTakenDown(types); others != nil {
		text += fmt.Sprintf(
			" That also switches %s, and takes down the links that it has now.",
			strings.Join(others, " and "),
		)
	}
	return s.Host.setDriverOption(text, PortTypesOption, strings.Join(numbers, ","))
}

// CardsTakenDown names the machine's other cards that have a link in another protocol than these types.
func (s State) CardsTakenDown(types []stored.PortType) []string {
	var addresses []string
	losesLink := func(p Port) bool {
		return p.HasLink() && p.Number >= 1 && p.Number <= len(types) && !p.RunsAs(types[p.Number-1])
	}
	for _, other := range s.Host.Adapters() {
		if other.Ours && other.Address != s.Address() && slices.ContainsFunc(other.Ports, losesLink) {
			addresses = append(addresses, other.Address)
		}
	}
	return addresses
}

// SwitchNowSteps switches the ports until the next boot. There are none for a card that sysfs does not show.
func (s State) SwitchNowSteps(types []stored.PortType) []finding.Step {
	adapter, found := s.Host.Find(s.Device)
	var steps []finding.Step
	for i, portType := range types {
		if !found || portType == stored.Auto {
			continue
		}
		file := filepath.Join(s.Host.PCIDir(adapter.Address), fmt.Sprint("mlx4_port", i+1))
		text := fmt.Sprintf("Or switch port %d at once, until the next boot. "+
			"That drops the links of both ports, with their addresses:", i+1)
		steps = append(
			steps,
			finding.Run(text, "sh", "-c", fmt.Sprint("echo ", portType, " > ", shellescape.Quote(file))).AsRoot(),
		)
	}
	return steps
}
