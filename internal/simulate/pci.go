package simulate

import (
	"cmp"
	"fmt"
	"slices"

	"fwkit/internal/simulate/machine"
)

// PCI is what a host finds in the card's configuration space. Ids are hexadecimal.
type PCI struct {
	Device             string `json:"device"`
	Class              string `json:"class"`
	BAR0               Bytes  `json:"bar0_bytes"`
	BAR2               Bytes  `json:"bar2_bytes"`
	FunctionLevelReset bool   `json:"function_level_reset"`
	// SRIOV is nil if the card does not show that capability.
	SRIOV *SRIOV `json:"sriov"`
	// Capabilities are in the order of their chain, such as "sriov@108".
	Capabilities []string `json:"extended_capabilities"`
}

// SRIOV describes the virtual functions.
type SRIOV struct {
	InitialVFs int    `json:"initial_vfs"`
	TotalVFs   int    `json:"total_vfs"`
	Offset     int    `json:"vf_offset"`
	Stride     int    `json:"vf_stride"`
	Device     string `json:"vf_device"`
	BAR2       Bytes  `json:"vf_bar2_bytes"`
	// Answering counts the functions that answer once the host has enabled them all.
	Answering int `json:"vfs_answering"`
}

// Bytes is the size of a BAR.
type Bytes uint64

func (b Bytes) String() string { return fmt.Sprintf("%g MB", float64(b)/(1<<20)) }

// The layout of the configuration space is that of Linux's uapi/linux/pci_regs.h.
const (
	idsAt, classAt, bar0At, bar2At, deviceCapabilitiesAt = 0x00, 0x08, 0x10, 0x18, 0x64

	firstCapabilityAt = 0x100
	sriovCapability   = 0x10
)

var capabilityNames = map[uint32]string{
	0x1:             "aer",
	0x3:             "serial",
	0xe:             "ari",
	sriovCapability: "sriov",
	0x19:            "secondary",
}

func askPCI(card *machine.Machine) *PCI {
	const resetBit = 1 << 28
	pci := &PCI{
		Device:             fmt.Sprintf("%04x", card.ReadConfig(0, idsAt)>>16),
		Class:              fmt.Sprintf("%06x", card.ReadConfig(0, classAt)>>8),
		BAR0:               askBAR(card, bar0At),
		BAR2:               askBAR(card, bar2At),
		FunctionLevelReset: card.ReadConfig(0, deviceCapabilitiesAt)&resetBit != 0,
	}
	var visited []uint32
	for at := uint32(firstCapabilityAt); at != 0 && !slices.Contains(visited, at); {
		visited = append(visited, at)
		header := card.ReadConfig(0, at)
		id := header & 0xffff
		name := cmp.Or(capabilityNames[id], fmt.Sprintf("%#x", id))
		pci.Capabilities = append(pci.Capabilities, fmt.Sprintf("%s@%x", name, at))
		if id == sriovCapability && pci.SRIOV == nil {
			pci.SRIOV = askSRIOV(card, at)
		}
		at = header >> 20
	}
	return pci
}

func askSRIOV(card *machine.Machine, capability uint32) *SRIOV {
	const (
		controlAt, countsAt, enabledVFsAt, routingAt, deviceAt, vfBAR2At = 0x08, 0x0c, 0x10, 0x14, 0x18, 0x2c

		enableWithARI = 0x19
		mostFunctions = 128
	)
	counts, routing := card.ReadConfig(0, capability+countsAt), card.ReadConfig(0, capability+routingAt)
	sriov := &SRIOV{
		InitialVFs: int(counts & 0xffff),
		TotalVFs:   int(counts >> 16),
		Offset:     int(routing & 0xffff),
		Stride:     int(routing >> 16),
		Device:     fmt.Sprintf("%04x", card.ReadConfig(0, capability+deviceAt)>>16),
		BAR2:       askBAR(card, capability+vfBAR2At),
	}
	card.Try(func() {
		card.WriteConfig(capability+enabledVFsAt, uint32(sriov.TotalVFs))
		card.WriteConfig(capability+controlAt, enableWithARI)
		for function := uint32(1); function < mostFunctions; function++ {
			if card.ReadConfig(function, classAt) != machine.NoFunction {
				sriov.Answering++
			}
		}
	})
	return sriov
}

// askBAR sizes a 64-bit BAR as a host does: it writes all ones, and sees which of them stay.
func askBAR(card *machine.Machine, at uint32) (size Bytes) {
	const allOnes, flagBits = 0xffffffff, 0xf
	card.Try(func() {
		card.WriteConfig(at, allOnes)
		card.WriteConfig(at+4, allOnes)
		upper, lower := card.ReadConfig(0, at+4), card.ReadConfig(0, at)
		size = -(Bytes(upper)<<32 | Bytes(lower&^flagBits))
	})
	return size
}
