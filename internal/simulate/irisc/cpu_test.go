package irisc

import (
	"errors"
	"testing"
)

// In these programs, register 4 holds the first argument and then the result, and register 5 the second argument.

func run(t *testing.T, program []uint32, arguments ...uint32) uint32 {
	t.Helper()
	result, err := New(ramWith(append(program, leave())...), &Budget{MaxSteps}, nil, 0x8000).Call(0, arguments...)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func expect(t *testing.T, what string, got, want uint32) {
	t.Helper()
	if got != want {
		t.Errorf("%s gives %#x, want %#x", what, got, want)
	}
}

func TestFunctionsOfTwoRegisters(t *testing.T) {
	const first, second = 0x8000f0f0, 0x24
	for fn, want := range map[function]uint32{
		fnAdd:              0x8000f114,
		fnAddFlags:         0x8000f114,
		fnSubtract:         0x7fff0f34,
		fnSubtractFlags:    0x7fff0f34,
		fnAnd:              0x20,
		fnAndFlags:         0x20,
		fnOr:               0x8000f0f4,
		fnOrFlags:          0x8000f0f4,
		fnXor:              0x8000f0d4,
		fnXorFlags:         0x8000f0d4,
		fnNor:              0x7fff0f0b,
		fnShiftLeft:        0x000f0f00, // by 4, because only five bits of the distance count
		fnShiftRight:       0x08000f0f,
		fnShiftRightSigned: 0xf8000f0f,
		// These three shift by 5, the number that stands in the second field.
		fnShiftLeftConstant:        0x001e1e00,
		fnShiftRightConstant:       0x04000787,
		fnShiftRightSignedConstant: 0xfc000787,
		fnLowestBit:                5,
		fnHighestBit:               32,
		fnSwapBytes:                0xf0f00080,
	} {
		if got := run(t, []uint32{withRegisters(fn, 4, 4, 5)}, first, second); got != want {
			t.Errorf("function %#x gives %#x, want %#x", fn, got, want)
		}
	}
	expect(t, "the lowest bit of 0", run(t, []uint32{withRegisters(fnLowestBit, 4, 4, 0)}, 0), 0)
}

func TestInstructionsWithAConstant(t *testing.T) {
	const argument, constant = 0x12345678, -0x100 // the constant's bits are 0xff00
	for op, want := range map[opcode]uint32{
		opAdd:           0x12345578,
		opAddFlags:      0x12345578,
		opAddHigh:       0x11345678,
		opSubtract:      0xedcba888,
		opSubtractFlags: 0xedcba888,
		opOr:            0x1234ff78,
		opOrHigh:        0xff345678,
		opAndLow:        0x12345600,
		opAndFlags:      0x00005600,
		opAndHigh:       0x12005678,
		opAndHighFlags:  0x12000000,
		opXor:           0x1234a978,
	} {
		if got := run(t, []uint32{withImmediate(op, 4, 4, constant)}, argument); got != want {
			t.Errorf("opcode %#x gives %#x, want %#x", op, got, want)
		}
	}
}

func TestRegisterZeroStaysZero(t *testing.T) {
	expect(t, "register 0", run(t, []uint32{setTo(0, 7), withRegisters(fnOr, 4, 0, 0)}, 1), 0)
}

func TestFlagsAfterAComparison(t *testing.T) {
	flags := func(left, right uint32) uint32 {
		compare := withRegisters(fnSubtractFlags, 0, 5, 4)
		return run(t, []uint32{compare, withImmediate(opReadSpecial, 4, 0, specialFlags)}, left, right)
	}
	expect(t, "3 - 3", flags(3, 3), flagZero)
	expect(t, "5 - 3", flags(5, 3), flagGreater|flagAbove|flagPositive)
	expect(t, "3 - 5", flags(3, 5), flagLess|flagCarry|flagNegative)
	expect(t, "-1 - 1", flags(0xffffffff, 1), flagLess|flagAbove|flagNegative)
	expect(t, "a subtraction that overflows", flags(0x80000000, 1), flagLess|flagAbove|flagPositive)
}

func TestCarryJoinsTwoWords(t *testing.T) {
	// Registers 4 and 5 are the upper and lower half of a number, and register 6 is added or taken away.
	add := []uint32{
		withRegisters(fnAddFlags, 5, 6, 5),
		withRegisters(fnOrFlags, 0, 5, 5), // must keep the carry
		withRegisters(fnAddWithCarry, 4, 0, 4),
	}
	expect(t, "a sum with a carry", run(t, add, 7, 0xffffffff, 1), 8)
	expect(t, "a sum without one", run(t, add, 7, 0xfffffffe, 1), 7)

	subtract := []uint32{withRegisters(fnSubtractSetCarry, 5, 6, 5), withRegisters(fnSubtractWithCarry, 4, 0, 4)}
	expect(t, "a difference with a borrow", run(t, subtract, 7, 0, 1), 6)
	expect(t, "a difference without one", run(t, subtract, 7, 1, 1), 7)
}

func TestBitFields(t *testing.T) {
	extract := bitField(withImmediate(opExtract, 4, 4, 0), 8, 12)
	insert := bitField(withImmediate(opInsert, 4, 4, 5<<11), 4, 8)
	insertConstant := bitField(withImmediate(opInsertConstant, 4, 4, 0x2a<<10), 24, 8)
	expect(t, "extract", run(t, []uint32{extract}, 0x12345678), 0x456)
	expect(t, "insert", run(t, []uint32{insert}, 0x12345678, 0xfab), 0x12345ab8)
	expect(t, "insert a constant", run(t, []uint32{insertConstant}, 0x12345678), 0x2a345678)
}

func TestLoadsAndStores(t *testing.T) {
	const half = 1 // in an offset
	afterStore := func(next ...uint32) uint32 {
		return run(t, append([]uint32{store(opStore, 4, 5, -0x1000)}, next...), 0x11223344, 0x2000)
	}
	loadWord := withImmediate(opLoad, 4, 0, 0x1000)
	expect(t, "a word", afterStore(setTo(4, 0), loadWord), 0x11223344)
	expect(t, "a half", afterStore(withImmediate(opLoad, 4, 5, -0xffe|half)), 0x3344)
	expect(t, "a byte", afterStore(withImmediate(opLoadByte, 4, 0, 0x1001)), 0x22)
	expect(t, "a stored half", afterStore(store(opStore, 4, 0, 0x1000|half), loadWord), 0x33443344)
	expect(t, "a stored byte", afterStore(store(opStoreByte, 4, 0, 0x1001), loadWord), 0x11443344)
	for fn, want := range map[function]uint32{fnLoadByte: 0x11, fnLoadHalf: 0x1122, fnLoadWord: 0x11223344} {
		expect(t, "an indexed load", afterStore(setTo(6, -0x1000), withRegisters(fn, 4, 5, 6)), want)
	}

	const fixedRead, fixedWrite = 1 << 25, 1 << 16 // their addresses count words
	readFixed := withImmediate(opReadSpecial, 4, 0, 0x1000/4) | fixedRead
	writeFixed := store(opWriteSpecial, 5, 0, 0x1000/4) | fixedWrite
	expect(t, "a read at a fixed address", afterStore(setTo(4, 0), readFixed), 0x11223344)
	expect(t, "a write at a fixed address", afterStore(writeFixed, loadWord), 0x2000)

	push := store(opStoreUpdate, 4, stackRegister, -8)
	expect(t, "the stack pointer", run(t, []uint32{push, withRegisters(fnOr, 4, stackRegister, 0)}), 0x7ff8)
}

func TestRecursiveProgram(t *testing.T) {
	const zeroFlagBit = 0
	sumUpTo := []uint32{
		withImmediate(opAddFlags, 0, 4, 0),
		withImmediate(opBranchIfFlag, zeroFlagBit, 0, 11), // to the return at the end
		saveLink(3),
		store(opStoreUpdate, 3, stackRegister, -8),
		store(opStore, 4, stackRegister, 4),
		withImmediate(opAdd, 4, 4, -1),
		callBy(-6),
		withImmediate(opLoad, 5, stackRegister, 4),
		withRegisters(fnAdd, 4, 4, 5),
		withImmediate(opLoad, 3, stackRegister, 0),
		withImmediate(opAdd, stackRegister, stackRegister, 8),
		restoreLink(3),
	}
	expect(t, "the sum up to 100", run(t, sumUpTo, 100), 5050)
}

func TestBranches(t *testing.T) {
	const testedBit = 3 // which is also the carry flag
	for op, takenIfSet := range map[opcode]bool{
		opBranchIfBit: true, opBranchUnlessBit: false, opBranchIfFlag: true, opBranchUnlessFlag: false,
	} {
		program := []uint32{
			withImmediate(opWriteSpecial, 0, 5, specialFlags),
			withImmediate(op, testedBit, 5, 2),
			setTo(4, 0),
		}
		for value, isSet := range map[uint32]bool{0x08: true, 0xf7: false} {
			if taken := run(t, program, 1, value) == 1; taken != (isSet == takenIfSet) {
				t.Errorf("opcode %#x on %#x: taken is %v", op, value, taken)
			}
		}
	}
}

func TestJumpsAndCallsThroughARegister(t *testing.T) {
	const plainJump = 8
	link := func(transfer uint32) uint32 {
		return run(t, []uint32{saveLink(3), transfer, setTo(3, 0), saveLink(4), restoreLink(3)}, 0, 12)
	}
	expect(t, "the link after a call", link(withRegisters(fnJump, 0, 0, 5)), 8)
	expect(t, "the link after a jump", link(withRegisters(fnJump, 0, plainJump, 5)), returnToCaller)
	expect(t, "the link after a direct jump", link(jumpBy(2)), returnToCaller)
}

func TestStandInReplacesARoutine(t *testing.T) {
	program := ramWith(saveLink(3), callBy(0x3f), withImmediate(opAdd, 4, 4, 1), restoreLink(3), leave())
	multiply := func(a Arguments) (uint32, error) { return a[0] * a[1], nil }
	result, err := New(program, &Budget{MaxSteps}, map[uint32]StandIn{0x100: multiply}, 0).Call(0, 6, 7)
	if result != 43 || err != nil {
		t.Errorf("got %d, %v", result, err)
	}
}

func TestOnlyLoopsThatWaitForHardwareAreCutShort(t *testing.T) {
	const someStatus = 0x44
	untilBitIsSet := withImmediate(opBranchUnlessBit, 3, 4, -2)
	count := withImmediate(opAdd, 4, 4, 1)
	waits := []uint32{withImmediate(opReadSpecial, 6, 0, someStatus), count, untilBitIsSet}
	works := []uint32{withImmediate(opLoad, 6, 0, 0), count, untilBitIsSet}
	expect(t, "the rounds of a wait", run(t, waits, 0), 1)
	expect(t, "the rounds of another loop", run(t, works, 0), 8)
}

func TestBadProgramsEndWithAnError(t *testing.T) {
	for name, test := range map[string]struct {
		program ram
		want    error
	}{
		"a jump to itself":    {ramWith(jumpBy(0)), ErrHalted},
		"an endless loop":     {ramWith(setTo(4, 1), jumpBy(-1)), ErrTooManySteps},
		"an unknown opcode":   {ramWith(withImmediate(0x3e, 0, 0, 0)), ErrUnknownInstruction},
		"an unknown function": {ramWith(withRegisters(0x7ff, 0, 0, 0)), ErrUnknownInstruction},
		"a wild load":         {ramWith(withImmediate(opLoad, 4, 0, -4)), errOutsideRAM},
		"a wild store":        {ramWith(store(opStoreUpdate, 4, 0, -4)), errOutsideRAM},
		"a wild jump":         {ramWith(jumpBy(-1)), errOutsideRAM},
	} {
		if _, err := New(test.program, &Budget{2 * MaxSteps}, nil, 0).Call(0); !errors.Is(err, test.want) {
			t.Errorf("%s: got %v, want %v", name, err, test.want)
		}
	}
}
