package crc

import (
	"encoding/hex"
	"math/rand/v2"
	"testing"
)

func TestCRCVectors(t *testing.T) {
	for input, want := range map[string]uint16{
		"":                                 0x0955,
		"00000000":                         0x0009,
		"ffffffff":                         0xc41a,
		"313233343536373839":               0x9ef2,
		"4d5446578cdfd000dead92704154beef": 0xd3d0,
		"000000060000000c000000000001d1900002c9000100d0500002c9000100d051" +
			"0002c9000100d0520002c9000100d05000000002c900000100000002c9000002": 0x024d,
	} {
		data, err := hex.DecodeString(input)
		if err != nil {
			t.Fatal(err)
		}
		if got := Of(data); got != want {
			t.Errorf("CRC of %q = %#04x, want %#04x", input, got, want)
		}
	}
}

func TestDigestStandsInForItsBytes(t *testing.T) {
	data := make([]byte, 300)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	want := Begin().Feed(data)
	for cut := range len(data) + 1 {
		if got := Begin().Feed(data[:cut]).FeedDigest(DigestOf(data[cut:])); got != want {
			t.Fatalf("cut at %d: register %#04x, want %#04x", cut, got, want)
		}
	}
}

func TestFoldingKeepsTheSum(t *testing.T) {
	data := make([]byte, 4*foldHigh)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for n := range len(data) + 1 {
		if got, want := sumOf(data[:n]), feed(0, data[:n]); got != want {
			t.Fatalf("%d bytes: sum %#04x, want %#04x", n, got, want)
		}
	}
}

func BenchmarkCRC(b *testing.B) {
	data := make([]byte, 800<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	b.Run("folded", func(b *testing.B) {
		for b.Loop() {
			sumOf(data)
		}
	})
	b.Run("byte by byte", func(b *testing.B) {
		for b.Loop() {
			feed(0, data)
		}
	})
}
