package fieldmap

import (
	"fmt"
	"math"
	"net/url"
	"strings"

	"fwkit/fwimage"
	"fwkit/inicfg"
)

// This file reads the words that follow the keyword on a line of a map file. For the
// line "default gpio_mode0 0x1", the parser calls word, number and then finish.

// arguments holds the words of a line that have not been read yet. It keeps the first
// error, so that a caller can read a whole line and check only once, with finish.
type arguments struct {
	words []string
	err   error
}

// fail records an error, unless the line already has one.
func (a *arguments) fail(format string, values ...any) {
	if a.err == nil {
		a.err = fmt.Errorf(format, values...)
	}
}

// finish returns the line's first error. A word that was not read is an error too.
func (a *arguments) finish() error {
	if len(a.words) > 0 {
		a.fail("the line should end before %.30q", a.words[0])
	}
	return a.err
}

// word reads the next word.
func (a *arguments) word() string {
	if len(a.words) == 0 {
		a.fail("the line ends too early")
		return ""
	}
	word := a.words[0]
	a.words = a.words[1:]
	return word
}

// rest reads all remaining words as one text.
func (a *arguments) rest() string {
	text := strings.Join(a.words, " ")
	a.words = nil
	return text
}

func (a *arguments) number() uint32 { return a.parseNumber(a.word()) }

func (a *arguments) parseNumber(word string) uint32 {
	number, ok := inicfg.Value(word).Number()
	if !ok || number > math.MaxUint32 {
		a.fail("%.30q is not a 32-bit number", word)
	}
	return uint32(number)
}

// unescape decodes a word in which a space or another special character is written as %XX.
func (a *arguments) unescape(word string) string {
	text, err := url.PathUnescape(word)
	if err != nil {
		a.fail("%.30q has a %% that is not followed by two hexadecimal digits", word)
	}
	return text
}

// place reads ADDRESS MASK BIT WIDTH.
func (a *arguments) place(table uint32) Place {
	address := a.number()
	mask := a.number()
	bit := a.number()
	width := a.number()
	if bit >= wordBits || width == 0 || width > wordBits-bit {
		a.fail("%d bits from bit %d do not fit a word", width, bit)
		return Place{}
	}
	place := Place{Table: int(table), Address: address, Mask: mask, Bit: int(bit), Width: int(width)}
	if outside := place.Bits() &^ mask; outside != 0 {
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

// oneOf returns the choice that a word spells, in any letter case.
func oneOf[T ~string](a *arguments, word string, choices ...T) T {
	for _, choice := range choices {
		if strings.EqualFold(word, string(choice)) {
			return choice
		}
	}
	a.fail("%.30q is not one of %q", word, choices)
	return ""
}
