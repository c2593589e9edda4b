package machine

import "fwkit/internal/simulate/locate"

// Direction is one of the two halves of a lane. Its values are the firmware's.
type Direction uint32

// The directions.
const (
	Receive  Direction = 0
	Transmit Direction = 1
)

// The chip has two groups of four SerDes. Each group has a register for each
// direction, whose lowest four bits are the polarities.
const (
	serdesPerGroup   = 4
	serdesCount      = 2 * serdesPerGroup
	groupDistance    = 0x800
	receivePolarity  = 0x1060c
	transmitPolarity = 0x10610
)

func polarityRegister(direction Direction, serdes int) uint32 {
	group := uint32(serdes / serdesPerGroup)
	if direction == Transmit {
		return transmitPolarity + group*groupDistance
	}
	return receivePolarity + group*groupDistance
}

// PresetPolarities gives every SerDes the same polarity bit, 0 or 1.
func (m *Machine) PresetPolarities(bit int) {
	const allFour = 1<<serdesPerGroup - 1
	for serdes := 0; serdes < serdesCount; serdes += serdesPerGroup {
		m.bus.memory.write(polarityRegister(Receive, serdes), uint32(bit)*allFour)
		m.bus.memory.write(polarityRegister(Transmit, serdes), uint32(bit)*allFour)
	}
}

// Polarity returns the polarity bit of a SerDes.
func (m *Machine) Polarity(direction Direction, serdes int) int {
	register := m.bus.memory.read(polarityRegister(direction, serdes))
	return int(register >> (serdes % serdesPerGroup) & 1)
}

// SerDes asks the firmware which SerDes serves a lane, if any does. Lanes count from 0.
func (m *Machine) SerDes(direction Direction, port, lane int) (serdes int, found bool) {
	result := m.call(m.ports, m.addresses[serdesOfLane], uint32(direction), portIndex(port), uint32(lane))
	return int(result), result < serdesCount
}

// FinishInfiniBandLink makes the call with which the firmware ends an InfiniBand negotiation.
func (m *Machine) FinishInfiniBandLink(port int) { m.finishLink(finishInfiniBand, port) }

// FinishEthernetLink makes the call with which the firmware ends a negotiation for 40GbE.
func (m *Machine) FinishEthernetLink(port int) { m.finishLink(finishEthernet, port) }

func (m *Machine) finishLink(finish locate.Landmark, port int) {
	arguments := append([]uint32{portIndex(port)}, m.build.arguments[finish]...)
	m.call(m.ports, m.addresses[finish], arguments...)
}

// PlugIn puts a module in the cages.
func (m *Machine) PlugIn(eeprom EEPROM) { m.bus.module.eeprom = eeprom }

// ServeModule runs one round of the task that looks after a port's module, lets
// the module's settling time pass, and returns what the module holds then.
func (m *Machine) ServeModule(port int) EEPROM {
	m.call(m.ports, m.addresses[moduleTask], portIndex(port))
	m.bus.memory.write(m.build.moduleTimers[portIndex(port)], 0)
	return m.bus.module.eeprom
}

// portIndex is a port's number inside the firmware.
func portIndex(port int) uint32 { return uint32(port - 1) }
