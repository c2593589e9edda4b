package irisc

// An instruction is one 32-bit word. Most have one of these two layouts:
//
//	bits  31-26   25-21   20-16   15-11   10-0
//	      opcode  source  target  second  function
//	      opcode  source  target  immediate
type instruction uint32

type opcode uint32

// The vendor publishes no names, so these say what each opcode does. "High"
// works on the upper half of a register, and "Flags" also sets the flags.
const (
	opAdd               opcode = 0x00
	opAddFlags          opcode = 0x01
	opAddHigh           opcode = 0x02
	opSubtract          opcode = 0x04
	opSubtractFlags     opcode = 0x05
	opOr                opcode = 0x08
	opOrHigh            opcode = 0x09
	opAndLow            opcode = 0x0a // keeps the upper half
	opAndFlags          opcode = 0x0b // clears the upper half
	opAndHigh           opcode = 0x0c // keeps the lower half
	opAndHighFlags      opcode = 0x0d // clears the lower half
	opXor               opcode = 0x0e
	opReadSpecial       opcode = 0x12 // or a word at a fixed address
	opWriteSpecial      opcode = 0x13 // or a word at a fixed address
	opLoadByte          opcode = 0x18
	opLoad              opcode = 0x19
	opStoreByte         opcode = 0x1a
	opStore             opcode = 0x1b
	opStoreUpdate       opcode = 0x1c // also leaves the address in the source register
	opJump              opcode = 0x25 // or call
	opBranchIfFlag      opcode = 0x28
	opBranchUnlessFlag  opcode = 0x29
	opBranchIfBit       opcode = 0x2a
	opBranchUnlessBit   opcode = 0x2b
	opExtract           opcode = 0x32
	opInsert            opcode = 0x33
	opInsertConstant    opcode = 0x34
	opRegisters         opcode = 0x3f // the function field says what it does
	lastImmediateOpcode opcode = 0x0f
)

type function uint32

// The functions of opRegisters. Every subtraction takes the source from the second operand.
const (
	fnAdd                      function = 0x000
	fnAddFlags                 function = 0x001
	fnSubtract                 function = 0x004
	fnSubtractFlags            function = 0x005
	fnOr                       function = 0x008
	fnAnd                      function = 0x00a
	fnAndFlags                 function = 0x00b
	fnXor                      function = 0x00e
	fnXorFlags                 function = 0x00f
	fnLoadByte                 function = 0x018
	fnJump                     function = 0x025 // or call
	fnNor                      function = 0x026
	fnReturn                   function = 0x02d
	fnOrFlags                  function = 0x039
	fnAddWithCarry             function = 0x040
	fnSubtractSetCarry         function = 0x043
	fnSubtractWithCarry        function = 0x044
	fnLowestBit                function = 0x070
	fnHighestBit               function = 0x071
	fnShiftLeft                function = 0x080
	fnShiftLeftConstant        function = 0x081
	fnShiftRight               function = 0x082
	fnShiftRightConstant       function = 0x083
	fnShiftRightSigned         function = 0x084
	fnShiftRightSignedConstant function = 0x085
	fnSwapBytes                function = 0x0d1
	fnLoadHalf                 function = 0x119
	fnLoadWord                 function = 0x219
)

func (i instruction) bits(lowest, width uint32) uint32 { return uint32(i) >> lowest & ones(width) }

func (i instruction) opcode() opcode     { return opcode(i.bits(26, 6)) }
func (i instruction) source() uint32     { return i.bits(21, 5) }
func (i instruction) target() uint32     { return i.bits(16, 5) }
func (i instruction) second() uint32     { return i.bits(11, 5) }
func (i instruction) function() function { return function(i.bits(0, 11)) }
func (i instruction) immediate() uint32  { return i.bits(0, 16) }

func (i instruction) signedImmediate() uint32 { return signExtend(i.immediate(), 16) }

// A branch holds the number of the bit that it tests in the target field.
func (i instruction) testedBit() uint32 { return i.target() }

// Branches and jumps count their distance in words, from their own address.
func (i instruction) branchDistance() int32 { return int32(i.signedImmediate()) }
func (i instruction) jumpDistance() int32   { return int32(signExtend(i.bits(0, 24), 24)) }

// isCall tells a call from a jump, for opJump.
func (i instruction) isCall() bool { return i.bits(24, 2) == 0 }

// isRegisterCall tells a call from a jump, for fnJump.
func (i instruction) isRegisterCall() bool {
	const plainJump = 8
	return i.source() != plainJump
}

// size is that of a load or a store. The lowest bit of the offset selects a half word.
func (i instruction) size() Size {
	switch {
	case i.opcode() == opLoadByte || i.opcode() == opStoreByte:
		return Byte
	case i.bits(0, 1) == 1:
		return Half
	}
	return Word
}

func (i instruction) loadOffset() uint32 { return i.size().align(i.signedImmediate()) }

// A store needs the second field for its value, so the top of its offset is in the target field.
func (i instruction) storeOffset() uint32 {
	offset := i.target()<<11 | i.bits(0, 11)
	return i.size().align(signExtend(offset, 16))
}

// The operands of opExtract, opInsert and opInsertConstant.
func (i instruction) fieldWidth() uint32    { return i.bits(0, 5) }
func (i instruction) fieldPosition() uint32 { return i.bits(5, 5) }
func (i instruction) fieldConstant() uint32 { return i.bits(10, 6) }

// The operands of opReadSpecial. A fixed address is counted in words.
func (i instruction) readsMemory() bool   { return i.bits(25, 1) == 1 }
func (i instruction) readAddress() uint32 { return (i.bits(21, 4)<<16 | i.immediate()) * wordBytes }

// The operands of opWriteSpecial.
func (i instruction) writesMemory() bool     { return i.bits(16, 1) == 1 }
func (i instruction) writeAddress() uint32   { return (i.bits(17, 9)<<11 | i.bits(0, 11)) * wordBytes }
func (i instruction) writtenSpecial() uint32 { return i.bits(0, 11) }

func ones(width uint32) uint32 { return 1<<width - 1 }

func signExtend(value, width uint32) uint32 {
	unused := 32 - width
	return uint32(int32(value<<unused) >> unused)
}
