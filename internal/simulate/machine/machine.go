// Package machine boots an image and passes a driver's commands to it. It gives
// the processors their memory and their devices, and has stand-ins for the
// routines that cannot run without real hardware.
package machine

import (
	"fmt"
	"maps"

	"fwkit/fwimage"
	"fwkit/internal/simulate/irisc"
	"fwkit/internal/simulate/locate"
)

// MaxPorts is the number of ports that the chip has. They are numbered from 1.
const MaxPorts = 2

// totalSteps bounds all that one Machine runs, whatever its code does.
const totalSteps = 6 * irisc.MaxSteps

// hardwareIDRegister holds the chip's revision and, in its lower half, the chip's id.
const hardwareIDRegister = 0xf0014

// Machine is a card after a cold start.
//
// Like a bufio.Scanner, it remembers its first error. From then on no code runs
// and its results mean nothing, so check Err before you use them.
type Machine struct {
	*program
	bus    bus
	budget irisc.Budget
	err    error
	// open says why a topic has no answer.
	open map[Topic]error

	image     []byte
	imageWord uint32

	pci, ports, queues *irisc.CPU
	pciHooks           uint32
}

// Boot starts a card whose flash holds the image, and the stored settings beside it.
func Boot(image *fwimage.Image, settings Flash) (*Machine, error) {
	p, err := programOf(image)
	if err != nil {
		return nil, err
	}
	if err := checkTables(image); err != nil {
		return nil, err
	}
	m := &Machine{program: p, budget: irisc.Budget{Steps: totalSteps}, open: map[Topic]error{}, image: image.Bytes()}
	maps.Copy(m.open, p.closed)
	m.bus = bus{
		memory:    p.code.clone(),
		code:      p.code,
		readyBits: maps.Clone(p.build.readyBits),
		flash:     flashChip{Flash: settings},
	}
	m.bus.readyBits[hardwareIDRegister] = hardwareID(image.Info())
	m.bus.memory.write(p.nextSection, firstSectionOffset(image))
	m.preparePCI()

	// On a card the processors run side by side. Here each finishes before the next starts.
	m.start(bootStart, bootStop)
	m.startPCI()
	m.start(linksStart, linksStop)
	m.ports = m.start(portsStart, portsStop)
	m.queues = m.start(queuesStart, queuesStop)
	return m, m.err
}

// hardwareID is that of the last silicon that the image names for its chip, or else of the chip's first.
func hardwareID(info fwimage.Info) uint32 {
	hardware := fwimage.Hardware{ID: info.Chip().HardwareID()}
	for _, named := range info.Hardware {
		if named.ID == hardware.ID {
			hardware = named
		}
	}
	return uint32(hardware.Revision)<<16 | uint32(hardware.ID)
}

// checkTables keeps the compiled settings out of the RAM, which must hold what the digest covers.
func checkTables(image *fwimage.Image) error {
	for _, table := range image.Tables() {
		for _, word := range table {
			if word.Address >= ramStart {
				return fmt.Errorf("a compiled setting writes to %#x, outside the area for settings", word.Address)
			}
		}
	}
	return nil
}

func (m *Machine) start(from, to locate.Landmark) *irisc.CPU {
	var stack uint32 // The other processors set up their own.
	if from == bootStart {
		stack = m.build.bootStack
	}
	cpu := irisc.New(&m.bus, &m.budget, m.standIns(), stack)
	if m.err == nil {
		m.err = cpu.Run(m.addresses[from], m.addresses[to])
	}
	return cpu
}

// Ask runs questions on a topic, and reports whether their results count. On a build that is not listed,
// an error costs only that topic.
func (m *Machine) Ask(topic Topic, questions func()) bool {
	if m.err != nil || m.open[topic] != nil {
		return false
	}
	memoryBefore := m.bus.memory
	m.bus.memory = memoryBefore.clone()
	var portsBefore irisc.CPU
	if m.ports != nil {
		portsBefore = *m.ports
	}
	questions()
	if m.err == nil || m.isListed {
		return m.err == nil
	}
	m.open[topic], m.err = m.err, nil
	m.bus.memory = memoryBefore
	if m.ports != nil {
		*m.ports = portsBefore
	}
	return false
}

// WhyOpen says why a topic has no answer, or returns nil.
func (m *Machine) WhyOpen(topic Topic) error { return m.open[topic] }

// Err returns the first error since Boot.
func (m *Machine) Err() error { return m.err }

// Try runs an experiment, and then puts the memory and the registers back.
func (m *Machine) Try(experiment func()) {
	before := m.bus.memory
	m.bus.memory = before.clone()
	experiment()
	m.bus.memory = before
}

func (m *Machine) call(cpu *irisc.CPU, routine uint32, arguments ...uint32) uint32 {
	if m.err != nil {
		return 0
	}
	result, err := cpu.Call(routine, arguments...)
	m.err = err
	return result
}
