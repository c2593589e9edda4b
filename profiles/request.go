package profiles

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/profiles/fieldmap"
)

// maxEdits is several times the keys of a whole board.
const maxEdits = 2000

// unit is a set of wishes that is compiled whole or not at all.
type unit struct {
	name   string
	wishes []fieldmap.Wish
	// wiring marks Request.Wiring, which is never left half done or text-only.
	wiring bool
}

// units turns the request into checked units, in which each key has one value.
func (j *job) units() ([]unit, error) {
	var units []unit
	if j.request.Wiring != nil {
		units = append(units, j.wiringUnit())
	}
	if j.request.Text != nil {
		for _, change := range inicfg.Diff(j.config, j.request.Text) {
			units = append(units, unitOf(change.Edit()))
		}
	}
	fromText := len(units)
	traits := TraitsOf(j.config, j.view)
	for _, patch := range j.request.Patches {
		if !patch.suits(traits.Connector) {
			j.warn("%s suits boards with %s ports, and this one has %s; burn it only if you know that the ports can do this", patch.Name, strings.Join(patch.Connectors, " or "), traits.Connector)
		}
		units = append(units, unit{name: patch.Name, wishes: patch.wishes(traits.Ports)})
	}
	for _, e := range j.request.Edits {
		units = append(units, unitOf(e))
	}
	count := 0
	for i, u := range units {
		if count += len(u.wishes); count > maxEdits {
			return nil, fmt.Errorf("more than %d keys are to change; is that the right file?", maxEdits)
		}
		for w := range u.wishes {
			if err := j.resolve(&u.wishes[w].Edit, i < fromText); err != nil {
				return nil, err
			}
		}
	}
	dropOverridden(units)
	return units, j.checkStatedOnce(units)
}

// checkStatedOnce refuses a key that an image states in two sections: it has one
// place, so the other statement would be left as drift.
func (j *job) checkStatedOnce(units []unit) error {
	if j.view == nil {
		return nil
	}
	second := map[string]string{}
	for _, setting := range j.config.Settings() {
		if first, _ := j.config.Lookup(setting.Key); setting != first {
			second[setting.Key] = setting.Section
		}
	}
	for _, u := range units {
		for _, wish := range u.wishes {
			if first, _ := j.config.Lookup(wish.Key); second[wish.Key] != "" {
				return fmt.Errorf("its text states %s in both [%s] and [%s]; start from the vendor's image", wish.Key, first.Section, second[wish.Key])
			}
		}
	}
	return nil
}

func unitOf(e inicfg.Edit) unit { return unit{name: e.Key, wishes: []fieldmap.Wish{{Edit: e}}} }

func dropOverridden(units []unit) {
	final := map[string]inicfg.Edit{}
	for _, u := range units {
		for _, wish := range u.wishes {
			final[wish.Section+"."+wish.Key] = wish.Edit
		}
	}
	for i := range units {
		units[i].wishes = slices.DeleteFunc(units[i].wishes, func(wish fieldmap.Wish) bool {
			last := final[wish.Section+"."+wish.Key]
			return wish.Unset != last.Unset || !inicfg.Equal(wish.Key, wish.Value, last.Value)
		})
	}
}

// resolve gives an edit its section and spelling, and checks key and value. An
// edited text may hold any key, which is the way to set one that looks like a typo.
func (j *job) resolve(e *inicfg.Edit, anyKey bool) error {
	e.Key, e.Section = inicfg.KeyName(e.Key), strings.ToUpper(e.Section)
	info := inicfg.Describe(e.Section, e.Key)
	stated, _ := j.config.Lookup(e.Key)
	mark, _ := j.config.Mark(e.Key)
	home := cmp.Or(stated.Section, mark.Section, info.Section)
	if home == "" {
		home = j.sectionInMaps(e.Key)
	}
	if home == "" {
		suggestion, near := inicfg.Suggest(e.Key)
		switch {
		case near && anyKey:
			j.warn("%s is no key that fwkit knows; did you mean %s?", e.Key, suggestion)
		case near:
			return fmt.Errorf("unknown key %s; did you mean %s?", e.Key, suggestion)
		case e.Unset:
			return fmt.Errorf("unknown key %s: the text does not state it", e.Key)
		case e.Section == "":
			return fmt.Errorf("unknown key %s; if it is right, give its section too, as in IB.%s", e.Key, e.Key)
		default:
			j.warn("%s is no key that fwkit knows", e.Key)
		}
		home = e.Section
	}
	e.Section = cmp.Or(e.Section, home)
	if _, there := j.config.LookupIn(e.Section, e.Key); !there && e.Section != home {
		return fmt.Errorf("%s belongs in [%s], not in [%s]", e.Key, home, e.Section)
	}
	if e.Unset {
		return nil
	}
	return CheckValue(e.Key, e.Value)
}

// sectionInMaps finds a key that only references have shown.
func (j *job) sectionInMaps(key string) string {
	for _, m := range j.view.Maps() {
		if section := m.SectionOf(key); section != "" {
			return section
		}
	}
	return ""
}

// CheckValue reports a value that is of the wrong type for its key, or too wide.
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
	case info.Bits > 0 && isNumber && bits.Len64(n) > info.Bits:
		return fmt.Errorf("%s = %s does not fit its %d-bit field, which holds 0 to %#x", key, value, info.Bits, uint64(1)<<info.Bits-1)
	}
	return nil
}
