package profiles

import (
	"cmp"
	"fmt"
	"math/bits"
	"strings"

	"fwkit/inicfg"
)

// resolve gives an edit its section and spelling, and checks key and value. An
// edited text may hold any key, which is the way to set one that looks like a typo.
func (j *job) resolve(e *inicfg.Edit, anyKey bool) error {
	e.Key = inicfg.KeyName(e.Key)
	e.Section = strings.ToUpper(e.Section)
	home := j.homeOf(e.Key)
	if home == "" {
		if err := j.acceptUnknown(*e, anyKey); err != nil {
			return err
		}
		home = e.Section
	}
	e.Section = cmp.Or(e.Section, home)
	if _, there := j.input.Config.LookupIn(e.Section, e.Key); !there && e.Section != home {
		return fmt.Errorf("%s belongs in [%s], not in [%s]", e.Key, home, e.Section)
	}
	if e.Unset {
		return nil
	}
	return CheckValue(e.Key, e.Value)
}

// homeOf returns the section of a key, or "" if nothing knows the key.
func (j *job) homeOf(key string) string {
	stated, _ := j.input.Config.Lookup(key)
	mark, _ := j.input.Config.Mark(key)
	home := cmp.Or(stated.Section, mark.Section, inicfg.Describe("", key).Section)
	for _, m := range j.view.Maps() {
		home = cmp.Or(home, m.SectionOf(key))
	}
	return home
}

// typoChecks bounds the search for similar keys, which is slow. A text with more unknown
// keys than that has more than typos.
const typoChecks = 50

func (j *job) acceptUnknown(e inicfg.Edit, anyKey bool) error {
	j.unknownKeys++
	if anyKey && j.unknownKeys > typoChecks {
		j.warn("the text has more than %d keys that fwkit does not know; check that it is the right file", typoChecks)
		return nil
	}
	suggestion, near := inicfg.Suggest(e.Key)
	switch {
	case near && anyKey:
		j.warn("fwkit does not know the key %s; did you mean %s?", e.Key, suggestion)
	case near:
		return fmt.Errorf("unknown key %s; did you mean %s?", e.Key, suggestion)
	case e.Unset:
		return fmt.Errorf("unknown key %s: the text does not state it, so check its spelling", e.Key)
	case e.Section == "":
		return fmt.Errorf("unknown key %s; if it is right, give its section too, as in IB.%s", e.Key, e.Key)
	default:
		j.warn("fwkit does not know the key %s", e.Key)
	}
	return nil
}

// CheckValue reports a value that is of the wrong type for its key, or too wide.
//
// Deprecated: This is plumbing for the fwkit command. Apply and ApplyToText check every value themselves.
func CheckValue(key string, value inicfg.Value) error {
	const psidSize = 16
	info := inicfg.Describe("", key)
	n, isNumber := value.Number()
	switch {
	case value == "" && info.Type != inicfg.Text:
		return fmt.Errorf("%s has no value", key)
	case inicfg.KeyName(key) == "PSID" && len(value) > psidSize:
		return fmt.Errorf("a PSID has up to %d characters, and this one has %d", psidSize, len(value))
	case info.Type == inicfg.Boolean && (!isNumber || n > 1):
		return fmt.Errorf("%s = %s does not fit: the key takes true or false", key, value)
	case info.Type == inicfg.Number && !isNumber:
		return fmt.Errorf("%s = %s does not fit: the key takes a decimal or 0x number", key, value)
	case info.Most > 0 && (n < info.Least || n > info.Most):
		return fmt.Errorf("%s = %s does not fit: choose a value from %d to %d", key, value, info.Least, info.Most)
	case info.Bits > 0 && isNumber && bits.Len64(n) > info.Bits:
		return fmt.Errorf("%s = %s does not fit its %d-bit field, which holds 0 to %#x",
			key, value, info.Bits, uint64(1)<<info.Bits-1)
	}
	return nil
}
