package recipe

import (
	"encoding"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/prose"
)

// key ties a line of [BUILD] to a field of a Recipe.
type key struct {
	name string
	read func(value string) error
	// write returns the field's value, or false if the line is to be left out.
	write func() (string, bool)
}

// keys lists every key except format, in the order in which they are written.
func (r *Recipe) keys() []key {
	return []key{
		textKey("base", &r.Base),
		textKey("base_psid", &r.BasePSID),
		textKey("sha256", &r.SHA256),
		switchKey("repair", &r.Repair),
		listKey("patches", &r.Patches),
		listKey("set", &r.Set),
		listKey("unset", &r.Unset),
		textKey("ini", &r.INI),
		textKey("wiring_from", &r.WiringFrom),
		textKey("onto", &r.Onto),
		textKey("onto_sha256", &r.OntoSHA256),
		listKey("allow", &r.Allow),
		listKey("references", &r.References),
		listKey("maps", &r.Maps),
		optionalKey("set_psid", &r.PSID),
		addressKey("guid", &r.Identity.GUID),
		addressKey("mac", &r.Identity.MAC),
		switchKey("guids_from_mac", &r.Identity.GUIDsFromMAC),
		textKey("identity_from", &r.IdentityFrom),
		optionalKey("vsd", &r.VSD),
		switchKey("remove_rom", &r.RemoveROM),
		textKey("rom_from", &r.ROMFrom),
		textKey("output", &r.Output),
	}
}

var errNoValue = errors.New("it has no value; add one, or delete the line")

func textKey(name string, field *string) key {
	read := func(value string) error {
		if value == "" {
			return errNoValue
		}
		*field = value
		return nil
	}
	return key{name: name, read: read, write: func() (string, bool) { return *field, *field != "" }}
}

// optionalKey is for a text that may be set to nothing.
func optionalKey(name string, field **string) key {
	read := func(value string) error {
		*field = &value
		return nil
	}
	write := func() (string, bool) {
		if *field == nil {
			return "", false
		}
		return **field, true
	}
	return key{name: name, read: read, write: write}
}

func switchKey(name string, field *bool) key {
	read := func(value string) error {
		number, isNumber := inicfg.Value(value).Number()
		if !isNumber || number > 1 {
			return fmt.Errorf("it cannot be %.40q; write true or false", value)
		}
		*field = number == 1
		return nil
	}
	return key{name: name, read: read, write: func() (string, bool) { return "true", *field }}
}

func listKey[T ~string](name string, field *[]T) key {
	const maxItems = 500
	read := func(value string) error {
		if strings.Count(value, ",") >= maxItems {
			return fmt.Errorf("it has more than %d items, which is the limit; use a patch file or a folder", maxItems)
		}
		for item := range strings.SplitSeq(value, ",") {
			*field = append(*field, T(strings.TrimSpace(item)))
		}
		*field = slices.DeleteFunc(*field, func(item T) bool { return item == "" })
		return nil
	}
	write := func() (string, bool) { return strings.Join(prose.Words(*field), ", "), len(*field) > 0 }
	return key{name: name, read: read, write: write}
}

// addressKey is for a GUID or a MAC.
func addressKey[T fmt.Stringer, P interface {
	*T
	encoding.TextUnmarshaler
}](name string, field **T) key {
	read := func(value string) error {
		*field = new(T)
		return P(*field).UnmarshalText([]byte(value))
	}
	write := func() (string, bool) {
		if *field == nil {
			return "", false
		}
		return (**field).String(), true
	}
	return key{name: name, read: read, write: write}
}
