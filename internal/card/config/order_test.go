package config

import (
	"maps"
	"slices"
	"testing"

	"fwkit/internal/card/mstflint"
)

func TestEveryOrderKeepsTheBARLimit(t *testing.T) {
	var all []values
	for _, vfs := range []int{0, 8, 15, 16, 63, 64, 126} {
		for bar := range 7 {
			all = append(all, values{sriovName: 0, vfsName: vfs, barName: bar}, values{sriovName: 1, vfsName: vfs, barName: bar})
		}
	}
	accepted := func(v values) bool { return v[sriovName] == 0 || (v[vfsName]+1)<<v[barName] <= 512 }
	for _, stored := range all {
		for _, wanted := range all {
			calls, possible := orderCalls(stored, wanted, false)
			if possible != (accepted(wanted) || maps.Equal(stored, wanted)) {
				t.Fatalf("%v to %v: possible is %v", stored, wanted, possible)
			}
			now := stored
			for _, call := range calls {
				now = now.with(call)
				setsBAR := slices.ContainsFunc(call, func(a mstflint.Assignment) bool { return a.Name == barName })
				if !accepted(now) || (setsBAR && len(call) > 1) {
					t.Fatalf("%v to %v: mstconfig would refuse %v", stored, wanted, call)
				}
			}
			if possible && !maps.Equal(now, wanted) {
				t.Fatalf("%v to %v: the calls end at %v", stored, wanted, now)
			}
		}
	}
}
