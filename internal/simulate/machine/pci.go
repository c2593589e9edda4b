package machine

import (
	"maps"
	"math/bits"
)

// The registers of the PCI Express core.
const (
	pciReplyState  = 0xf3200
	pciReplyHeader = 0xf3214
	pciReplyData   = 0xf3220
	pciPacket      = 0xf3260
)

// pciCoreWaits are the bits by which the PCI processor's core asks for its code. Only then does the boot
// code load that, and read the stored SR-IOV setting.
var pciCoreWaits = map[uint32]uint32{0x82070: 1 << 31, 0x82074: 1}

// NoFunction is what a host reads where no PCI function answers.
const NoFunction = 0xffffffff

func (m *Machine) preparePCI() {
	if m.open[PCI] == nil {
		maps.Copy(m.bus.readyBits, pciCoreWaits)
	}
}

func (m *Machine) startPCI() {
	m.Ask(PCI, func() {
		m.pci = m.start(pciStart, pciStop)
		m.pciHooks = m.pci.FirstArgument()
	})
}

// ReadConfig reads a word of a PCI function's configuration space. Function 0 is the card itself.
func (m *Machine) ReadConfig(function, offset uint32) uint32 {
	const statusMask = 7 << 13
	m.requestConfig(0, function, offset, 0)
	if m.bus.memory.read(pciReplyHeader)&statusMask != 0 {
		return NoFunction
	}
	return bits.ReverseBytes32(m.bus.memory.read(pciReplyData))
}

// WriteConfig writes a word of the card's configuration space.
func (m *Machine) WriteConfig(offset, value uint32) {
	const withData = 1 << 30
	m.requestConfig(withData, 0, offset, value)
}

// requestConfig puts a packet where the core would put it, and calls what the main loop would call.
func (m *Machine) requestConfig(format, function, offset, value uint32) {
	const hasArrived, configRequest, oneWord, allBytes = 1 << 30, 4 << 24, 1, 0xf
	packet := []uint32{
		hasArrived, format | configRequest | oneWord, allBytes, function<<16 | offset, bits.ReverseBytes32(value),
	}
	for i, word := range packet {
		m.bus.memory.write(pciPacket+uint32(i)*wordBytes, word)
	}
	m.bus.memory.write(pciReplyState, 0)
	m.call(m.pci, m.addresses[pciRequest], m.pciHooks)
}
