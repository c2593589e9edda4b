package irisc

func (c *CPU) execute(in instruction) error {
	source := c.registers[in.source()]
	switch in.opcode() {
	case opRegisters:
		return c.executeFunction(in)

	case opLoadByte, opLoad:
		return c.load(in.target(), source+in.loadOffset(), in.size())
	case opStoreByte, opStore:
		return c.bus.Store(source+in.storeOffset(), in.size(), c.registers[in.second()])
	case opStoreUpdate:
		address := source + in.storeOffset()
		err := c.bus.Store(address, in.size(), c.registers[in.second()])
		c.set(in.source(), address)
		return err
	case opReadSpecial:
		if in.readsMemory() {
			return c.load(in.target(), in.readAddress(), Word)
		}
		c.set(in.target(), c.readSpecial(in.immediate()))
	case opWriteSpecial:
		if in.writesMemory() {
			return c.bus.Store(in.writeAddress(), Word, c.registers[in.second()])
		}
		c.special[in.writtenSpecial()] = source

	case opJump:
		c.jump(c.wordsAway(in.jumpDistance()), in.isCall())
	case opBranchIfFlag:
		c.branch(in, hasBit(c.special[specialFlags], in.testedBit()))
	case opBranchUnlessFlag:
		c.branch(in, !hasBit(c.special[specialFlags], in.testedBit()))
	case opBranchIfBit:
		c.branch(in, hasBit(source, in.testedBit()))
	case opBranchUnlessBit:
		c.branch(in, !hasBit(source, in.testedBit()))

	case opExtract:
		c.set(in.target(), source>>in.fieldPosition()&ones(in.fieldWidth()))
	case opInsert:
		c.set(in.target(), insertField(in, source, c.registers[in.second()]))
	case opInsertConstant:
		c.set(in.target(), insertField(in, source, in.fieldConstant()))

	default:
		fn, operand := immediateForm(in)
		return c.calculate(in.target(), fn, source, operand)
	}
	return nil
}

func (c *CPU) executeFunction(in instruction) error {
	source := c.registers[in.source()]
	second := c.registers[in.second()]
	switch in.function() {
	case fnLoadByte:
		return c.load(in.target(), source+second, Byte)
	case fnLoadHalf:
		return c.load(in.target(), source+second, Half)
	case fnLoadWord:
		return c.load(in.target(), source+second, Word)
	case fnJump:
		c.jump(second, in.isRegisterCall())
		return nil
	case fnReturn:
		c.next = c.special[specialLink]
		return nil
	case fnShiftLeftConstant, fnShiftRightConstant, fnShiftRightSignedConstant:
		// The second field is the distance itself, not a register.
		return c.calculate(in.target(), in.function(), source, in.second())
	}
	return c.calculate(in.target(), in.function(), source, second)
}

func (c *CPU) load(register, address uint32, size Size) error {
	value, err := c.bus.Load(address, size)
	c.set(register, value)
	return err
}

// readSpecial answers that the cache is idle and that nothing holds the
// processor back, because the model has neither a cache nor a scheduler.
func (c *CPU) readSpecial(number uint32) uint32 {
	if number == specialCacheBusy || number == specialHeldBack || number >= specialCount {
		return 0
	}
	return c.special[number]
}

func (c *CPU) wordsAway(distance int32) uint32 { return c.pc + uint32(distance)*wordBytes }

func (c *CPU) jump(address uint32, isCall bool) {
	if isCall {
		c.special[specialLink] = c.next
	}
	c.next = address
}

func (c *CPU) branch(in instruction, taken bool) {
	if taken && !c.closesWaitLoop(in) {
		c.next = c.wordsAway(in.branchDistance())
	}
}

// closesWaitLoop recognises the last instruction of a short loop that reads a
// hardware register, calculates, and does nothing else. Such a loop waits for
// hardware that the model lacks, so the model leaves it after the first round.
func (c *CPU) closesWaitLoop(branch instruction) bool {
	const longestBody = 3
	start := branch.branchDistance()
	if start >= 0 || start < -longestBody {
		return false
	}
	for distance := start; distance < 0; distance++ {
		word, err := c.bus.Fetch(c.wordsAway(distance))
		if err != nil {
			return false
		}
		op := instruction(word).opcode()
		if distance == start && op != opReadSpecial {
			return false
		}
		if distance != start && !op.calculates() {
			return false
		}
	}
	return true
}

func (op opcode) calculates() bool {
	return op <= lastImmediateOpcode || op == opExtract || op == opInsert || op == opRegisters
}

func hasBit(value, bit uint32) bool { return value>>bit&1 == 1 }

func insertField(in instruction, into, value uint32) uint32 {
	mask := ones(in.fieldWidth()) << in.fieldPosition()
	return into&^mask | value<<in.fieldPosition()&mask
}
