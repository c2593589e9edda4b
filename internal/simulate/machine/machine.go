// Package machine boots an image and passes a driver's commands to it. It gives
// the processors their memory and their devices, and has stand-ins for the
// routines that cannot run without real hardware.
package machine

import (
	"errors"
	"fmt"

	"fwkit/fwimage"
	"fwkit/internal/simulate/irisc"
)

// MaxPorts is the number of ports that the chip has. They are numbered from 1.
const MaxPorts = 2

// ErrUnknownBuild reports an image whose code is not that of any of the Builds.
var ErrUnknownBuild = errors.New("the model does not know this firmware build")

// Machine is a card after a cold start.
//
// Like a bufio.Scanner, it remembers its first error. From then on no code runs
// and its results mean nothing, so check Err before you use them.
type Machine struct {
	build *Build
	bus   bus
	err   error

	image     []byte
	imageWord uint32

	ports, queues *irisc.CPU
}

// Boot starts a card whose flash holds the image, and the stored settings beside it.
func Boot(image *fwimage.Image, settings Flash) (*Machine, error) {
	build := BuildOf(image)
	if build == nil {
		return nil, ErrUnknownBuild
	}
	if err := checkTables(image); err != nil {
		return nil, err
	}
	code, err := build.codeOf(image)
	if err != nil {
		return nil, err
	}

	m := &Machine{build: build, image: image.Bytes()}
	m.bus = bus{memory: code.clone(), code: code, readyBits: build.readyBits, flash: flashChip{Flash: settings}}
	m.bus.memory.write(build.nextSection, firstSectionOffset(image))

	// On a card the processors run side by side. Here each finishes before the next starts.
	m.start(build.boot)
	m.start(build.links)
	m.ports = m.start(build.ports)
	m.queues = m.start(build.queues)
	return m, m.err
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

func (m *Machine) start(p processor) *irisc.CPU {
	standIns := map[uint32]irisc.StandIn{}
	for address, kind := range m.build.standIns {
		standIns[address] = m.standIn(kind)
	}
	cpu := irisc.New(&m.bus, standIns, p.stack)
	if m.err == nil {
		m.err = cpu.Run(p.start, p.stop)
	}
	return cpu
}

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
