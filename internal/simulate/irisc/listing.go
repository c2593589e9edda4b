package irisc

import (
	"encoding/binary"
	"slices"
)

// Listing is a piece of code, for comparing it with the same code in another build.
// It leaves out idle instructions, and numbers the others from 0.
type Listing struct {
	addresses []uint32
	code      []instruction
	shapes    []uint32
}

// idle puts zero into the register that is always zero.
const idle = instruction(opOr) << 26

// NewListing reads code that runs at an address.
func NewListing(address uint32, data []byte) *Listing {
	count := len(data) / int(wordBytes)
	l := &Listing{addresses: make([]uint32, 0, count), code: make([]instruction, 0, count)}
	for i := range uint32(count) {
		if in := instruction(binary.BigEndian.Uint32(data[i*wordBytes:])); in != idle {
			l.addresses = append(l.addresses, address+i*wordBytes)
			l.code = append(l.code, in)
		}
	}
	l.shapes = shapesOf(l.code)
	return l
}

// Len returns the number of instructions.
func (l *Listing) Len() int { return len(l.code) }

// Address returns the address of an instruction.
func (l *Listing) Address(n int) uint32 { return l.addresses[n] }

// At returns the number of the instruction at an address, or of the next one if that is idle.
func (l *Listing) At(address uint32) (n int, found bool) {
	n, _ = slices.BinarySearch(l.addresses, address)
	return n, n < l.Len() && address >= l.addresses[0]
}

// Shapes returns the instructions without the addresses of code and RAM, which differ between builds.
// The addresses of registers and the positions of bits stay. The result must not be changed.
func (l *Listing) Shapes() []uint32 { return l.shapes }

// RoutineShapes is a part of Shapes, with the distances of the branches that stay within that part.
func (l *Listing) RoutineShapes(start, end int) []uint32 {
	shapes := slices.Clone(l.shapes[start:end])
	for n := start; n < end; n++ {
		distance, isBranch := l.code[n].distance()
		if !isBranch {
			continue
		}
		if to, found := l.At(l.addresses[n] + uint32(distance)*wordBytes); found && start <= to && to < end {
			shapes[n-start] |= uint32(uint16(to - n))
		}
	}
	return shapes
}

// Callee returns the routine that an instruction calls, if it is a call.
func (l *Listing) Callee(n int) (routine uint32, isCall bool) {
	in := l.code[n]
	return l.addresses[n] + uint32(in.jumpDistance())*wordBytes, in.opcode() == opJump && in.isCall()
}

// ReadsAt returns the fixed address from which an instruction loads a word, if it does.
func (l *Listing) ReadsAt(n int) (address uint32, reads bool) {
	in := l.code[n]
	return in.readAddress(), in.opcode() == opReadSpecial && in.readsMemory()
}

// OpensRoutine reports an instruction that follows a return and makes room on the stack.
func (l *Listing) OpensRoutine(n int) bool {
	in := l.code[n]
	makesRoom := in.opcode() == opAdd && in.source() == stackRegister && in.target() == stackRegister &&
		int32(in.signedImmediate()) < 0
	return n > 0 && makesRoom && l.code[n-1].returns()
}

// distance is that of a branch or a jump, in words.
func (i instruction) distance() (words int32, isBranch bool) {
	switch i.opcode() {
	case opJump:
		return i.jumpDistance(), !i.isCall()
	case opBranchIfFlag, opBranchUnlessFlag, opBranchIfBit, opBranchUnlessBit:
		return i.branchDistance(), true
	}
	return 0, false
}

func (i instruction) returns() bool {
	return i.opcode() == opRegisters && (i.function() == fnReturn || i.function() == fnJump && !i.isRegisterCall())
}
