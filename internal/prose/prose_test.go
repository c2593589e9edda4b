package prose

import "testing"

func TestCountsAndLists(t *testing.T) {
	for want, got := range map[string]string{
		"0 keys":       Plural(0, "key"),
		"1 key":        Plural(1, "key"),
		"a, b":         Some([]string{"a", "b"}, 1),
		"a and 2 more": Some([]string{"a", "b", "c"}, 1),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
