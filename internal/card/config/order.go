package config

import (
	"maps"
	"slices"

	"fwkit/internal/offer"
	"fwkit/internal/stored"
)

func sizesOf(values stored.Values) offer.Sizes { return offer.Sizes{}.With(values) }

// orderCalls splits changes into calls that mstconfig accepts. It checks a new BAR size against the VFs
// that it shows, and new VFs against the BAR size that it shows, so the limit must hold after each call.
// It fails if the changes themselves break the limit.
func orderCalls(shown, changes stored.Values) (calls []stored.Values, possible bool) {
	bar := only(changes, stored.LogBAR)
	sriov := only(changes, stored.SRIOVOn, stored.VFs)
	wanted := shown.With(changes)
	switch {
	case len(bar)+len(sriov) == 0:
		// Some cards leave the factory over the limit. That does not concern other settings.
	case !sizesOf(wanted).WithinLimit():
		return nil, false
	case sizesOf(shown.With(bar)).WithinLimit():
		calls = []stored.Values{bar, sriov}
	case sizesOf(shown.With(sriov)).WithinLimit():
		calls = []stored.Values{sriov, bar}
	default:
		// The limit does not apply while SR-IOV is off.
		calls = []stored.Values{{stored.SRIOVOn: 0}, bar, only(wanted, stored.SRIOVOn, stored.VFs)}
	}
	calls = append(calls, changes.Beyond(bar).Beyond(sriov))
	return slices.DeleteFunc(calls, func(call stored.Values) bool { return len(call) == 0 }), true
}

func only(values stored.Values, names ...stored.Name) stored.Values {
	kept := maps.Clone(values)
	maps.DeleteFunc(kept, func(name stored.Name, _ int) bool { return !slices.Contains(names, name) })
	return kept
}
