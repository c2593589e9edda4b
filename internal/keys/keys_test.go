package keys_test

import (
	"testing"

	"fwkit/internal/keys"
)

func TestSuggest(t *testing.T) {
	for typo, want := range map[string]string{
		"gpio_mdoe1": "gpio_mode1", "dpdp_enn": "dpdp_en", "DO_SENSS": "do_sense", "banana": "",
	} {
		if got, _ := keys.Suggest(typo); got != want {
			t.Errorf("%s: %q, want %q", typo, got, want)
		}
	}
}
