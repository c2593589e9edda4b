package fieldmap

import (
	"fmt"
	"strings"

	"fwkit/fwimage"
	"fwkit/inicfg"
)

// arguments reads a statement's words in turn, and keeps the first error.
type arguments struct {
	words []string
	err   error
}

func (a *arguments) fail(format string, values ...any) {
	if a.err == nil {
		a.err = fmt.Errorf(format, values...)
	}
}

func (a *arguments) word() string {
	if len(a.words) == 0 {
		a.fail("the line ends too early")
		return ""
	}
	word := a.words[0]
	a.words = a.words[1:]
	return word
}

func (a *arguments) rest() string {
	text := strings.Join(a.words, " ")
	a.words = nil
	return text
}

func (a *arguments) number() uint32 { return a.parseNumber(a.word()) }

func (a *arguments) parseNumber(word string) uint32 {
	n, ok := inicfg.Value(word).Number()
	if !ok || n>>32 != 0 {
		a.fail("%.30q is not a 32-bit number", word)
	}
	return uint32(n)
}

func (a *arguments) place(table uint32) Place {
	address, mask, bit, width := a.number(), a.number(), a.number(), a.number()
	if bit > 31 || width == 0 || width > 32-bit {
		a.fail("%d bits from bit %d do not fit a word", width, bit)
		return Place{}
	}
	place := Place{Table: int(table), Address: address, Mask: mask, Bit: int(bit), Width: int(width)}
	if place.Bits()&^mask != 0 {
		a.fail("%s lies outside the mask %#x", place, mask)
	}
	return place
}

func (a *arguments) evidence() Evidence {
	return oneOf(a, a.word(), Hardware, Vendor, Observed, ByValue, Traced, Probable, Inferred)
}

func (a *arguments) chip() fwimage.Chip {
	return oneOf(a, a.rest(), fwimage.ConnectX2, fwimage.ConnectX3, fwimage.ConnectX3Pro, fwimage.UnknownChip)
}

func oneOf[T ~string](a *arguments, word string, choices ...T) T {
	for _, choice := range choices {
		if strings.EqualFold(word, string(choice)) {
			return choice
		}
	}
	a.fail("%.30q is not one of %q", word, choices)
	return ""
}

func (a *arguments) finish() error {
	if len(a.words) > 0 {
		a.fail("unexpected %.30q", a.words[0])
	}
	return a.err
}
