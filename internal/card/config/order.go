package config

import (
	"slices"

	"fwkit/internal/card/mstflint"
)

// call is what one run of mstconfig stores.
type call = []mstflint.Assignment

// orderCalls splits a change into calls that mstconfig accepts. It checks a new BAR size
// against the stored VFs, and new VFs against the stored BAR size, so the limit must hold
// after each call. It fails if the wanted values themselves break the limit. With storeBAR, the BAR size is
// stored even if it does not change.
func orderCalls(stored, wanted values, storeBAR bool) (calls []call, possible bool) {
	var bar, sriov, others call
	for _, change := range stored.changesTo(wanted) {
		switch change.Name {
		case barName:
			bar = append(bar, change)
		case sriovName, vfsName:
			sriov = append(sriov, change)
		default:
			others = append(others, change)
		}
	}
	if bar == nil && storeBAR {
		bar = call{{Name: barName, Value: wanted[barName]}}
	}
	switch {
	case bar == nil && sriov == nil:
		// Some cards leave the factory over the limit. That does not concern other settings.
	case !wanted.sizes().WithinLimit():
		return nil, false
	case stored.with(bar).sizes().WithinLimit():
		calls = []call{bar, sriov}
	case stored.with(sriov).sizes().WithinLimit():
		calls = []call{sriov, bar}
	default:
		// The limit does not apply while SR-IOV is off.
		off := call{{Name: sriovName, Value: 0}}
		onAgain := stored.with(off).with(bar).with(others).changesTo(wanted)
		calls = []call{off, bar, onAgain}
	}
	calls = append(calls, others)
	return slices.DeleteFunc(calls, func(c call) bool { return len(c) == 0 }), true
}
