package firmware

import (
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/fieldmap"
	"fwkit/internal/prose"
	"fwkit/internal/spelling"
)

// From says where a setting's value comes from.
type From string

// The sources of a value. Only with the first two is it known.
const (
	Bits    From = "bits"    // the compiled settings hold it, at a known place
	Text    From = "text"    // the settings were compiled from a text that states it
	Default From = "default" // that text leaves it out, and the vendor's default cannot be read
	Unknown From = "unknown" // there is no text, or the text cannot be believed on this key
)

// Setting is the value of one key that a card runs on.
type Setting struct {
	Key string
	// Value is empty unless the setting is Known.
	Value inicfg.Value
	From  From
	// Evidence is that of the place, if the value comes from the bits.
	Evidence fieldmap.Evidence
	// Stated says that the text from which the settings were compiled has the key. Recorded is its value there.
	Stated   bool
	Recorded inicfg.Value
	// TextOnly says that the text has been changed since, and Contradicted that the bits speak against it.
	TextOnly, Contradicted bool

	bits uint32
}

// Setting returns what a card with this firmware runs on.
func (f *Firmware) Setting(key string) Setting {
	key = spelling.Key(key)
	recorded, stated := f.record.Lookup(key)
	s := Setting{Key: key, From: Unknown, Stated: stated, TextOnly: f.Config.TextOnly(key)}
	s.Recorded = inicfg.Value(strings.Clone(string(recorded.Value))) // A setting may outlive the text.
	s.Contradicted = f.View.Contradicts(key)
	values := f.repeated[key]
	if values != nil {
		s.Recorded = inicfg.Value(strings.Join(prose.Words(values), " or "))
	}
	reading, located := f.View.Read(key)
	isAsked := f.asWritten && s.TextOnly
	isDoubted := f.Config == nil || f.stale || values != nil || (s.Contradicted && !f.asWritten)
	switch {
	case located && !isAsked && !s.outgrows(reading):
		return s.withBits(f.View, reading)
	case isDoubted:
	case stated:
		s.From = Text
		s.Value = s.Recorded
	default:
		s.From = Default
	}
	return s
}

func (s Setting) withBits(view *fieldmap.View, reading fieldmap.Reading) Setting {
	s.From = Bits
	s.Value = view.Spell(reading)
	s.Evidence = reading.Evidence
	s.bits = reading.Value
	return s
}

// outgrows reports a value that is wider than the part of its field that has been learnt.
func (s Setting) outgrows(reading fieldmap.Reading) bool {
	number, isNumber := s.Recorded.Number()
	return isNumber && !s.Contradicted && number>>reading.Width != 0
}

// Known reports a setting that has a Value.
func (s Setting) Known() bool { return s.From == Bits || s.From == Text }

// Number returns the value as a number, if it is known and is one.
func (s Setting) Number() (number uint64, known bool) {
	if s.From == Bits {
		return uint64(s.bits), true
	}
	return s.Value.Number()
}

// IsOn reports a value that is known to be true, or a number other than 0.
func (s Setting) IsOn() bool {
	number, _ := s.Number()
	return number != 0
}

// Is reports whether the setting is known to have a value, in any spelling: FALCON is also its number.
func (s Setting) Is(value inicfg.Value) bool {
	wanted, isNumber := value.Number()
	if number, known := s.Number(); known && isNumber {
		return number == wanted
	}
	return s.Known() && (inicfg.Equal(s.Key, s.Value, value) || inicfg.Equal(s.Key, s.Spelling(), value))
}

// Equals reports whether two settings are known to have the same value.
func (s Setting) Equals(other Setting) bool {
	return s.Known() && other.Known() && (s.Is(other.Spelling()) || other.Is(s.Spelling()))
}

// Spelling returns the Value as the text spells it, if the text has it.
func (s Setting) Spelling() inicfg.Value {
	isOneValue := !strings.Contains(string(s.Recorded), " ")
	if s.From == Bits && s.Stated && !s.Contradicted && isOneValue {
		return s.Recorded
	}
	return s.Value
}

// claim returns the Value, or else what the text says of a setting that is not known.
func (s Setting) claim() inicfg.Value {
	if s.Known() {
		return s.Value
	}
	return s.Recorded
}

// Keys lists, sorted, the keys that the text states or that have a known place.
func (f *Firmware) Keys() []string {
	var keys []string
	for _, setting := range f.record.Settings() {
		keys = append(keys, setting.Key)
	}
	for field := range f.View.Fields() {
		keys = append(keys, field.Key)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// StatesAnyOn reports whether the text turns on a key of some kind.
func (f *Firmware) StatesAnyOn(ofKind func(key string) bool) (key string, found bool) {
	for _, setting := range f.record.Settings() {
		if ofKind(setting.Key) && f.Setting(setting.Key).IsOn() {
			return setting.Key, true
		}
	}
	return "", false
}
