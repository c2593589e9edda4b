package irisc

// What remains of an instruction once an address is taken out of it.
const (
	withoutJumpDistance = 0xff000000
	withoutImmediate    = 0xffff0000
	withoutLoadOffset   = 0xffff0001 // The lowest bit is the size.
	withoutStoreOffset  = 0xffe0f801
)

// globalsRegister always points into RAM.
const globalsRegister = 13

// registerSet has a bit for each register.
type registerSet uint32

func (s registerSet) has(register uint32) bool { return hasBit(uint32(s), register) }

func shapesOf(code []instruction) []uint32 {
	shapes := make([]uint32, len(code))
	var pointers registerSet // These hold the upper half of an address in RAM.
	for n, in := range code {
		fromPointer := in.source() == globalsRegister || pointers.has(in.source())
		shapes[n] = uint32(in) & in.shapeMask(fromPointer)
		if n > 0 && in.completesPointer(code[n-1]) {
			shapes[n-1] &= withoutImmediate
			shapes[n] &= withoutImmediate
		}
		switch {
		case in.startsPointer():
			pointers |= 1 << in.target()
		case in.returns():
			pointers = 0
		case in.writesTarget():
			pointers &^= 1 << in.target()
		}
	}
	return shapes
}

func (i instruction) shapeMask(fromPointer bool) uint32 {
	op := i.opcode()
	_, isBranch := i.distance()
	switch {
	case op == opJump:
		return withoutJumpDistance
	case isBranch, i.startsPointer(), fromPointer && (op == opAdd || op == opLoadByte):
		return withoutImmediate
	case fromPointer && op == opLoad:
		return withoutLoadOffset
	case fromPointer && (op == opStoreByte || op == opStore || op == opStoreUpdate):
		return withoutStoreOffset
	}
	return 0xffffffff
}

// namesRAM reports a constant that may be the upper half of an address in RAM.
func (i instruction) namesRAM() bool { return 0x10 <= i.immediate() && i.immediate() < 0x40 }

func (i instruction) startsPointer() bool {
	return i.opcode() == opAddHigh && i.source() == 0 && i.namesRAM()
}

// completesPointer recognises the start-up code's way, in which the lower half comes first.
func (i instruction) completesPointer(before instruction) bool {
	setsLowerHalf := before.opcode() == opOr && before.source() == 0 && before.target() == i.source()
	return i.opcode() == opOrHigh && i.namesRAM() && setsLowerHalf
}

func (i instruction) writesTarget() bool {
	op := i.opcode()
	return op.calculates() || op == opReadSpecial || op == opLoadByte || op == opLoad || op == opInsertConstant
}
