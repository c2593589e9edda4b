// Package crc computes the CRC that protects an image and the stored settings.
package crc

import (
	"crypto/subtle"
	"slices"
	"sync"
)

// The CRC is 16 bits wide, most significant bit first, without reflection.
const (
	polynomial = 0x100b
	initial    = 0xf6aa
	final      = 0xffff
	// shiftOneByte is the polynomial x^8. A zero byte multiplies the register by it.
	shiftOneByte = 1 << 8
)

// Of returns the CRC of data.
func Of(data []byte) uint16 { return Begin().Feed(data).Sum() }

// Register is a CRC under way.
type Register uint16

// Begin returns the register before any byte.
func Begin() Register { return initial }

// Feed advances the register over data.
func (r Register) Feed(data []byte) Register { return Register(feed(uint16(r), data)) }

// FeedDigest advances the register over the bytes that a digest was made of.
func (r Register) FeedDigest(d Digest) Register {
	return Register(multiply(uint16(r), d.shift) ^ d.sum)
}

// Sum returns the CRC of all that was fed.
func (r Register) Sum() uint16 { return uint16(r) ^ final }

// byteTable holds the register after each possible byte.
var byteTable = sync.OnceValue(func() *[256]uint16 {
	var table [256]uint16
	for b := range table {
		table[b] = multiply(uint16(b)<<8, shiftOneByte)
	}
	return &table
})

// feed advances a CRC register over data.
func feed(register uint16, data []byte) uint16 {
	table := byteTable()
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

// Digest is the effect of a run of bytes on any register. The CRC is linear, so a payload is read
// only once, and its digest serves for both its section's CRC and the whole image's.
type Digest struct {
	sum   uint16 // The register that the bytes give when it starts at zero.
	shift uint16 // The factor by which as many zero bytes would multiply the register.
}

// DigestOf reads data once.
func DigestOf(data []byte) Digest {
	return Digest{sum: sumOf(data), shift: power(shiftOneByte, len(data))}
}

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
			product ^= polynomial
		}
		if b&(1<<bit) != 0 {
			product ^= a
		}
	}
	return product
}
