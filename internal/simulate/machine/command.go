package machine

import "fmt"

// Opcode names a command of the driver. The names and layouts are those of Linux's mlx4 driver.
type Opcode uint32

// The commands that the model is known to answer.
const (
	QueryDevCap Opcode = 0x03
	InitPort    Opcode = 0x09
	SetPort     Opcode = 0x0c
	MadIfc      Opcode = 0x24
	QueryPort   Opcode = 0x43
)

// Command is what a driver writes to the card's command register.
type Command struct {
	Opcode         Opcode
	OpcodeModifier uint32
	Port           int // the input modifier, which is a port for all commands above
	Input          Mailbox
}

// RefusalError says that the firmware refused a command that a driver cannot do without.
type RefusalError struct {
	Opcode Opcode
	Status uint32
}

func (e *RefusalError) Error() string {
	return fmt.Sprintf("it refused the driver's command %#x with status %#x", uint32(e.Opcode), e.Status)
}

const statusOK = 0

// Accepts runs a command, and reports whether the firmware agreed to it.
func (m *Machine) Accepts(command Command) bool { return m.run(command) == statusOK }

// Query runs a command that must succeed, and returns its output.
func (m *Machine) Query(command Command) Mailbox {
	status := m.run(command)
	if status != statusOK {
		m.err = &RefusalError{Opcode: command.Opcode, Status: status}
	}
	return m.bus.mailbox
}

// run lets the firmware look up the command's handler, calls it, and returns
// its status. The loop that waits for commands from the host does not run, and
// no INIT_HCA comes first.
func (m *Machine) run(command Command) uint32 {
	cpu := m.ports
	findHandler := m.addresses[portsFindHandler]
	if command.Opcode == QueryDevCap {
		cpu = m.queues
		findHandler = m.addresses[queuesFindHandler]
	}

	const handlerDistance = 0x100 // well behind the command
	commandAt := m.build.scratch
	handlerAt := commandAt + handlerDistance
	for i, word := range command.words() {
		m.bus.memory.write(commandAt+uint32(i)*wordBytes, word)
	}
	m.bus.mailbox = command.Input

	m.call(cpu, findHandler, uint32(command.Opcode), handlerAt)
	return m.call(cpu, m.bus.memory.read(handlerAt), commandAt, 0)
}

// words lays the command out as the command register holds it, with the three
// words after it that a handler reads too.
func (c Command) words() [10]uint32 {
	const (
		inputAddressWord  = 1
		inputModifierWord = 2
		outputAddressWord = 4
		controlWord       = 6

		// Any addresses will do, because all host memory is the one mailbox.
		inputAddress, outputAddress = 0x1000, 0x2000

		goBit               = 1 << 23
		opcodeModifierShift = 12
	)
	return [10]uint32{
		inputAddressWord:  inputAddress,
		inputModifierWord: uint32(c.Port),
		outputAddressWord: outputAddress,
		controlWord:       goBit | c.OpcodeModifier<<opcodeModifierShift | uint32(c.Opcode),
	}
}
