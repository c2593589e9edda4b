package fieldmap

import (
	"cmp"
	"fmt"
)

// Evidence says how a field's place is known.
type Evidence string

// The kinds of evidence, the strongest first.
const (
	Hardware Evidence = "hardware" // others burnt an edit of it and reported that it works
	Vendor   Evidence = "vendor"   // named in the vendor's symbol table
	Observed Evidence = "observed" // a vendor image's INI value stands there, in a unique word
	// ByValue is learnt: the references' values stand there. The field may be
	// wider than the values have shown.
	ByValue Evidence = "by-value"
	// ByVariation is learnt: the bits change with the key and with no other. They
	// need not spell the value, so only values that a reference has can be written.
	ByVariation Evidence = "by-variation"
	Traced      Evidence = "traced"   // the firmware's code ties the bits to a publicly defined field
	Probable    Evidence = "probable" // it fits the firmware's code, but a doubt remains
	Inferred    Evidence = "inferred" // follows from the layout around it
)

// readFromCode reports a place whose key was matched by meaning, as the code has no names.
func (e Evidence) readFromCode() bool { return e == Traced || e == Probable }

// doubtful reports a place that counts for less than a vendor's image.
func (e Evidence) doubtful() bool { return e == Probable || e == Inferred }

// Place is a run of bits in one word of the compiled settings.
type Place struct {
	Table   int    `json:"table"` // 1 is the first Configuration section
	Address uint32 `json:"address"`
	Mask    uint32 `json:"mask"` // the whole word's mask in the table
	Bit     int    `json:"bit"`  // 0 is the least significant
	Width   int    `json:"width"`
}

// Bits returns the place's bits within its word.
func (p Place) Bits() uint32 { return p.largest() << p.Bit }

// largest returns the largest value that the place can hold.
func (p Place) largest() uint32 { return lowBits(p.Width) }

// wordBits is the width of a compiled word.
const wordBits = 32

// lowBits returns a word in which the lowest count bits are set.
func lowBits(count int) uint32 { return uint32((uint64(1) << count) - 1) }

// valueIn returns what the place holds in a whole word.
func (p Place) valueIn(word uint32) uint32 { return (word >> p.Bit) & p.largest() }

func (p Place) word() wordID { return wordID{uint32(p.Table), p.Address} }

func (p Place) overlaps(other Place) bool {
	return p.word() == other.word() && p.Bits()&other.Bits() != 0
}

// String gives the place as "table 2, 0x1f99c, bits 12-19".
func (p Place) String() string {
	if p.Width == 1 {
		return fmt.Sprintf("table %d, %#x, bit %d", p.Table, p.Address, p.Bit)
	}
	return fmt.Sprintf("table %d, %#x, bits %d-%d", p.Table, p.Address, p.Bit, p.Bit+p.Width-1)
}

func comparePlaces(a, b Place) int {
	return cmp.Or(a.Table-b.Table, cmp.Compare(a.Address, b.Address), a.Bit-b.Bit)
}

type wordID struct {
	table, address uint32
}

// Field is a place that holds a key's value.
type Field struct {
	Key string `json:"key"`
	Place
	Evidence Evidence `json:"evidence"`
}

// mayBeWider reports a learnt field whose upper end has not been seen.
func (f Field) mayBeWider() bool { return f.Evidence == ByValue && f.Width < wordBits }

// outgrownBy reports a value about which a learnt field says nothing.
func (f Field) outgrownBy(value uint64) bool { return f.mayBeWider() && value > uint64(f.largest()) }

func compareFields(a, b Field) int { return comparePlaces(a.Place, b.Place) }

// byKey indexes fields. Most keys have one field, which needs no slice of its own.
func byKey(fields []Field) map[string][]Field {
	index := make(map[string][]Field, len(fields))
	for i, field := range fields {
		if earlier := index[field.Key]; earlier != nil {
			index[field.Key] = append(earlier, field)
		} else {
			index[field.Key] = fields[i : i+1 : i+1]
		}
	}
	return index
}
