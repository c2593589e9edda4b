package card

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"fwkit/internal/stored"
)

// Port is a port's state, in the kernel's words. What is not shown is zero.
type Port struct {
	Number    int    `json:"number"`
	LinkLayer string `json:"link_layer"`     // InfiniBand or Ethernet
	State     string `json:"state"`          // DOWN, INIT, ARMED or ACTIVE
	Physical  string `json:"physical_state"` // Polling, LinkUp, Disabled, ...
	Rate      string `json:"rate"`
	// Interface is its network interface, and LinkChanges counts how often that went up or down.
	Interface   string `json:"-"`
	LinkChanges int    `json:"link_changes,omitempty"`
}

const infiniBandLayer, ethernetLayer = "InfiniBand", "Ethernet"

// IsInfiniBand reports a port that runs as InfiniBand now.
func (p Port) IsInfiniBand() bool { return p.LinkLayer == infiniBandLayer }

// IsEthernet reports a port that runs as Ethernet now.
func (p Port) IsEthernet() bool { return p.LinkLayer == ethernetLayer }

// RunsAs reports whether the port has a type now. Auto fits both protocols.
func (p Port) RunsAs(portType stored.PortType) bool {
	return !portType.IsFixed() || p.IsInfiniBand() == (portType == stored.InfiniBand)
}

// HasLink reports a port that hears the other end of its cable.
func (p Port) HasLink() bool { return p.Physical == "LinkUp" || p.State == "ACTIVE" }

// readRDMAPorts reads what the driver mlx4_ib shows in dir.
func readRDMAPorts(dir string) []Port {
	ports := []Port{}
	for _, name := range listSysfs(dir, "ports") {
		portDir := filepath.Join(dir, "ports", name)
		number, _ := strconv.Atoi(name)
		ports = append(ports, Port{
			Number:    number,
			LinkLayer: readSysfs(portDir, "link_layer"),
			State:     readState(portDir, "state"),
			Physical:  readState(portDir, "phys_state"),
			Rate:      readSysfs(portDir, "rate"),
		})
	}
	return ports
}

// readState returns the word of a line such as "4: ACTIVE".
func readState(dir, name string) string {
	_, word, _ := strings.Cut(readSysfs(dir, name), ": ")
	return word
}

// readCorePorts reads the types that mlx4_core shows, such as "eth" or "auto (ib)".
func readCorePorts(dir string) []Port {
	ports := []Port{}
	for number := 1; number <= stored.MaxPorts; number++ {
		switch portType := readSysfs(dir, fmt.Sprint("mlx4_port", number)); {
		case strings.Contains(portType, string(stored.Ethernet)):
			ports = append(ports, Port{Number: number, LinkLayer: ethernetLayer})
		case strings.Contains(portType, string(stored.InfiniBand)):
			ports = append(ports, Port{Number: number, LinkLayer: infiniBandLayer})
		}
	}
	return ports
}

// readInterfaces adds what the network interfaces show of the Ethernet ports.
func (a *Adapter) readInterfaces(dir string) {
	for _, name := range a.Interfaces {
		netDir := filepath.Join(dir, "net", name)
		number := readNumber(netDir, "dev_port") + 1
		at := slices.IndexFunc(a.Ports, func(p Port) bool { return p.Number == number && p.IsEthernet() })
		if at < 0 {
			continue
		}
		port := &a.Ports[at]
		port.Interface = name
		port.LinkChanges = readNumber(netDir, "carrier_changes")
		if readNumber(netDir, "carrier") == 1 {
			port.State, port.Physical = "ACTIVE", "LinkUp"
		} else if port.State == "" {
			port.State, port.Physical = "DOWN", "Disabled"
		}
		if megabits := readNumber(netDir, "speed"); megabits > 0 {
			port.Rate = fmt.Sprintf("%g Gb/sec", float64(megabits)/1000)
		}
	}
}
