// Package irisc interprets iRISC, the 32-bit big-endian processor inside
// ConnectX-3 adapters. It knows the instructions that the firmware uses on the
// paths that we run, and nothing about devices or about any one firmware.
package irisc

import (
	"errors"
	"fmt"
)

// Size is the width of a load or a store, in bytes.
type Size uint32

// The sizes of loads and stores.
const (
	Byte Size = 1
	Half Size = 2
	Word Size = 4
)

const wordBytes = uint32(Word)

func (s Size) align(address uint32) uint32 { return address &^ (uint32(s) - 1) }

// Bus is the memory and the devices that a processor reaches.
type Bus interface {
	// Fetch reads an instruction. It has no effect on any device.
	Fetch(address uint32) (uint32, error)
	Load(address uint32, size Size) (uint32, error)
	Store(address uint32, size Size, value uint32) error
}

// StandIn runs in place of a routine of the firmware. It gets the routine's
// arguments and returns its result.
type StandIn func(Arguments) (uint32, error)

// Arguments are the first four of a routine.
type Arguments [4]uint32

// Budget counts the instructions that several processors may still carry out together.
type Budget struct{ Steps int }

// MaxSteps is the most instructions that one Run or Call carries out. A boot needs most of them if the area
// of the stored settings is full.
const MaxSteps = 10_000_000

// The reasons for which a processor itself gives up.
var (
	ErrHalted             = errors.New("a processor halted")
	ErrTooManySteps       = errors.New("a processor did not finish within the steps that the model allows")
	ErrUnknownInstruction = errors.New("a processor met an instruction that the model does not know")
)

// The calling convention.
const (
	stackRegister  = 2
	firstArgument  = 4
	resultRegister = 4
	// returnToCaller is an address that holds no code. Call stops when it gets there.
	returnToCaller = 0xfffffff0
)

// The special registers that mean something to the model. All others only keep what is written to them.
const (
	specialCacheBusy = 0x20
	specialHeldBack  = 0x78
	specialFlags     = 0x7c
	specialLink      = 0xbc // the address to which a routine returns
	specialCount     = 1 << 11
)

// CPU is one processor. Several may share a bus, as long as only one runs at a time.
type CPU struct {
	bus       Bus
	budget    *Budget
	standIns  map[uint32]StandIn
	registers [32]uint32 // register 0 is always zero
	special   [specialCount]uint32
	// pc is the address of the current instruction, and next is that of the one to follow it.
	pc, next uint32
}

// New returns a processor whose registers are zero, except for the stack
// pointer. The stand-ins are listed by the addresses of their routines.
func New(bus Bus, budget *Budget, standIns map[uint32]StandIn, stack uint32) *CPU {
	cpu := &CPU{bus: bus, budget: budget, standIns: standIns}
	cpu.registers[stackRegister] = stack
	return cpu
}

// Call runs a routine until it returns, and gives its result.
func (c *CPU) Call(routine uint32, arguments ...uint32) (uint32, error) {
	copy(c.registers[firstArgument:], arguments)
	c.special[specialLink] = returnToCaller
	if err := c.Run(routine, returnToCaller); err != nil {
		return 0, err
	}
	return c.registers[resultRegister], nil
}

// Run carries out instructions from start until the processor reaches stop.
func (c *CPU) Run(start, stop uint32) error {
	c.pc = start
	jumped := true
	for range min(MaxSteps, c.budget.Steps) {
		if c.pc == stop {
			return nil
		}
		c.budget.Steps--
		if err := c.step(jumped); err != nil {
			return c.located(err)
		}
		if c.next == c.pc {
			// Nothing interrupts a processor here, so a jump to itself never ends.
			return c.located(ErrHalted)
		}
		jumped = c.next != c.pc+wordBytes
		c.pc = c.next
	}
	return c.located(ErrTooManySteps)
}

// FirstArgument returns what the processor would pass to the next routine that it calls.
func (c *CPU) FirstArgument() uint32 { return c.registers[firstArgument] }

func (c *CPU) located(err error) error { return fmt.Errorf("%w (at %#x)", err, c.pc) }

// step carries out one instruction or one stand-in. A routine is only entered
// by a jump, which saves looking for a stand-in at every address.
func (c *CPU) step(jumped bool) error {
	if jumped {
		if standIn, found := c.standIns[c.pc]; found {
			return c.runStandIn(standIn)
		}
	}
	word, err := c.bus.Fetch(c.pc)
	if err != nil {
		return err
	}
	c.next = c.pc + wordBytes
	return c.execute(instruction(word))
}

func (c *CPU) runStandIn(standIn StandIn) error {
	result, err := standIn(Arguments(c.registers[firstArgument:]))
	c.registers[resultRegister] = result
	c.next = c.special[specialLink]
	return err
}

func (c *CPU) set(register, value uint32) {
	if register != 0 {
		c.registers[register] = value
	}
}
