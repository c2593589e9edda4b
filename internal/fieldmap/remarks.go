package fieldmap

import (
	"slices"
	"strconv"
	"strings"

	"fwkit/inicfg"
)

// Remarks is what a map says about a key beside its place.
type Remarks struct {
	// Note gives the doubt about a probable place, or the reason for a rule below.
	Note string `json:"note,omitempty"`
	// ReadOnly says that changing the field alone would not do what the key says.
	ReadOnly bool `json:"read_only,omitempty"`
	// Twin is a key that must have the same value.
	Twin string `json:"twin,omitempty"`
	// With lists keys that must be set in the same step.
	With []string `json:"with,omitempty"`
	// Largest is the largest value that may be written, or 0 for any that fits.
	Largest uint32 `json:"largest,omitempty"`
	// Names lists the words that a text uses for the field's values.
	Names []NamedValue `json:"names,omitempty"`
	// Chain is zero unless the key switches a PCI capability.
	Chain Chain `json:"chain,omitzero"`
}

// NamedValue is a word, such as Two_Ports, with the number that it is compiled to.
type NamedValue struct {
	Name  string `json:"name"`
	Value uint32 `json:"value"`
}

func (r *Remarks) clone() Remarks {
	if r == nil {
		return Remarks{}
	}
	clone := *r
	clone.With = slices.Clone(r.With)
	clone.Names = slices.Clone(r.Names)
	return clone
}

// Number reads a value as a number, or as one of the Names.
func (r *Remarks) Number(value inicfg.Value) (uint64, bool) {
	if r.hasNames() {
		for _, named := range r.Names {
			if strings.EqualFold(named.Name, string(value)) {
				return uint64(named.Value), true
			}
		}
	}
	return value.Number()
}

func (r *Remarks) hasNames() bool { return r != nil && len(r.Names) > 0 }

// spell writes a field's content as a vendor's text would.
func (r *Remarks) spell(key string, held uint32) inicfg.Value {
	if r.hasNames() {
		for _, named := range r.Names {
			if named.Value == held {
				return inicfg.Value(named.Name)
			}
		}
	}
	switch {
	case inicfg.Describe("", key).Type == inicfg.Boolean && held <= 1:
		return inicfg.Value(strconv.FormatBool(held == 1))
	case held < 10:
		return inicfg.Value(strconv.FormatUint(uint64(held), 10))
	}
	return inicfg.Value("0x" + strconv.FormatUint(uint64(held), 16))
}

func (r *Remarks) isEmpty() bool {
	return r.Note == "" && !r.ReadOnly && r.Twin == "" && r.With == nil && r.Largest == 0 && r.Names == nil &&
		r.Chain == Chain{}
}
