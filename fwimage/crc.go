package fwimage

import (
	"crypto/subtle"
	"slices"
	"sync"
)

// The CRC is 16 bits wide, most significant bit first, without reflection.
const (
	crcPolynomial = 0x100b
	crcInitial    = 0xf6aa
	crcFinal      = 0xffff
	// blankCRC stands in a CRC word that is to be programmed later.
	blankCRC = 0xffff
	// shiftOneByte is the polynomial x^8. A zero byte multiplies the register by it.
	shiftOneByte = 1 << 8
)

// crc computes the CRC of a section of the image in data.
func (s section) crc(data []byte) uint16 { return s.crcAfter(data[s.Offset:s.payloadOffset()]) }

// crcAfter computes the CRC of a header followed by the section's payload.
func (s section) crcAfter(header []byte) uint16 {
	return s.digest().advance(feed(crcInitial, header)) ^ crcFinal
}

// imageCRC covers everything through the last section. Its own two bytes count as 0xff.
func imageCRC(data []byte, sections []section) uint16 {
	register := feed(crcInitial, data[:imageCRCAt])
	register = feed(register, []byte{0xff, 0xff})
	done := imageCRCAt + 2
	for _, s := range sections {
		register = feed(register, data[done:s.payloadOffset()])
		register = s.digest().advance(register)
		done = s.crcOffset()
	}
	return feed(register, data[done:done+crcSize]) ^ crcFinal
}

// crcTable holds the register after each possible byte.
var crcTable = sync.OnceValue(func() *[256]uint16 {
	var table [256]uint16
	for b := range table {
		table[b] = multiply(uint16(b)<<8, shiftOneByte)
	}
	return &table
})

// feed advances a CRC register over data.
func feed(register uint16, data []byte) uint16 {
	table := crcTable()
	for _, b := range data {
		top := byte(register >> 8)
		register = register<<8 ^ table[top^b]
	}
	return register
}

// The CRC's polynomial divides x^foldHigh + x^foldLow + 1. So a byte can be set to zero without a change
// to the CRC, if it is XORed into the bytes that stand foldStep and foldHigh places later.
const (
	foldHigh = 1771
	foldLow  = 4
	foldStep = foldHigh - foldLow
)

// sumOf equals feed(0, data). It folds all of data into one short window, with XORs of whole blocks,
// and feeds only that window. BenchmarkCRC shows the gain.
func sumOf(data []byte) uint16 {
	if len(data) <= foldHigh {
		return feed(0, data)
	}
	var windows [2][foldHigh]byte
	window := windows[0][:]
	next := windows[1][:]
	// Zeros in front do not change the sum, so start with just enough bytes to leave whole steps.
	odd := len(data) % foldStep
	copy(window[foldHigh-odd:], data[:odd])
	for entering := range slices.Chunk(data[odd:], foldStep) {
		// Move the window on. The bytes that leave it are XORed in at both later places.
		leaving := window[:foldStep]
		copy(next, window[foldStep:])
		subtle.XORBytes(next[foldLow:], entering, leaving)
		subtle.XORBytes(next, next, leaving)
		window, next = next, window
	}
	return feed(0, window)
}

// digest is the effect of a run of bytes on any register. The CRC is linear, so a payload is read
// only once, and its digest serves for both its section's CRC and the whole image's.
type digest struct {
	sum   uint16 // The register that the bytes give when it starts at zero.
	shift uint16 // The factor by which as many zero bytes would multiply the register.
}

func digestOf(data []byte) digest {
	return digest{sum: sumOf(data), shift: power(shiftOneByte, len(data))}
}

func (d digest) advance(register uint16) uint16 { return multiply(register, d.shift) ^ d.sum }

// power raises a polynomial to an exponent by repeated squaring.
func power(base uint16, exponent int) uint16 {
	result := uint16(1)
	for ; exponent > 0; exponent /= 2 {
		if exponent%2 == 1 {
			result = multiply(result, base)
		}
		base = multiply(base, base)
	}
	return result
}

// multiply multiplies two polynomials, modulo the CRC's polynomial.
func multiply(a, b uint16) uint16 {
	var product uint16
	for bit := 15; bit >= 0; bit-- {
		overflows := product&0x8000 != 0
		product <<= 1
		if overflows {
			product ^= crcPolynomial
		}
		if b&(1<<bit) != 0 {
			product ^= a
		}
	}
	return product
}
