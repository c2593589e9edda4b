package irisc

import (
	"encoding/binary"
	"errors"
)

// These functions assemble one instruction each. They place the fields by
// themselves, so that they cannot share a mistake with the decoder.

func withImmediate(op opcode, target, source uint32, constant int32) uint32 {
	return uint32(op)<<26 | source<<21 | target<<16 | uint32(uint16(constant))
}

func withRegisters(fn function, target, source, second uint32) uint32 {
	return uint32(opRegisters)<<26 | source<<21 | target<<16 | second<<11 | uint32(fn)
}

func store(op opcode, value, base uint32, offset int32) uint32 {
	bits := uint32(uint16(offset))
	return uint32(op)<<26 | base<<21 | bits>>11<<16 | value<<11 | bits&0x7ff
}

// bitField takes the fields of an instruction apart from its position and width.
func bitField(word, position, width uint32) uint32 { return word | position<<5 | width }

func setTo(target uint32, constant int32) uint32 { return withImmediate(opAdd, target, 0, constant) }
func callBy(distance int32) uint32               { return uint32(opJump)<<26 | uint32(distance)&0xffffff }
func jumpBy(distance int32) uint32               { return callBy(distance) | 1<<24 }
func leave() uint32                              { return withRegisters(fnReturn, 0, 0, 0) }

func saveLink(target uint32) uint32    { return withImmediate(opReadSpecial, target, 0, specialLink) }
func restoreLink(source uint32) uint32 { return withImmediate(opWriteSpecial, 0, source, specialLink) }

// ram is a bus with nothing but memory. Programs start at address 0.
type ram []byte

var errOutsideRAM = errors.New("outside the RAM")

func ramWith(program ...uint32) ram {
	memory := make(ram, 1<<16)
	for i, word := range program {
		binary.BigEndian.PutUint32(memory[4*i:], word)
	}
	return memory
}

func (r ram) Fetch(address uint32) (uint32, error) { return r.Load(address, Word) }

func (r ram) Load(address uint32, size Size) (uint32, error) {
	if int64(address)+int64(size) > int64(len(r)) {
		return 0, errOutsideRAM
	}
	var value uint32
	for _, b := range r[address:][:size] {
		value = value<<8 | uint32(b)
	}
	return value, nil
}

func (r ram) Store(address uint32, size Size, value uint32) error {
	if int64(address)+int64(size) > int64(len(r)) {
		return errOutsideRAM
	}
	copy(r[address:], binary.BigEndian.AppendUint32(nil, value)[Word-size:])
	return nil
}
