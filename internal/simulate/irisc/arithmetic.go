package irisc

import "math/bits"

// The bits of the flags register. A branch tests one of them by its number.
const (
	flagZero     = 1 << 0
	flagLess     = 1 << 1 // of signed numbers
	flagGreater  = 1 << 2 // of signed numbers
	flagCarry    = 1 << 3 // after a subtraction, "below" of unsigned numbers
	flagAbove    = 1 << 4 // of unsigned numbers
	flagNegative = 1 << 12
	flagPositive = 1 << 13
)

// fnUnknown fits in no function field.
const fnUnknown function = 1 << 11

// immediateForm gives the function and the second operand of an instruction that holds a constant.
func immediateForm(in instruction) (function, uint32) {
	const lowerHalf, upperHalf = 0x0000ffff, 0xffff0000
	low := in.immediate()
	high := low << 16
	switch in.opcode() {
	case opAdd:
		return fnAdd, in.signedImmediate()
	case opAddFlags:
		return fnAddFlags, in.signedImmediate()
	case opAddHigh:
		return fnAdd, high
	case opSubtract:
		return fnSubtract, in.signedImmediate()
	case opSubtractFlags:
		return fnSubtractFlags, in.signedImmediate()
	case opOr:
		return fnOr, low
	case opOrHigh:
		return fnOr, high
	case opAndLow:
		return fnAnd, upperHalf | low
	case opAndFlags:
		return fnAndFlags, low
	case opAndHigh:
		return fnAnd, high | lowerHalf
	case opAndHighFlags:
		return fnAndFlags, high
	case opXor:
		return fnXor, low
	}
	return fnUnknown, 0
}

// calculate applies a function to two operands and puts the result in a register.
func (c *CPU) calculate(target uint32, fn function, a, b uint32) error {
	const shiftMask = 31
	var result uint32
	switch fn {
	case fnAdd:
		result = a + b
	case fnAddFlags:
		result = a + b
		c.setFlags(result, result < a, signed(a)+signed(b))
	case fnAddWithCarry:
		result = a + b + c.carry()

	case fnSubtract:
		result = b - a
	case fnSubtractFlags:
		result = b - a
		c.setFlags(result, b < a, signed(b)-signed(a))
	case fnSubtractSetCarry:
		result = b - a
		c.special[specialFlags] = c.special[specialFlags]&^flagCarry | flagIf(b < a, flagCarry)
	case fnSubtractWithCarry:
		result = b - a - c.carry()

	case fnAnd:
		result = a & b
	case fnOr:
		result = a | b
	case fnXor:
		result = a ^ b
	case fnNor:
		result = ^(a | b)
	case fnAndFlags:
		result = a & b
		c.setLogicFlags(result)
	case fnOrFlags:
		result = a | b
		c.setLogicFlags(result)
	case fnXorFlags:
		result = a ^ b
		c.setLogicFlags(result)

	case fnShiftLeft, fnShiftLeftConstant:
		result = a << (b & shiftMask)
	case fnShiftRight, fnShiftRightConstant:
		result = a >> (b & shiftMask)
	case fnShiftRightSigned, fnShiftRightSignedConstant:
		result = uint32(int32(a) >> (b & shiftMask))

	// These two count from 1, and give 0 when no bit is set.
	case fnLowestBit:
		lowestOnly := a & -a
		result = uint32(bits.Len32(lowestOnly))
	case fnHighestBit:
		result = uint32(bits.Len32(a))
	case fnSwapBytes:
		result = bits.ReverseBytes32(a)

	default:
		return ErrUnknownInstruction
	}
	c.set(target, result)
	return nil
}

// setFlags takes both the result in 32 bits and the exact signed one, which cannot overflow.
func (c *CPU) setFlags(result uint32, carry bool, exact int64) {
	c.special[specialFlags] = flagIf(result == 0, flagZero) |
		flagIf(exact < 0, flagLess) |
		flagIf(exact > 0, flagGreater) |
		flagIf(carry, flagCarry) |
		flagIf(result != 0 && !carry, flagAbove) |
		flagIf(signed(result) < 0, flagNegative) |
		flagIf(signed(result) > 0, flagPositive)
}

// setLogicFlags keeps the carry as it is.
func (c *CPU) setLogicFlags(result uint32) { c.setFlags(result, c.carry() == 1, signed(result)) }

func (c *CPU) carry() uint32 { return flagIf(c.special[specialFlags]&flagCarry != 0, 1) }

func flagIf(condition bool, flag uint32) uint32 {
	if condition {
		return flag
	}
	return 0
}

func signed(value uint32) int64 { return int64(int32(value)) }
