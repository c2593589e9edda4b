package fwimage

import (
	"crypto/subtle"
	"sync"
)

// The CRC is 16 bits wide, most significant bit first, without reflection.
const (
	crcPolynomial = 0x100b
	crcInitial    = 0xf6aa
	crcFinal      = 0xffff
	// blankCRC stands in a CRC word that is to be programmed later.
	blankCRC = 0xffff
)

// crcTables[k][b] is the register after byte b and k zero bytes.
var crcTables = sync.OnceValue(func() *[16][256]uint16 {
	var tables [16][256]uint16
	for b := range 256 {
		tables[0][b] = multiply(uint16(b)<<8, 1<<8)
	}
	for k := 1; k < 16; k++ {
		for b, previous := range tables[k-1] {
			tables[k][b] = previous<<8 ^ tables[0][previous>>8]
		}
	}
	return &tables
})

// feed advances a CRC register over data, 16 bytes a step.
func feed(register uint16, data []byte) uint16 {
	t := crcTables()
	for ; len(data) >= 16; data = data[16:] {
		register = t[13][data[2]] ^ t[12][data[3]] ^ t[11][data[4]] ^ t[10][data[5]] ^
			t[9][data[6]] ^ t[8][data[7]] ^ t[7][data[8]] ^ t[6][data[9]] ^ t[5][data[10]] ^
			t[4][data[11]] ^ t[3][data[12]] ^ t[2][data[13]] ^ t[1][data[14]] ^ t[0][data[15]] ^
			t[15][data[0]^byte(register>>8)] ^ t[14][data[1]^byte(register)]
	}
	for _, b := range data {
		register = register<<8 ^ t[0][b^byte(register>>8)]
	}
	return register
}

// The polynomial divides x^foldHigh + x^foldLow + 1, and so its eighth power, in
// which the exponents count bytes.
const (
	foldHigh = 1771
	foldLow  = 4
	foldStep = foldHigh - foldLow
)

// sumOf is feed(0, data), but faster. By the trinomial above, the leading bytes can
// be dropped if they are added in at two later places, which takes only vector XORs.
func sumOf(data []byte) uint16 {
	var windows [2][foldHigh]byte
	window, next := windows[0][:], windows[1][:]
	filled := copy(window, data)
	for data = data[filled:]; len(data) >= foldStep; data = data[foldStep:] {
		leading := window[:foldStep]
		copy(next, window[foldStep:])
		subtle.XORBytes(next[foldLow:], data, leading)
		subtle.XORBytes(next, next, leading)
		window, next = next, window
	}
	return feed(feed(0, window[:filled]), data)
}

// digest is what a run of bytes does to any register. The CRC is linear, so a
// payload is read once and then serves its section's CRC and the whole image's.
type digest struct{ sum, shift uint16 }

func digestOf(data []byte) digest {
	shift, square := uint16(1), uint16(1<<8)
	for n := len(data); n > 0; n >>= 1 {
		if n&1 != 0 {
			shift = multiply(shift, square)
		}
		square = multiply(square, square)
	}
	return digest{sumOf(data), shift}
}

func (d digest) advance(register uint16) uint16 { return multiply(register, d.shift) ^ d.sum }

// multiply multiplies two polynomials modulo the CRC's.
func multiply(a, b uint16) uint16 {
	var product uint16
	for bit := 15; bit >= 0; bit-- {
		product = product<<1 ^ product>>15*crcPolynomial ^ b>>bit&1*a
	}
	return product
}
