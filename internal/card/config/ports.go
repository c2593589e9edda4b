package config

import (
	"fmt"
	"path/filepath"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"fwkit/internal/card"
	"fwkit/internal/finding"
	"fwkit/internal/stored"
)

// PortChoice is a choice of port types that the user should make. It gives the commands for it.
type PortChoice struct {
	Host card.Host
	finding.Target
	// Types has one type for each port of the card.
	Types []stored.PortType
}

// Steps returns the ways through the driver, for a card that cannot store the types.
func (c PortChoice) Steps() []finding.Step {
	return append([]finding.Step{c.DriverOptionStep()}, c.sysfsSteps()...)
}

// DriverOptionStep returns the command that has the Linux driver choose the types at every boot.
func (c PortChoice) DriverOptionStep() finding.Step {
	numbers := c.spell(func(portType stored.PortType) string {
		if portType == stored.Auto {
			return "0" // `modinfo mlx4_core` calls it HW_DEFAULT
		}
		return fmt.Sprint(portType.Number())
	})
	option := "options mlx4_core port_type_array=" + strings.Join(numbers, ",")
	return finding.Run("As root, let the Linux driver choose the port type at every boot, for all ConnectX-3 cards. "+
		"Then rebuild the initramfs if it holds mlx4_core, and reboot:",
		"sh", "-c", echoInto(driverOptionFile(c.Host), option))
}

// sysfsSteps returns the commands that switch the ports at once, until the next boot. There
// are none for a card that sysfs does not show.
func (c PortChoice) sysfsSteps() []finding.Step {
	adapter, found := c.Host.Find(c.Device)
	var steps []finding.Step
	for i, portType := range c.Types {
		if !found || portType == stored.Auto {
			continue
		}
		file := filepath.Join(c.Host.PCIDir(adapter.Address), fmt.Sprint("mlx4_port", i+1))
		text := fmt.Sprintf("Or, as root, switch port %d at once, until the next boot:", i+1)
		steps = append(steps, finding.Run(text, "sh", "-c", echoInto(file, string(portType))))
	}
	return steps
}

func (c PortChoice) spell(word func(stored.PortType) string) []string {
	var words []string
	for _, portType := range c.Types {
		words = append(words, word(portType))
	}
	return words
}

func driverOptionFile(host card.Host) string {
	return filepath.Join(host.DriverOptionsDir(), "fwkit-mlx4.conf")
}

// echoInto returns a line for `sh -c`. In that form, a sudo in front covers the writing too.
func echoInto(file, text string) string { return "echo " + text + " > " + shellescape.Quote(file) }
