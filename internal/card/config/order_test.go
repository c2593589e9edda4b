package config

import (
	"maps"
	"testing"

	"fwkit/internal/stored"
)

func TestEveryOrderKeepsTheBARLimit(t *testing.T) {
	var all []stored.Values
	for _, vfs := range []int{0, 8, 15, 16, 63, 64, 126} {
		for bar := range 7 {
			for on := range 2 {
				all = append(all, stored.Values{stored.SRIOVOn: on, stored.VFs: vfs, stored.LogBAR: bar})
			}
		}
	}
	accepted := func(v stored.Values) bool {
		return v[stored.SRIOVOn] == 0 || (v[stored.VFs]+1)<<v[stored.LogBAR] <= 512
	}
	for _, shown := range all {
		for _, wanted := range all {
			calls, possible := orderCalls(shown, wanted.Beyond(shown))
			if possible != (accepted(wanted) || maps.Equal(shown, wanted)) {
				t.Fatalf("%v to %v: possible is %v", shown, wanted, possible)
			}
			now := shown
			for _, call := range calls {
				now = now.With(call)
				if !accepted(now) || (call.Has(stored.LogBAR) && len(call) > 1) {
					t.Fatalf("%v to %v: mstconfig would refuse %v", shown, wanted, call)
				}
			}
			if possible && !maps.Equal(now, wanted) {
				t.Fatalf("%v to %v: the calls end at %v", shown, wanted, now)
			}
		}
	}
}
